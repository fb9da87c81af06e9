package section

import (
	"fmt"
	"math"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/warning"
)

// Conditions returns a sentence for each thing that may have disturbed the timings. It returns none for a quiet machine.
func (r *Run) Conditions() (sentences []string) {
	const noticeablyStolen = 10
	say := func(format string, args ...any) { sentences = append(sentences, fmt.Sprintf(format, args...)) }
	wasBusy := func(t *record.Target) bool { return t.HasWarning(warning.BusyMachine) }
	if len(r.Having(wasBusy)) > 0 {
		say("The machine was busy with other work, so these times are unreliable, and can be several times too long.")
	}
	for _, part := range r.Parts() {
		if part.Machine == nil || part.Machine.Conditions == nil {
			continue
		}
		c := part.Machine.Conditions
		if c.StolenPercent != nil && *c.StolenPercent >= noticeablyStolen {
			say("This virtual machine lost %.0f%% of its CPU time to other guests (steal time).", *c.StolenPercent)
		}
		if c.DriftPercent != nil {
			say("Launches took %.0f%% %s at the end of the run than at the beginning. Comparisons are not affected, "+
				"because they pair launches from the same round.",
				math.Abs(*c.DriftPercent), longerOrLess(*c.DriftPercent))
		}
		if c.OnBattery {
			say("The machine was on battery power, which may slow it down.")
		}
		if c.Throttled != "" {
			say("The CPU was throttled during the run because of its %s.", c.Throttled)
		}
	}
	return sentences
}

func longerOrLess(percent float64) string {
	if percent > 0 {
		return "longer"
	}
	return "less time"
}
