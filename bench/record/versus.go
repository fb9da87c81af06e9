package record

import (
	"math"
	"slices"

	"github.com/mcpfine/mcpfine/internal/stat"
)

// Versus describes how a target differs from another that was launched in the same rounds.
type Versus struct {
	// Reference is the id of the other target.
	Reference string `json:"reference" mask:"no"`
	// Estimator says how the per-round differences were combined: HodgesLehmann, or Median in a record from the second release.
	Estimator string          `json:"estimator,omitzero" mask:"no"`
	Startup   *TimeDifference `json:"startup,omitzero"`
	CPU       *TimeDifference `json:"cpu,omitzero"`
	Memory    *SizeDifference `json:"memory,omitzero"`
}

// The estimators of a difference.
const (
	HodgesLehmann = "hodges-lehmann"
	Median        = "median"
)

// TimeDifference is the typical difference within a round. Its 95% confidence interval needs at least six rounds.
type TimeDifference struct {
	DifferenceMS float64  `json:"difference_ms"`
	LowMS        *float64 `json:"low_ms,omitzero"`
	HighMS       *float64 `json:"high_ms,omitzero"`
	Pairs
}

// SizeDifference is like TimeDifference, in bytes.
type SizeDifference struct {
	DifferenceBytes float64  `json:"difference_bytes"`
	LowBytes        *float64 `json:"low_bytes,omitzero"`
	HighBytes       *float64 `json:"high_bytes,omitzero"`
	Pairs
}

// Pairs describes the rounds in which both targets have a sample.
type Pairs struct {
	Rounds int `json:"rounds"`
	// Ratio is the typical ratio within a round. It is absent if any sample was zero.
	Ratio         *float64  `json:"ratio,omitzero"`
	RatioInterval []float64 `json:"ratio_interval,omitempty"`
}

// less returns own minus reference, or nil if the two series have no round in common.
func less(own, reference stat.Series, alpha float64) *TimeDifference {
	pairs := stat.Pair(reference, own)
	if len(pairs.Base) == 0 {
		return nil
	}
	difference := pairs.Compare(stat.Difference).Estimate(alpha)
	d := &TimeDifference{DifferenceMS: difference.Value, Pairs: Pairs{Rounds: len(pairs.Base)}}
	if difference.HasInterval() {
		d.LowMS, d.HighMS = &difference.Low, &difference.High
	}
	if slices.Min(pairs.Base) <= 0 || slices.Min(pairs.Head) <= 0 {
		return d
	}
	ratio := pairs.Compare(stat.LogRatio).Estimate(alpha)
	d.Ratio = new(math.Exp(ratio.Value))
	if ratio.HasInterval() {
		d.RatioInterval = []float64{math.Exp(ratio.Low), math.Exp(ratio.High)}
	}
	return d
}

// Less subtracts a timing from the same run, round by round. It returns nil if the two have no round in common.
func (t *Timing) Less(reference *Timing) *TimeDifference { return t.LessAmong(reference, 1) }

// LessAmong is like Less, for one of several comparisons from which the best will be picked. Its confidence intervals are
// wider, so that the intervals of all the comparisons hold together with 95% confidence (Bonferroni).
func (t *Timing) LessAmong(reference *Timing, comparisons int) *TimeDifference {
	if !t.knowsItsRounds() || !reference.knowsItsRounds() {
		return nil
	}
	return less(t.Series(), reference.Series(), stat.Alpha95/float64(comparisons))
}

func (m *Memory) less(reference *Memory) *SizeDifference {
	d := less(m.Series(), reference.Series(), stat.Alpha95)
	if d == nil {
		return nil
	}
	return &SizeDifference{DifferenceBytes: d.DifferenceMS, LowBytes: d.LowMS, HighBytes: d.HighMS, Pairs: d.Pairs}
}

func (t *Target) against(reference *Target) *Versus {
	if reference == nil || reference == t {
		return nil
	}
	startup := t.Startup.Less(reference.Startup)
	if startup == nil {
		return nil
	}
	return &Versus{
		Reference: reference.ID, Estimator: HodgesLehmann,
		Startup: startup, CPU: t.CPU.Less(reference.CPU), Memory: t.Memory.less(reference.Memory),
	}
}

// IsConnection reports whether the server was already running, so that its time is that of a new connection.
func (t *Target) IsConnection() bool { return t.Protocol != nil && t.Protocol.Transport != "stdio" }

// IsCalled reports whether word is the target's name, its id or its server's name.
func (t *Target) IsCalled(word string) bool {
	return word != "" && (t.Name == word || t.ID == word || t.Server == word)
}

// Pair sets each target's Versus, VersusDirect and BeyondRuntime. Targets are only compared if they were timed in the same way
// in the same run. Within such a group, the reference is the target with the given name, or else the first.
func (r *Run) Pair(reference string) {
	r.pairWithRuntimes()
	for _, t := range r.Targets {
		t.Versus, t.VersusDirect = nil, nil
		if t.Startup == nil {
			continue
		}
		var peers []*Target
		for _, other := range r.Targets {
			if other.Startup != nil && other.Part == t.Part && other.Side == t.Side && other.IsConnection() == t.IsConnection() {
				peers = append(peers, other)
			}
		}
		t.Versus = t.against(peers[max(0, slices.IndexFunc(peers, func(other *Target) bool { return other.IsCalled(reference) }))])
		isDirect := func(other *Target) bool {
			return other.Direct && other.Server == t.Server && other.Runtime == t.Runtime
		}
		if i := slices.IndexFunc(peers, isDirect); i >= 0 && !t.Direct && !t.IsConnection() {
			t.VersusDirect = t.against(peers[i])
		}
	}
}

func (r *Run) pairWithRuntimes() {
	for _, t := range r.Targets {
		if t.BeyondRuntime == nil {
			t.BeyondRuntime = t.Startup.Less(r.EmptyProgram(t))
		}
	}
}

// EmptyProgram returns the time that an empty program takes on a target's runtime, or nil.
func (r *Run) EmptyProgram(t *Target) *Timing {
	for _, runtime := range r.Runtimes {
		if runtime.Name == t.Runtime {
			return runtime.Empty
		}
	}
	return nil
}

// CanCompareUncontended reports whether two targets from the same rounds can be compared by their uncontended startup times. Only the
// main thread's waits are left out of those, so both servers must do about the same share of their work in that thread.
func CanCompareUncontended(a, b *Target) bool {
	const maxShareDifference = 0.02
	isComplete := func(t *Target) bool {
		return t != nil && t.Uncontended != nil && t.MainThreadCPU != nil && t.CPU != nil && t.Startup != nil &&
			len(t.Uncontended.SamplesMS) == len(t.Startup.SamplesMS)
	}
	share := func(t *Target) float64 { return t.MainThreadCPU.MedianMS / t.CPU.MedianMS }
	return isComplete(a) && isComplete(b) && math.Abs(share(a)-share(b)) <= maxShareDifference
}
