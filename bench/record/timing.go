package record

import "github.com/mcpfine/mcpfine/internal/stat"

// Timing is a sample of times, in the order of the rounds, with its summary.
type Timing struct {
	SamplesMS []float64 `json:"samples_ms"`
	// Rounds says which round each sample is from, counting from 0. It is absent if none was missed.
	Rounds   []int   `json:"rounds,omitempty"`
	MedianMS float64 `json:"median_ms"`
	// IntervalMS is the median's 95% interval, absent below six samples.
	IntervalMS []float64 `json:"interval_ms,omitempty"`
	MinMS      float64   `json:"min_ms"`
	P95MS      float64   `json:"p95_ms"`
	// Failed counts launches that gave no time. They are never in the samples.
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

// Series gives the samples by round. It is safe on nil.
func (t *Timing) Series() stat.Series {
	if t == nil {
		return nil
	}
	return stat.NewSeries(t.SamplesMS, t.Rounds)
}

// NoteFailures counts launches that gave no time. The rounds are then listed even if only the last were missed,
// since failures without rounds mean that nobody knows which.
func (t *Timing) NoteFailures(failed int) {
	t.Failed = failed
	for round := len(t.Rounds); round < len(t.SamplesMS) && failed > 0; round++ {
		t.Rounds = append(t.Rounds, round)
	}
}

func (t *Timing) knowsItsRounds() bool { return t != nil && (t.Failed == 0 || t.Rounds != nil) }
