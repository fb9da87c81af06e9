package format

import (
	"encoding/csv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/testenv"
	"github.com/mcpfine/mcpfine/report/section"
	"github.com/mcpfine/mcpfine/report/table"
)

// punctuated generates text that is full of characters with a special meaning in some format.
var punctuated = rapid.StringMatching("[a1 \n\r\t\"',|&%$#@=+*_`<>{}\\\\-]{0,20}")

func TestOneTableInEachFormat(t *testing.T) {
	sample := &table.Table{Columns: []table.Column{table.Label("name"), table.Figure("adds", "adds_ms"), section.IntervalColumn}}
	sample.Add(table.Text(`a|b & "c", d`), table.MS(-1.23456789), section.Interval(&record.Timing{IntervalMS: []float64{1, 2500.5}}))
	sample.Add(table.Cell{Text: "· key", Plain: "tool.key"}, table.NotMeasured)
	var written strings.Builder
	testenv.Check(t, CSV(sample, &written))

	for _, c := range []struct{ format, got, want string }{
		{"Markdown", markdownGrid(sample), `
| name | adds | 95% interval |
|---|--:|--:|
| a\|b \& "c", d | -1.23 ms | 1.00 to 2,501 |
| · key | not measured |  |
`},
		{"CSV", written.String(), `
name,adds_ms,interval_low_ms,interval_high_ms
"a|b & ""c"", d",-1.234568,1,2500.5
tool.key,,,
`},
		{"LaTeX", LaTeX(sample, 0), `
% Needs \usepackage{booktabs}.
\begin{table}
\centering
\footnotesize\setlength{\tabcolsep}{3pt}
\begin{tabular}{@{}lrr@{}}
\toprule
name & \begin{tabular}[b]{@{}r@{}}adds\tabularnewline (ms)\end{tabular} & ` +
			`\begin{tabular}[b]{@{}r@{}}95\%\tabularnewline interval\tabularnewline (ms)\end{tabular} \\
\midrule
a\textbar{}b \& "c", d & $-$1.23 & 1.00--2,501 \\
\textperiodcentered{} key & n/m &  \\
\bottomrule
\end{tabular}
\par\smallskip{\raggedright n/m: not measured.\par}
\end{table}
`},
	} {
		if diff := cmp.Diff(strings.TrimPrefix(c.want, "\n"), c.got); diff != "" {
			t.Errorf("%s differs (-want +got):\n%s", c.format, diff)
		}
	}
}

func wantEscapes(t *testing.T, escape func(string) string, wanted map[string]string) {
	t.Helper()
	for text, want := range wanted {
		if got := escape(text); got != want {
			t.Errorf("%q is written %q, want %q", text, got, want)
		}
	}
}

func TestMarkdownTextIsInert(t *testing.T) {
	wantEscapes(t, MarkdownText, map[string]string{
		"list_incidents":      "list_incidents",
		"__init__":            `\_\_init\_\_`,
		"*a* [b](c) <d>":      `\*a\* \[b\](c) \<d\>`,
		"## a - b":            `\#\# a - b`,
		"a\nb":                `a\\nb`,
		"GH-1 :fire: 1:20:30": "`GH-1` `:fire:` 1:20:30",
		"Xeon @ 2.60GHz":      "Xeon @ 2.60GHz",
		"ask @name about #12": "ask `@name` about `#12`",
		"https://a.test/`|<":  "`https://a.test/ˋ¦‹`",
	})
}

func TestCSVTextIsNeverAFormula(t *testing.T) {
	wantEscapes(t, csvText, map[string]string{
		"=1+1":   "'=1+1",
		"  +1":   "'  +1",
		"-flag":  "'-flag",
		"@scope": "'@scope",
		"\t=1":   `\t=1`,
		"a=b":    "a=b",
	})
}

func TestLaTeXTextIsInert(t *testing.T) {
	wantEscapes(t, LaTeXText, map[string]string{
		`\emph{a}`:  `\textbackslash{}emph\{a\}`,
		"$1 & 2% #": `\$1 \& 2\% \#`,
		"a_b^c~":    `a\_b\textasciicircum{}c\textasciitilde{}`,
		"[1]*":      "{[}1{]}{*}",
		"--flag":    "-{}-flag",
	})
}

// unescaped counts the separators that are not escaped with a backslash.
func unescaped(text, separator string) int {
	return strings.Count(strings.NewReplacer(`\\`, "", `\`+separator, "").Replace(text), separator)
}

func TestNoTextAddsARowOrACell(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pair := &table.Table{Columns: []table.Column{table.Label(punctuated.Draw(t, "heading")), table.Label("second")}}
		pair.Add(table.Text(punctuated.Draw(t, "left")), table.Text(punctuated.Draw(t, "right")))

		if md := markdownGrid(pair); strings.Count(md, "\n") != 3 || unescaped(md, "|") != 9 {
			t.Fatalf("want 3 lines of 2 cells in Markdown:\n%s", md)
		}
		block := newTabular([]*paperColumn{newPaperColumn(pair, 0), newPaperColumn(pair, 1)}, 1000)
		if tex := block.tex(block.rows); strings.Count(tex, `\\`) != 2 ||
			unescaped(tex, "&") != 2 || unescaped(tex, "%") != 0 {
			t.Fatalf("want 2 rows of 2 cells, and no comment, in LaTeX:\n%s", tex)
		}
		var written strings.Builder
		if err := CSV(pair, &written); err != nil {
			t.Fatal(err)
		}
		records, err := csv.NewReader(strings.NewReader(written.String())).ReadAll()
		if err != nil || len(records) != 2 || len(records[1]) != 2 {
			t.Fatalf("want 2 records of 2 fields in CSV, got %q and the error %v", records, err)
		}
	})
}
