package metric

import (
	"fmt"
	"testing"

	"pgregory.net/rapid"
)

func TestAmountsAreReadInTheirUnits(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n := rapid.IntRange(1, 1e5).Draw(t, "n")
		for _, c := range []struct {
			unit   Unit
			suffix string
			want   float64
		}{
			{Bytes, "MB", float64(n) * 1e6},
			{Bytes, " mib", float64(n << 20)},
			{Milliseconds, "s", float64(n) * 1000},
			{Percent, "%", float64(n)},
			{Count, "", float64(n)},
		} {
			if got, err := c.unit.Parse(fmt.Sprint(n, c.suffix)); err != nil || got != c.want {
				t.Fatalf("%d%s gave %v, %v", n, c.suffix, got, err)
			}
			if _, err := c.unit.Parse(fmt.Sprint(-n, c.suffix)); err == nil {
				t.Fatalf("-%d%s is accepted", n, c.suffix)
			}
		}
	})
}

func TestAnAmbiguousAmountIsRejected(t *testing.T) {
	for text, unit := range map[string]Unit{"80": Bytes, "500": Milliseconds, "0.05": Percent, "NaN%": Percent, "1.5": Count} {
		if value, err := unit.Parse(text); err == nil {
			t.Errorf("%s was read as %v", text, value)
		}
	}
}
