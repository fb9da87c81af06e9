package gate

import (
	"testing"

	"pgregory.net/rapid"
)

// A rounding error would be printed as a change of -0.0000000000000027%.
func TestEqualAndOppositeRoundsAreNoChangeAtAll(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a, b := rapid.Float64Range(1, 1e9).Draw(t, "a"), rapid.Float64Range(1, 1e9).Draw(t, "b")
		change, _ := rule{base: a, head: a, alpha: 0.05, limitPercent: 5}.paired([]float64{a, b}, []float64{b, a})
		if *change.Percent != 0 {
			t.Fatalf("the change is %v%%", *change.Percent)
		}
	})
}
