package engine

import (
	"cmp"
	"context"
	"math"
	"time"

	"github.com/montanaflynn/stats"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/run/plan"
)

// looksUpTo spaces the looks at the intervals. Neighbouring rounds give much the same one, and a few give too rough a one.
func looksUpTo(most int) (looks []int) {
	for rounds := 15; rounds < most; rounds += rounds / 4 {
		looks = append(looks, rounds)
	}
	return looks
}

// widestPercent is how far the widest interval reaches from its median. It is infinite if a target has none.
func widestPercent(rows []*row) (widest float64) {
	for _, row := range rows {
		s := row.Result.Startup
		switch {
		case s == nil || row.Result.Error != nil:
		case s.IntervalMS == nil:
			return math.Inf(1)
		default:
			widest = max(widest, 100*max(s.MedianMS-s.IntervalMS[0], s.IntervalMS[1]-s.MedianMS)/s.MedianMS)
		}
	}
	return widest
}

// isPreciseEnough wants the intervals narrow, and not by luck: the middle half of the samples must be narrow enough to
// explain them. Stopping at the first narrow interval would give ones that miss the truth too often.
func isPreciseEnough(rows []*row, percent float64) bool {
	const reachPerSpread = 2.2 // normal noise gives 1.82; the rest allows for the spread being an estimate too
	for _, row := range rows {
		if s := row.Result.Startup; s != nil && row.Result.Error == nil {
			spread, _ := stats.InterQuartileRange(s.SamplesMS)
			if 100*reachPerSpread*spread/math.Sqrt(float64(len(s.SamplesMS))) > percent*s.MedianMS {
				return false
			}
		}
	}
	return widestPercent(rows) <= percent
}

// untilPrecise has the rounds go on until the intervals are narrow enough. conclude says how that went.
func (s *step) untilPrecise(rounds *bench.Rounds) (conclude func(context.Context) *record.Precision) {
	started, limit := time.Now(), cmp.Or(s.MaxTime, plan.DefaultMaxTime)
	rounds.Limit, rounds.Looks = limit, looksUpTo(rounds.Runs)
	rounds.Enough = func(int) bool { return isPreciseEnough(s.rows, *s.Precision) }
	rounds.Progress = func(int, int) {
		s.Progress(s.doing+", seconds", int(min(time.Since(started), limit).Seconds()), int(math.Ceil(limit.Seconds())))
	}
	return func(ctx context.Context) *record.Precision {
		p := &record.Precision{Percent: *s.Precision, Seconds: time.Since(started).Seconds()}
		for _, row := range s.rows {
			if timing := row.Result.Startup; timing != nil {
				p.Rounds = max(p.Rounds, len(timing.SamplesMS)+timing.Failed)
			}
		}
		widest := widestPercent(s.rows)
		switch {
		case p.Rounds == 0:
			return nil
		case widest <= p.Percent:
			p.StoppedBy = record.StoppedByPrecision
		case ctx.Err() != nil:
			p.StoppedBy = record.StoppedByInterrupt
		case p.Rounds >= rounds.Runs:
			p.StoppedBy = record.StoppedByRuns
		default:
			p.StoppedBy = record.StoppedByTime
		}
		if !math.IsInf(widest, 0) {
			p.WidestPercent = &widest
		}
		return p
	}
}
