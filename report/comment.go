package report

import (
	"cmp"
	"fmt"
	"maps"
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

// A comment has at most 40 lines, of which the Action adds two. Headings and blank lines take 15, and the lists share the rest.
const (
	linesForLists = 23
	mostReasons   = 6
	mostSteps     = 4
	// The table keeps this many rows, however much else has changed.
	fewestFigures = 5
	longestLine   = 500
)

// comment is the Markdown of a comparison: the verdict, why, what changed and what to do. The page has the rest.
func (r *Report) comment() string {
	headline := cmp.Or(r.Options.Title, &r.Shown.Verdict.Headline)
	reasons, steps := firstOf(r.reasons(), mostReasons), firstOf(comparison.NextSteps(r.Run), mostSteps)
	diff, room := comparison.Diff(r.Run), linesForLists-len(reasons)-len(steps)
	var figures string
	if changes := r.table("changes"); changes != nil {
		short := &table.Table{Columns: changes.Columns, Rows: mostTelling(changes, max(fewestFigures, room-len(diff)))}
		if left := len(changes.Rows) - len(short.Rows); left > 0 {
			short.Note(fmt.Sprintf("The page has %s more.", show.Plural(left, "row")))
		}
		figures, room = format.Markdown(short)+"\n", room-len(short.Rows)
	}
	text := "## " + format.MarkdownText(*headline) + "\n\n" + bullets(reasons) + diffList(diff, room) + figures
	if len(steps) > 0 {
		text += "**What to do**\n\n" + bullets(steps)
	}
	rest := "--out DIR writes a page with every table, the charts and the method."
	if r.Options.Dir != "" {
		rest = "Every table, the charts and the method are in report.html, among the run's files."
	}
	return text + "<sub>" + format.MarkdownText(rest) + "</sub>\n"
}

func diffList(entries []comparison.Entry, room int) string {
	if len(entries) == 0 {
		return ""
	}
	if left := entries[min(len(entries), room-1):]; len(left) > 1 {
		labels := map[string]int{}
		for _, e := range left {
			labels[strings.ToLower(e.Label)]++
		}
		var counts []string
		for _, label := range slices.Sorted(maps.Keys(labels)) {
			counts = append(counts, fmt.Sprintf("%d %s", labels[label], label))
		}
		entries = append(entries[:room-1], comparison.Entry{Label: "Not shown", Text: strings.Join(counts, ", ")})
	}
	text := "**What changed in the server**\n\n"
	for _, e := range entries {
		if !strings.HasPrefix(e.Label, "Added") {
			e.Text = show.Clip(e.Text, longestLine)
		}
		text += "- **" + format.MarkdownText(e.Label) + ":** " + format.MarkdownText(e.Text) + "\n"
	}
	return text + "\n"
}

// reasons has the verdict's reasons, except those that the list of changes repeats, and then the warnings that head alone has.
func (r *Report) reasons() []string {
	reasons := method.Opening(r.Run)
	for _, c := range r.Comparisons() {
		summaries := c.BreakingSummaries()
		for _, summary := range []string{summaries.Possible, summaries.Accepted, summaries.Certain} {
			reasons = slices.DeleteFunc(reasons, func(reason string) bool {
				return summary != "" && strings.HasSuffix(reason,
					r.Shorten(summary+"."))
			})
		}
		base, head := r.Shown.Target(c.BaseID), r.Shown.Target(c.HeadID)
		for _, w := range cmp.Or(head, &record.Target{}).Warnings {
			isOld := base != nil && slices.ContainsFunc(base.Warnings, func(old record.Warning) bool {
				return old.ID == w.ID && (w.ID != warning.Undeclared || old.Message == w.Message)
			})
			isReported := slices.ContainsFunc(c.Refused, func(r record.Refusal) bool { return r.ID == w.ID })
			if !isOld && !isReported && w.ID != warning.StdoutNoise && w.ID != warning.BusyMachine {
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
