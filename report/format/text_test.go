package format

import (
	"slices"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/mcpfine/mcpfine/report/table"
)

// prose generates narrow and wide characters, in words both shorter and longer than a column.
var prose = rapid.StringMatching(`([a-z語-]{1,12} ){0,12}[a-z語-]{0,60}`)

func TestWrapBreaksAtSpacesAndCutsOnlyLongWords(t *testing.T) {
	for text, want := range map[string][]string{
		"":                  {""},
		"fits to it":        {"fits to it"},
		"use --no-cache":    {"use", "--no-cache"},
		"a 0123456789abc d": {"a", "0123456789", "abc d"},
		"一二三四五六":            {"一二三四五", "六"},
	} {
		if got := wrap(text, 10); !slices.Equal(got, want) {
			t.Errorf("%q wraps to %q, want %q", text, got, want)
		}
	}
}

func TestWrapKeepsEveryLetterWithinTheWidth(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := prose.Draw(t, "text")
		width := rapid.IntRange(2, 100).Draw(t, "width")
		lines := wrap(text, width)
		for _, line := range lines {
			if ansi.StringWidth(line) > width {
				t.Fatalf("%q is wider than %d", line, width)
			}
		}
		if strings.ReplaceAll(strings.Join(lines, ""), " ", "") != strings.ReplaceAll(text, " ", "") {
			t.Fatalf("the lines %q do not add up to the text", lines)
		}
	})
}

func TestWrapLosesNoTextAndKeepsLineNumbersWhole(t *testing.T) {
	path := rapid.StringMatching(`([a-z語_-]{1,20}/){0,5}[a-z語_-]{1,30}\.ts`)
	rapid.Check(t, func(t *rapid.T) {
		lineNumber := rapid.StringMatching(`:[1-9][0-9]{1,4}`).Draw(t, "line number")
		text := prose.Draw(t, "before") + " " + path.Draw(t, "path") + lineNumber + " " + prose.Draw(t, "after")
		lines := wrap(text, rapid.IntRange(len(lineNumber), 60).Draw(t, "width"))
		if strings.ReplaceAll(strings.Join(lines, ""), " ", "") != strings.ReplaceAll(text, " ", "") {
			t.Fatalf("the lines %q do not add up to the text", lines)
		}
		if !strings.Contains(strings.Join(lines, "\n"), lineNumber) {
			t.Fatalf("%s is split in %q", lineNumber, lines)
		}
	})
}

func TestTextIsAlignedLeftAndNumbersRight(t *testing.T) {
	want := []string{
		"name         tokens  note",
		"日本語            7  wide",
		`a\x1b[2J\nb  12,345`,
	}
	aligned := &table.Table{Columns: []table.Column{table.Label("name"), table.Figure("tokens", "tokens"), table.Label("note")}}
	aligned.Add(table.Text("日本語"), table.Count(7), table.Text("wide"))
	aligned.Add(table.Text("a\x1b[2J\nb"), table.Count(12345))
	if diff := cmp.Diff(want, new(Terminal).layOut(aligned)); diff != "" {
		t.Errorf("the lines differ (-want +got):\n%s", diff)
	}
}

func TestColumnsThatDoNotFitContinueBesideTheFirst(t *testing.T) {
	for _, c := range []struct {
		widths []int
		want   [][]int
	}{
		{[]int{10}, [][]int{{0}}},
		{[]int{10, 43, 43}, [][]int{{0, 1, 2}}},
		{[]int{10, 43, 44, 5}, [][]int{{0, 1}, {0, 2, 3}}},
		{[]int{10, 200, 5}, [][]int{{0, 1}, {0, 2}}},
	} {
		if got := columnBlocks(c.widths, len(gap), DefaultWidth); !cmp.Equal(got, c.want) {
			t.Errorf("widths %v give the blocks %v, want %v", c.widths, got, c.want)
		}
	}
}

func TestTablesFit100ColumnsAndKeepNumbersWhole(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		wide := &table.Table{Columns: []table.Column{table.Label("name")}}
		row := []table.Cell{table.Text(prose.Draw(t, "name"))}
		numbers := 0
		for _, numeric := range rapid.SliceOfN(rapid.Bool(), 0, 12).Draw(t, "numeric") {
			if numeric {
				numbers++
				wide.Columns = append(wide.Columns, table.Figure("figure", "key"))
				row = append(row, table.Number("1,234,567 to 2,345,678"))
			} else {
				wide.Columns = append(wide.Columns, table.Label("label"))
				row = append(row, table.Text(prose.Draw(t, "text")))
			}
		}
		wide.Add(row...)
		lines := new(Terminal).layOut(wide)
		for _, line := range lines {
			if ansi.StringWidth(line) > 100 {
				t.Fatalf("%q is %d columns wide", line, ansi.StringWidth(line))
			}
		}
		if whole := strings.Count(strings.Join(lines, "\n"), "1,234,567 to 2,345,678"); whole != numbers {
			t.Fatalf("%d of %d numbers are whole in %q", whole, numbers, lines)
		}
	})
}
