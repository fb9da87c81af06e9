package report

import (
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/mcpfine/mcpfine/bench/record"
)

func verbatim(text string) string { return text }

func wantGrid(t *testing.T, got *table, want [][]string) {
	t.Helper()
	if diff := cmp.Diff(want, got.grid(verbatim)); diff != "" {
		t.Errorf("the table differs (-want +got):\n%s", diff)
	}
}

func TestPruneDropsEmptyColumnsButNeverTheFirst(t *testing.T) {
	pruned := &table{columns: []column{label("first"), label("blank"), label("unmeasured"), label("zero"), label("partly")}}
	pruned.add(blank, blank, notMeasured, count(0), notMeasured)
	pruned.add(blank, blank, blank, blank, text("x"))
	pruned.add() // a short row is filled out
	pruned.prune()
	wantGrid(t, pruned, [][]string{
		{"first", "zero", "partly"},
		{"", "0", "not measured"},
		{"", "", "x"},
		{"", "", ""},
	})
}

func TestCellsRoundTheirTextAndKeepTheirValues(t *testing.T) {
	for _, c := range []struct{ got, want cell }{
		{count(1234), number("1,234", 1234)},
		{countIfAny(0), blank},
		{ms(12.3456), number("12.3 ms", 12.3456)},
		{size(1_234_567), number("1.23 MB", 1_234_567)},
		{share(1, 16), number("6.2%", 6.25)},
		{share(1, 0), blank},
		{optionalMS(nil), notMeasured},
	} {
		if diff := cmp.Diff(c.want, c.got, cmp.AllowUnexported(cell{})); diff != "" {
			t.Errorf("the cell differs (-want +got):\n%s", diff)
		}
	}
}

func TestLightKeysShareTheLastColumn(t *testing.T) {
	tally := map[string]int{"a": 1, "b": 2, "c": 30, "d": 30, "e": 50, "f": 60, "g": 70, "h": 80}
	keys, _ := keyColumns([]map[string]int{tally})
	if want := []string{"h", "g", "f", "e", "c", "d", "other keys"}; !slices.Equal(keys, want) {
		t.Errorf("keys are %v, want %v", keys, want)
	}
	_, values := keyCells(keys, tally)
	if want := []float64{80, 70, 60, 50, 30, 30, 3}; !slices.Equal(values, want) {
		t.Errorf("values are %v, want %v", values, want)
	}
}

func TestCellsByKeySumToTheirTally(t *testing.T) {
	tally := rapid.MapOf(rapid.StringMatching(`[a-l]`), rapid.IntRange(0, 1e6))
	rapid.Check(t, func(t *rapid.T) {
		tallies := rapid.SliceOfN(tally, 1, 4).Draw(t, "tallies")
		keys, _ := keyColumns(tallies)
		for _, tally := range tallies {
			cells, _ := keyCells(keys, tally)
			var got, want int
			for _, c := range cells {
				got += int(c.values[0])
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

func TestToolsBeyondTheTopAreSummedInOneRow(t *testing.T) {
	listing := record.Listing{Count: 3, Tokens: 100, Items: []record.Item{
		{Name: "light", Tokens: 10, ModelTokens: 5},
		{Name: "heavy", Tokens: 60, ModelTokens: 50},
		{Name: "middle", Tokens: 30, ModelTokens: 25},
	}}
	tools := &record.Tools{Listing: listing, ModelTokens: 80}
	run := &record.Run{Targets: []*record.Target{{Name: "a", Tools: tools}}}
	r := &Report{Options: Options{Top: 1}, given: run, whole: run, run: run}
	heaviest := r.tokensByTool()
	heaviest.prune()
	wantGrid(t, heaviest, [][]string{
		{"tool", "all keys", "share", "passed on"},
		{"heavy", "60", "60%", "50"},
		{"(2 more)", "40", "40%", "30"},
	})
}

func TestThePartsOfAStartSumToItsMedian(t *testing.T) {
	around := func(ms, spread float64) *record.Timing {
		return record.NewTiming([]float64{ms - spread, ms + spread, ms, ms, ms, ms})
	}
	run := &record.Run{
		Runtimes: []*record.Runtime{{Name: "node", Empty: around(20, 0)}},
		Targets: []*record.Target{
			{ID: "d", Name: "direct", Server: "s", Runtime: "node", Direct: true, Startup: around(100, 0)},
			{Name: "slower", Server: "s", Runtime: "node", Startup: around(400, 10)},
			{Name: "unclear", Server: "s", Runtime: "node", Startup: around(110, 30)},
		},
	}
	run.Pair("")
	r := &Report{whole: run, run: run}
	wantGrid(t, r.split().shown(), [][]string{
		{"target", "launcher", "runtime", "imports and set-up"},
		{"direct", "", "20.0 ms (20.0 to 20.0)", "80.0 ms (80.0 to 80.0)"},
		{"slower", "300 ms (290 to 310)", "20.0 ms (20.0 to 20.0)", "80.0 ms (70.0 to 90.0)"},
		{"unclear", "no clear difference", "20.0 ms (20.0 to 20.0)", "90.0 ms (60.0 to 120)"},
	})
}
