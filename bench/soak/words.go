package soak

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/show"
)

// roughly keeps two figures of a count.
func roughly(count float64) int {
	unit := math.Pow(10, math.Max(0, math.Floor(math.Log10(count))-1))
	return int(math.Max(1, math.Round(count/unit)*unit))
}

func (r *repetition) describeLeak(found record.SoakFinding, memoryCap int64) string {
	const gigabyte = 1e9
	kept := r.Telling()
	sentences := []string{
		fmt.Sprintf("The server leaks %s per %s (%s), which is 1 GB after %s.", show.Bytes(kept.Bytes), r.Of,
			show.Span(show.Bytes(kept.IntervalBytes[0]), show.Bytes(kept.IntervalBytes[1])),
			show.Plural(roughly(gigabyte/kept.Bytes), r.Of)),
		r.describePlace(found),
	}
	if r.isCapped {
		sentences = append(sentences, fmt.Sprintf("The run stopped early, at the memory cap of %s.", show.Bytes(memoryCap)))
	}
	if r.Of == record.OfAbandoned {
		sentences = append(sentences, fmt.Sprintf("If the server expires idle sessions after more than %s, give --allow %s.",
			seconds(r.cache.ttl), leakAbandoned))
	}
	return strings.Join(sentences, " ")
}

// describeUndecided says what would tell a leak from a cache.
func (r *repetition) describeUndecided(found record.SoakFinding, k kind, isWhole bool) string {
	text := fmt.Sprintf("Memory grew by %s per %s for %s. That could be a leak, or a cache of up to %s entries. %s",
		show.Bytes(r.Telling().Bytes), r.Of, show.Plural(r.Count, r.Of), show.Count(r.cache.entries), r.describePlace(found))
	switch {
	case !isWhole:
		return text
	case r.isRetested:
		return text + " The fast calls do not leak. To decide, give only the slow calls."
	}
	minutes := math.Ceil(1.1 * r.timeFor(r.cache.countToFill(r.passSize)).Minutes() / k.share)
	return text + fmt.Sprintf(" To decide, run with --duration %.0fm, or give --cache-size if the server's caches are smaller.", minutes)
}

// describePlace says what retains the memory, or why that is not known.
func (r *repetition) describePlace(found record.SoakFinding) (text string) {
	switch {
	case found.Path != found.Holder && found.Path != "":
		text = fmt.Sprintf("The memory is retained by %s, reached as %s.", found.Holder, found.Path)
	case found.Holder != "":
		text = fmt.Sprintf("The memory is retained by %s.", found.Holder)
	case r.Heap == nil:
		text = "mcpfine can name what retains the memory only in a Node or Python server that it starts."
	case r.Telling() != r.Heap:
		text = "The memory is outside " + r.Runtime + "'s heap: in native code, or in another of the server's processes."
	default:
		text = cmp.Or(r.doubt, "No single object retains most of the memory.")
	}
	if found.Site != "" {
		text += " Most of it is allocated at " + found.Site + "."
	}
	return text
}

func (r *repetition) whyNoLeak() string {
	if r.Telling() == nil {
		return ""
	}
	sentence := fmt.Sprintf("A leak of %s per %s would have been found, with the memory read from outside.",
		show.Bytes(r.Allocated.SmallestBytes), r.Of)
	if r.Heap != nil {
		sentence = fmt.Sprintf("A leak of %s per %s in %s's heap would have been found, or of %s outside it.",
			show.Bytes(r.Heap.SmallestBytes), r.Of, r.Runtime, show.Bytes(r.Allocated.SmallestBytes))
	}
	note := r.doubt
	switch memory := cmp.Or(r.heap(), r.allocated()); {
	case note != "":
	case r.isRetested && memory.grows():
		note = fmt.Sprintf("Memory grew by %s per %s at first, and was then freed or reused, as in a cache.", show.Bytes(memory.rate()),
			r.Of)
	case memory.hasLeveledOff():
		note = "Memory grew at first and then leveled off, as in a cache."
	}
	return strings.TrimSpace(note + " " + sentence)
}

func (r *repetition) describePile(count *reading, noun, holder string) string {
	pace := fmt.Sprintf("%s more for each %s", show.Figure(count.rate()), r.Of)
	if count.rate() < 0.9 {
		pace = "one more in every " + show.Plural(roughly(1/count.rate()), r.Of)
	}
	if holder != "" {
		pace += ", mostly " + holder
	}
	return fmt.Sprintf("Its %s went from %s to %s: %s.", noun, show.Count(int(count.held[0])),
		show.Count(int(count.held[len(count.held)-1])), pace)
}
