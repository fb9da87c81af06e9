package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/internal/warning"
	"github.com/mcpfine/mcpfine/report/comparison"
	"github.com/mcpfine/mcpfine/report/format"
	"github.com/mcpfine/mcpfine/report/method"
	"github.com/mcpfine/mcpfine/report/table"
)

// A comment is what a reviewer reads: the verdict, why, what changed and what to do. With these limits it has at most 40 lines.
const (
	mostReasons = 8
	mostRows    = 14
	mostSteps   = 4
	longestLine = 500
)

// comment is the Markdown of a comparison. The page has the rest.
func (r *Report) comment() string {
	headline := cmp.Or(r.Options.Title, &r.Shown.Verdict.Headline)
	text := "## " + format.MarkdownText(*headline) + "\n\n" + bullets(firstOf(r.reasons(), mostReasons))
	if changes := r.table("changes"); changes != nil {
		short := &table.Table{Columns: changes.Columns, Rows: mostTelling(changes, mostRows)}
		if left := len(changes.Rows) - len(short.Rows); left > 0 {
			short.Note(fmt.Sprintf("The page has %s more.", show.Plural(left, "row")))
		}
		text += format.Markdown(short) + "\n"
	}
	if steps := comparison.NextSteps(r.Run); len(steps) > 0 {
		text += "**What to do**\n\n" + bullets(firstOf(steps, mostSteps))
	}
	rest := "--out DIR writes a page with every table, the charts and the method."
	if r.Options.Dir != "" {
		rest = "Every table, the charts and the method are in report.html, among the run's files."
	}
	return text + "<sub>" + format.MarkdownText(rest) + "</sub>\n"
}

// reasons has the warnings that head alone has, after the verdict's own.
func (r *Report) reasons() []string {
	reasons := method.Opening(r.Run)
	for _, c := range r.Comparisons() {
		base, head := r.Shown.Target(c.BaseID), r.Shown.Target(c.HeadID)
		for _, w := range cmp.Or(head, &record.Target{}).Warnings {
			isOld := base != nil && slices.ContainsFunc(base.Warnings, func(old record.Warning) bool {
				return old.ID == w.ID && (w.ID != warning.Undeclared || old.Message == w.Message)
			})
			if !isOld && w.ID != warning.StdoutNoise && w.ID != warning.BusyMachine {
				reasons = append(reasons, "New warning on "+r.Shorten(head.Name)+": "+w.Message+".")
			}
		}
	}
	return reasons
}

func firstOf(sentences []string, most int) (first []string) {
	for _, sentence := range sentences {
		first = append(first, show.Clip(sentence, longestLine))
	}
	if len(first) > most {
		return append(first[:most-1], fmt.Sprintf("There are %d more.", len(first)-most+1))
	}
	return first
}

// mostTelling keeps the order of the rows, and leaves out first those in which nothing was found.
func mostTelling(changes *table.Table, most int) [][]table.Cell {
	rows := slices.Clone(changes.Rows)
	for _, isSpare := range []func(verdict string) bool{
		func(verdict string) bool {
			return verdict == record.NoChange || strings.HasPrefix(verdict, "none found")
		},
		func(verdict string) bool { return verdict != record.Regression },
		func(string) bool { return true },
	} {
		for i, row := range slices.Backward(slices.Clone(rows)) {
			if len(rows) > most && isSpare(row[len(row)-1].Text) {
				rows = slices.Delete(rows, i, i+1)
			}
		}
	}
	return rows
}
