package bench

import (
	"context"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/mcpfine/mcpfine/bench/record"
)

// Rounds says how often each contender takes its turn.
type Rounds struct {
	Runs, Warmup int
	Seed         uint32
	// Enough, if set, is asked after each round whether to stop early. The results so far are filled in.
	Enough func(rounds int) bool
	// Looks, if given, are the only numbers of rounds after which Enough is asked.
	Looks []int
	// More gives some targets further rounds of start-up, among themselves, once the others have finished.
	More map[*record.Target]int
	// Guests take their turns in the rounds of start-up, beside the jobs.
	Guests []Contender
	// Limit, if set, ends the rounds after the first that is kept and ends later than this, but not before Fewest are kept.
	Limit  time.Duration
	Fewest int
	// Progress, if set, is called between turns, never during one.
	Progress func(done, total int)
}

// Contender is something that takes one turn in every round.
type Contender interface {
	// Turn takes one sample, and discards it unless keep is true.
	Turn(ctx context.Context, keep bool)
	// Summarize puts the samples so far into the record. It may be called after every round.
	Summarize()
}

// Play gives each contender one turn a round, in a seeded random order, so that drift in the machine's
// speed falls on all alike. If the context ends, what was measured by then is kept.
func (r Rounds) Play(ctx context.Context, contenders []Contender) {
	defer summarize(contenders)
	random := rand.New(rand.NewPCG(uint64(r.Seed), 0))
	rounds, started := r.Warmup+r.Runs, time.Now()
	for round := 0; round < rounds && len(contenders) > 0; round++ {
		keep := round >= r.Warmup
		for i, pick := range random.Perm(len(contenders)) {
			if ctx.Err() != nil {
				return
			}
			if r.Progress != nil {
				r.Progress(round*len(contenders)+i, rounds*len(contenders))
			}
			contenders[pick].Turn(ctx, keep)
		}
		played := round + 1 - r.Warmup
		if keep && r.Limit > 0 && time.Since(started) >= r.Limit && played >= r.Fewest {
			return
		}
		if keep && r.Enough != nil && (r.Looks == nil || slices.Contains(r.Looks, played)) {
			summarize(contenders)
			if r.Enough(played) {
				return
			}
		}
	}
}

func summarize(contenders []Contender) {
	for _, c := range contenders {
		c.Summarize()
	}
}
