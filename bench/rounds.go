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

// Rounds samples several samplers in interleaved rounds.
type Rounds struct {
	StoppingRule
	Warmup int
	Seed   uint32
	// Progress, if set, is called between samples, never during one.
	Progress func(done, total int)
}

// Sampler is something that is sampled once in every round.
type Sampler interface {
	// Sample takes one sample, and discards it unless keep is true.
	Sample(ctx context.Context, keep bool)
	// Summarize stores the samples so far in the record. It may be called after every round.
	Summarize()
}

// Run runs the rounds. Each round samples every sampler once, in a seeded random order, so that changes in the
// machine's speed affect them all equally. If the context is canceled, the samples so far are kept.
func (r Rounds) Run(ctx context.Context, samplers []Sampler) {
	defer summarize(samplers)
	random := rand.New(rand.NewPCG(uint64(r.Seed), 0))
	rounds, started := r.Warmup+r.Most, time.Now()
	for round := 0; round < rounds && len(samplers) > 0; round++ {
		keep := round >= r.Warmup
		for i, pick := range random.Perm(len(samplers)) {
			if ctx.Err() != nil {
				return
			}
			if r.Progress != nil {
				r.Progress(round*len(samplers)+i, rounds*len(samplers))
			}
			samplers[pick].Sample(ctx, keep)
		}
		played := round + 1 - r.Warmup
		if keep && r.Limit > 0 && time.Since(started) >= r.Limit {
			return
		}
		if keep && slices.Contains(r.Looks, played) {
			summarize(samplers)
			if r.Enough() {
				return
			}
		}
	}
}

func summarize(samplers []Sampler) {
	for _, c := range samplers {
		c.Summarize()
	}
}
