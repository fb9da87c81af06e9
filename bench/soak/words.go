package soak

import (
	"cmp"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/show"
)

// roughly keeps two figures of a count.
func roughly(count float64) int {
	unit := math.Pow(10, math.Max(0, math.Floor(math.Log10(count))-1))
	return int(math.Max(1, math.Round(count/unit)*unit))
}

func (r *repetition) describeLeak(found *record.SoakFinding) string {
	const gigabyte = 1e9
	kept := r.Telling()
	sentences := []string{fmt.Sprintf("It keeps %s for each %s (%s), which is 1 GB after %s.", show.Bytes(kept.Bytes), r.Of,
		show.Span(show.Bytes(kept.IntervalBytes[0]), show.Bytes(kept.IntervalBytes[1])), show.Plural(roughly(gigabyte/kept.Bytes), r.Of))}
	switch {
	case found.Holder != "":
		sentences = append(sentences, describeHolder(found))
	case r.Heap == nil:
		sentences = append(sentences, "That is seen from outside, so no holder is named: that takes a Node or Python that mcpfine starts.")
	case !r.Heap.IsLeak:
		sentences = append(sentences, "That is outside "+r.Runtime+"'s heap: in native code, or in another of its processes.")
	default:
		sentences = append(sentences, cmp.Or(r.doubt, "No one container accounts for it."))
	}
	if found.Site != "" {
		sentences = append(sentences, "The line that allocates most is "+found.Site+".")
	}
	if r.Of == record.OfAbandoned {
		watched := time.Duration(r.Seconds*float64(time.Second)) + r.restFor
		sentences = append(sentences, fmt.Sprintf("They were watched for %s; if it has a longer time limit, give --allow %s.",
			seconds(watched), leakAbandoned))
	}
	return strings.Join(sentences, " ")
}

func describeHolder(found *record.SoakFinding) string {
	text := "The holder is " + found.Holder
	if found.Path != found.Holder && found.Path != "" {
		text += ", reached as " + found.Path
	}
	return text + "."
}

func (r *repetition) whyNoLeak() string {
	if r.Telling() == nil {
		return ""
	}
	sentence := fmt.Sprintf("From outside, a leak of %s for each %s would have been found.", show.Bytes(r.Allocated.SmallestBytes), r.Of)
	if r.Heap != nil {
		sentence = fmt.Sprintf("A leak of %s for each %s in %s's heap would have been found, or of %s outside it.",
			show.Bytes(r.Heap.SmallestBytes), r.Of, r.Runtime, show.Bytes(r.Allocated.SmallestBytes))
	}
	if memory := cmp.Or(r.heap(), r.allocated()); memory.isLeak(memory.growth) && memory.gaveBack {
		return fmt.Sprintf("It held %s for each %s for a time, and let go within %s.", show.Bytes(memory.rate()), r.Of, seconds(r.restFor))
	}
	return strings.TrimSpace(r.doubt + " " + sentence)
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
