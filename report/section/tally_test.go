package section

import (
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestTheSmallestKeysShareTheLastColumn(t *testing.T) {
	tally := map[string]int{"a": 1, "b": 2, "c": 30, "d": 30, "e": 50, "f": 60, "g": 70, "h": 80}
	keys, _ := KeyColumns([]map[string]int{tally})
	if want := []string{"h", "g", "f", "e", "c", "d", "other keys"}; !slices.Equal(keys, want) {
		t.Errorf("keys are %v, want %v", keys, want)
	}
	_, values := KeyCells(keys, tally)
	if want := []float64{80, 70, 60, 50, 30, 30, 3}; !slices.Equal(values, want) {
		t.Errorf("values are %v, want %v", values, want)
	}
}

func TestCellsByKeySumToTheirTally(t *testing.T) {
	tally := rapid.MapOf(rapid.StringMatching(`[a-l]`), rapid.IntRange(0, 1e6))
	rapid.Check(t, func(t *rapid.T) {
		tallies := rapid.SliceOfN(tally, 1, 4).Draw(t, "tallies")
		keys, _ := KeyColumns(tallies)
		for _, tally := range tallies {
			cells, _ := KeyCells(keys, tally)
			var got, want int
			for _, c := range cells {
				got += int(c.Values[0])
			}
			for _, tokens := range tally {
				want += tokens
			}
			if got != want {
				t.Fatalf("over %v, the cells of %v sum to %d, want %d", keys, tally, got, want)
			}
		}
	})
}
