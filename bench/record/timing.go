package record

import "github.com/mcpfine/mcpfine/internal/stat"

// Timing holds time samples in the order of the rounds, with their summary statistics.
type Timing struct {
	SamplesMS []float64 `json:"samples_ms"`
	// Rounds has the round of each sample, starting at 0. It is absent if no round was missed.
	Rounds   []int   `json:"rounds,omitempty"`
	MedianMS float64 `json:"median_ms"`
	// IntervalMS is the 95% confidence interval of the median. It needs at least six samples.
	IntervalMS []float64 `json:"interval_ms,omitempty"`
	MinMS      float64   `json:"min_ms"`
	P95MS      float64   `json:"p95_ms"`
	// Failed is the number of launches that failed. They are not among the samples.
	Failed int `json:"failed,omitzero"`
}

// NewTiming summarizes samples. It returns nil if there are none.
func NewTiming(samplesMS []float64) *Timing {
	if len(samplesMS) == 0 {
		return nil
	}
	s := stat.Summarize(samplesMS)
	return &Timing{SamplesMS: samplesMS, MedianMS: s.Median, IntervalMS: s.Interval, MinMS: s.Min, P95MS: s.P95}
}

// TimingOf summarizes times that were taken in rounds. It returns nil if there are none.
func TimingOf(series stat.Series) *Timing {
	timing := NewTiming(series.Samples())
	if timing != nil {
		timing.Rounds = series.Rounds()
	}
	return timing
}

// Series returns the samples by round. The receiver may be nil.
func (t *Timing) Series() stat.Series {
	if t == nil {
		return nil
	}
	return stat.NewSeries(t.SamplesMS, t.Rounds)
}

// NoteFailures records the number of failed launches. It then lists the rounds even if only the last ones were missed,
// because failures without Rounds mean that the samples cannot be paired.
func (t *Timing) NoteFailures(failed int) {
	t.Failed = failed
	for round := len(t.Rounds); round < len(t.SamplesMS) && failed > 0; round++ {
		t.Rounds = append(t.Rounds, round)
	}
}

func (t *Timing) knowsItsRounds() bool { return t != nil && (t.Failed == 0 || t.Rounds != nil) }
