package table

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mcpfine/mcpfine/internal/testenv"
)

func TestPruneDropsEmptyColumnsButNeverTheFirst(t *testing.T) {
	pruned := &Table{Columns: []Column{Label("first"), Label("blank"), Label("unmeasured"), Label("zero"), Label("partly")}}
	pruned.Add(Blank, Blank, NotMeasured, Count(0), NotMeasured)
	pruned.Add(Blank, Blank, Blank, Blank, Text("x"))
	pruned.Add() // a short row is padded with blank cells
	pruned.Prune()
	testenv.Equal(t, pruned.Grid(strings.Clone), [][]string{
		{"first", "zero", "partly"},
		{"", "0", "not measured"},
		{"", "", "x"},
		{"", "", ""},
	})
}

func TestCellsRoundTheirTextAndKeepTheirValues(t *testing.T) {
	for _, c := range []struct{ got, want Cell }{
		{Count(1234), Number("1,234", 1234)},
		{CountIfAny(0), Blank},
		{MS(12.3456), Number("12.3 ms", 12.3456)},
		{Size(1_234_567), Number("1.23 MB", 1_234_567)},
		{Share(1, 16), Number("6.2%", 6.25)},
		{Share(1, 0), Blank},
		{Of((*int)(nil), func(n *int) Cell { return Count(*n) }), NotMeasured},
	} {
		if diff := cmp.Diff(c.want, c.got, cmp.AllowUnexported(Cell{})); diff != "" {
			t.Errorf("the cell differs (-want +got):\n%s", diff)
		}
	}
}
