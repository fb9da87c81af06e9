package bench

import (
	"context"
	"math/rand/v2"
	"slices"
	"time"
)

// StoppingRule decides when the rounds end. Only an interrupt can end them sooner.
type StoppingRule struct {
	Most int
	// Enough, if set, reports whether to stop early. It is called after each round count in Looks, with the record up to date.
	Enough func() bool
	Looks  []int
	// Limit, if set, is a time limit. It is checked after each round, except warmup rounds.
	Limit time.Duration
}

// Rounds samples several contenders in interleaved rounds.
type Rounds struct {
	StoppingRule
	Warmup int
	Seed   uint32
	// Progress, if set, is called between samples, never during one.
	Progress func(done, total int)
}

// Contender is something that is sampled once in every round.
type Contender interface {
	// Turn takes one sample, and discards it unless keep is true.
	Turn(ctx context.Context, keep bool)
	// Summarize stores the samples so far in the record. It may be called after every round.
	Summarize()
}

// Play runs the rounds. Each round samples every contender once, in a seeded random order, so that changes in the
// machine's speed affect them all equally. If the context is canceled, the samples so far are kept.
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
