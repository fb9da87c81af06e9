package section

import (
	"fmt"
	"math"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/warning"
)

// Conditions say what spoiled the times. They are empty for a quiet machine.
func (r *Run) Conditions() (sentences []string) {
	const noticeablyStolen = 10
	say := func(format string, args ...any) { sentences = append(sentences, fmt.Sprintf(format, args...)) }
	wasBusy := func(t *record.Target) bool { return t.HasWarning(warning.BusyMachine) }
	if len(r.Having(wasBusy)) > 0 {
		say("The machine was busy with other work, so the times are longer than on a quiet one.")
	}
	for _, part := range r.Parts() {
		if part.Machine == nil || part.Machine.Conditions == nil {
			continue
		}
		c := part.Machine.Conditions
		if c.StolenPercent != nil && *c.StolenPercent >= noticeablyStolen {
			say("This virtual machine's host withheld %.0f%% of the processor time that it asked for.", *c.StolenPercent)
		}
		if c.DriftPercent != nil {
			say("Starts took %.0f%% %s in the last third of the rounds than in the first; paired differences allow for that.",
				math.Abs(*c.DriftPercent), longerOrLess(*c.DriftPercent))
		}
		if c.OnBattery {
			say("The machine was on battery power, which may slow it.")
		}
		if c.Throttled != "" {
			say("The processor was throttled for its %s during the rounds.", c.Throttled)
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
