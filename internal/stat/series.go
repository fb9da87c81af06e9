package stat

import (
	"math"
	"slices"
)

// Series holds the samples of one thing, each at the index of its round. A round that gave none holds NaN.
type Series []float64

// NewSeries puts each sample in its round. Without rounds, none was missed.
func NewSeries(samples []float64, rounds []int) (series Series) {
	const mostRounds = 10_000_000
	if len(rounds) != len(samples) || len(rounds) == 0 || slices.Min(rounds) < 0 || slices.Max(rounds) > mostRounds {
		return slices.Clone(samples)
	}
	for i, round := range rounds {
		series.Set(round, samples[i])
	}
	return series
}

// Set gives a round its sample.
func (s *Series) Set(round int, sample float64) {
	for len(*s) <= round {
		*s = append(*s, math.NaN())
	}
	(*s)[round] = sample
}

// Samples leaves out the rounds that gave none.
func (s Series) Samples() []float64 { return slices.DeleteFunc(slices.Clone(s), math.IsNaN) }

// Rounds says which round each of Samples is from. It is nil if none was missed.
func (s Series) Rounds() (rounds []int) {
	for round, sample := range s {
		if !math.IsNaN(sample) {
			rounds = append(rounds, round)
		}
	}
	if len(rounds) == len(s) {
		return nil
	}
	return rounds
}
