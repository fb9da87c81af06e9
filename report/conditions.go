package report

import (
	"fmt"
	"math"
	"time"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/internal/warning"
)

// conditions say what spoiled the times. They are empty for a quiet machine.
func (r *Report) conditions() (sentences []string) {
	const noticeablyStolen = 10
	say := func(format string, args ...any) { sentences = append(sentences, fmt.Sprintf(format, args...)) }
	wasBusy := func(t *record.Target) bool { return t.HasWarning(warning.BusyMachine) }
	if len(r.having(wasBusy)) > 0 {
		say("The machine was busy with other work, so the times are longer than on a quiet one.")
	}
	for _, part := range r.parts() {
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

func precisionSentence(p *record.Precision) string {
	rounds := show.Plural(p.Rounds, "round")
	if p.StoppedBy == record.StoppedByPrecision {
		return fmt.Sprintf("A precision of %g%% was reached after %s.", p.Percent, rounds)
	}
	why := "the run was interrupted"
	switch p.StoppedBy {
	case record.StoppedByTime:
		why = fmt.Sprintf("the time limit came at %v, which --max-time raises",
			time.Duration(p.Seconds*float64(time.Second)).Round(time.Second))
	case record.StoppedByRuns:
		why = "that is the limit of --runs"
	}
	widest := "That is too few for an interval."
	if p.WidestPercent != nil {
		widest = fmt.Sprintf("The widest interval reaches %s%% from its median.", show.Figure(*p.WidestPercent))
	}
	return fmt.Sprintf("A precision of %g%% was not reached after %s: %s. %s", p.Percent, rounds, why, widest)
}
