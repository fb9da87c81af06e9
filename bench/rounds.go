package bench

import (
	"context"
	"math/rand/v2"
	"slices"
	"time"
)

// StoppingRule says when rounds end. Nothing else does, but an interrupt.
type StoppingRule struct {
	Most int
	// Enough, if set, is asked whether to stop early, after each number of rounds in Looks. The results so far are filled in.
	Enough func() bool
	Looks  []int
	// Limit, if set, ends the rounds after the first that is kept and ends later than this.
	Limit time.Duration
}

// Rounds says how often each contender takes its turn.
type Rounds struct {
	StoppingRule
	Warmup int
	Seed   uint32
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
	rounds, started := r.Warmup+r.Most, time.Now()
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
		if keep && r.Limit > 0 && time.Since(started) >= r.Limit {
			return
		}
		if keep && slices.Contains(r.Looks, played) {
			summarize(contenders)
			if r.Enough() {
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
