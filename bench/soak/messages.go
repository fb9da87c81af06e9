package soak

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/show"
)

// roughly rounds a count to two significant figures.
func roughly(count float64) int {
	unit := math.Pow(10, math.Max(0, math.Floor(math.Log10(count))-1))
	return int(math.Max(1, math.Round(count/unit)*unit))
}

func (r *repetition) describeLeak(found record.SoakFinding, memoryCap int64) string {
	const gigabyte = 1e9
	retained := r.Telling()
	sentences := []string{
		fmt.Sprintf("The server leaks %s per %s (95%% interval: %s), which adds up to 1 GB after %s.", show.Bytes(retained.Bytes), r.Of,
			show.Span(show.Bytes(retained.IntervalBytes[0]), show.Bytes(retained.IntervalBytes[1])),
			show.Plural(roughly(gigabyte/retained.Bytes), r.Of)),
		r.describeRetainer(found),
	}
	if r.isCapped {
		sentences = append(sentences, fmt.Sprintf("The run stopped early, at the memory cap of %s.", show.Bytes(memoryCap)))
	}
	if r.Of == record.OfAbandoned {
		sentences = append(sentences, fmt.Sprintf("If the server expires idle sessions after more than %s, pass --allow %s.",
			seconds(r.cache.ttl), leakAbandoned))
	}
	return strings.Join(sentences, " ")
}

// describeUndecided describes growth that could be a leak or a cache, and how the user can find out which.
func (r *repetition) describeUndecided(found record.SoakFinding, k workload, isComplete bool) string {
	text := fmt.Sprintf("Memory grew by %s per %s over %s. This could be a leak, or a cache of up to %s entries. %s",
		show.Bytes(r.Telling().Bytes), r.Of, show.Plural(r.Count, r.Of), show.Count(r.cache.entries), r.describeRetainer(found))
	switch {
	case !isComplete:
		return text
	case r.isRetested:
		return text + " The fast calls do not leak. To test the slow calls, run the soak test again with only those calls."
	}
	minutes := math.Ceil(1.1 * r.timeFor(r.cache.countToFill(r.passSize)).Minutes() / k.share)
	return text + fmt.Sprintf(" To find out which, run again with --duration %.0fm, or set --cache-size if the server's caches "+
		"are smaller.", minutes)
}

// describeRetainer describes what retains the memory, or why that is not known.
func (r *repetition) describeRetainer(found record.SoakFinding) (text string) {
	switch {
	case found.Path != found.Holder && found.Path != "":
		text = fmt.Sprintf("The memory is retained by %s (reachable as %s).", found.Holder, found.Path)
	case found.Holder != "":
		text = fmt.Sprintf("The memory is retained by %s.", found.Holder)
	case r.Heap == nil:
		text = "mcpfine can identify what retains the memory only in Node and Python servers that it launches itself."
	case r.Telling() != r.Heap:
		text = "The memory is outside " + r.Runtime + "'s heap: in native code, or in another of the server's processes."
	default:
		text = cmp.Or(r.snapshotNote, "No single object retains most of the memory.")
	}
	if found.Site != "" {
		text += " Most of it is allocated at " + found.Site + "."
	}
	return text
}

// describeNoLeak returns the message for a passed leak check, including the smallest leak that the run could have detected.
func (r *repetition) describeNoLeak() string {
	if r.Telling() == nil {
		return ""
	}
	sentence := fmt.Sprintf("No leak found in process memory. The test would detect a leak of %s per %s.",
		show.Bytes(r.Allocated.SmallestBytes), r.Of)
	if r.Heap != nil {
		sentence = fmt.Sprintf("No leak found. The test would detect a leak of %s per %s in %s's heap, or %s per %[2]s outside it.",
			show.Bytes(r.Heap.SmallestBytes), r.Of, r.Runtime, show.Bytes(r.Allocated.SmallestBytes))
	}
	note := r.snapshotNote
	switch memory := cmp.Or(r.heap(), r.allocated()); {
	case note != "":
	case r.isRetested && memory.grows():
		note = fmt.Sprintf("Memory grew by %s per %s at first, but was then freed or reused, which is typical of a cache.",
			show.Bytes(memory.rate()), r.Of)
	case memory.hasLeveledOff():
		note = "Memory grew at first and then leveled off, which is typical of a cache."
	}
	return strings.TrimSpace(sentence + " " + note)
}

// describeHandleLeak returns the message for a leak of file descriptors or processes.
func (r *repetition) describeHandleLeak(count *reading, noun, retainer string) string {
	pace := fmt.Sprintf("%s more per %s", show.Figure(count.rate()), r.Of)
	if count.rate() < 0.9 {
		pace = "one more every " + show.Plural(roughly(1/count.rate()), r.Of)
	}
	if retainer != "" {
		pace += ", mostly " + retainer
	}
	return fmt.Sprintf("The number of %s grew from %s to %s: %s.", noun, show.Count(int(count.usage[0])),
		show.Count(int(count.usage[len(count.usage)-1])), pace)
}
