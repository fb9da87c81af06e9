package stat

import (
	"math"
	"slices"
)

// Series contains the samples of one metric, indexed by round. A round without a sample contains NaN.
type Series []float64

// NewSeries puts each sample at the index of its round. If rounds is empty or invalid, it assumes that no round was missed.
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

// Set stores the sample of a round.
func (s *Series) Set(round int, sample float64) {
	for len(*s) <= round {
		*s = append(*s, math.NaN())
	}
	(*s)[round] = sample
}

// Samples returns the samples, without the rounds that have none.
func (s Series) Samples() []float64 { return slices.DeleteFunc(slices.Clone(s), math.IsNaN) }

// Rounds returns the round of each element of Samples, or nil if no round was missed.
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
