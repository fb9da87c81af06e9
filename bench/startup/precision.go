package startup

import (
	"cmp"
	"context"
	"math"
	"time"

	"github.com/montanaflynn/stats"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/record"
)

// looksUpTo returns the round counts at which the intervals are checked. Consecutive rounds give almost the same interval,
// and fewer than 15 give an unreliable one.
func looksUpTo(most int) (looks []int) {
	for rounds := 15; rounds < most; rounds += rounds / 4 {
		looks = append(looks, rounds)
	}
	return looks
}

// widestPercent returns how far the widest interval extends from its median. It is infinite if a target has no interval.
func widestPercent(jobs []*bench.Job) (widest float64) {
	for _, job := range jobs {
		s := job.Result.Startup
		switch {
		case s == nil || job.Result.Error != nil:
		case s.IntervalMS == nil:
			return math.Inf(1)
		default:
			widest = max(widest, 100*max(s.MedianMS-s.IntervalMS[0], s.IntervalMS[1]-s.MedianMS)/s.MedianMS)
		}
	}
	return widest
}

// isPreciseEnough reports whether the intervals are narrow, and not just by luck: the interquartile range must be small enough to
// explain them. Stopping at the first narrow interval would give intervals that miss the true median too often.
func isPreciseEnough(jobs []*bench.Job, percent float64) bool {
	const reachPerSpread = 2.2 // 1.82 for normal noise, plus a margin because the spread is itself an estimate
	for _, job := range jobs {
		if s := job.Result.Startup; s != nil && job.Result.Error == nil {
			spread, _ := stats.InterQuartileRange(s.SamplesMS)
			if 100*reachPerSpread*spread/math.Sqrt(float64(len(s.SamplesMS))) > percent*s.MedianMS {
				return false
			}
		}
	}
	return widestPercent(jobs) <= percent
}

// untilPrecise makes the rounds continue until the intervals are narrow enough. conclude returns the outcome afterwards.
func untilPrecise(s *bench.Step, rounds *bench.Rounds) (conclude func(context.Context) *record.Precision) {
	started, limit := time.Now(), cmp.Or(s.MaxTime, bench.DefaultMaxTime)
	const mostRounds = 100_000
	most := cmp.Or(s.Runs, mostRounds)
	rounds.StoppingRule = bench.StoppingRule{
		Most: most, Limit: limit, Looks: looksUpTo(most), Enough: func() bool { return isPreciseEnough(s.Jobs, *s.Precision) },
	}
	rounds.Progress = func(int, int) {
		s.Progress(s.Doing+", seconds", int(min(time.Since(started), limit).Seconds()), int(math.Ceil(limit.Seconds())))
	}
	return func(ctx context.Context) *record.Precision {
		p := &record.Precision{Percent: *s.Precision, Seconds: time.Since(started).Seconds()}
		for _, job := range s.Jobs {
			if timing := job.Result.Startup; timing != nil {
				p.Rounds = max(p.Rounds, len(timing.SamplesMS)+timing.Failed)
			}
		}
		widest := widestPercent(s.Jobs)
		switch {
		case p.Rounds == 0:
			return nil
		case widest <= p.Percent:
			p.StoppedBy = record.StoppedByPrecision
		case ctx.Err() != nil:
			p.StoppedBy = record.StoppedByInterrupt
		case p.Rounds >= most:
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
