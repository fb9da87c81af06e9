package report

import (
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

// A comment has at most 40 lines. The Action adds two, headings and blank lines take 15, and the lists share the rest.
const (
	linesForLists = 23
	mostReasons   = 6
	mostSteps     = 4
	// The table keeps at least this many rows, however long the other lists are.
	fewestFigures = 5
	longestLine   = 500
)

// comment returns the pull request comment for a comparison, in Markdown: the verdict, its reasons, what changed and what to do.
// The HTML report has the rest.
func (r *Report) comment() string {
	headline := r.Shown.Verdict.Headline
	if r.Options.Title != nil {
		headline = *r.Options.Title
	}
	reasons, steps := firstOf(r.reasons(), mostReasons), firstOf(comparison.NextSteps(r.Run), mostSteps)
	diff, room := comparison.Diff(r.Run), linesForLists-len(reasons)-len(steps)
	var figures string
	if changes := r.table("changes"); changes != nil {
		short := &table.Table{Columns: changes.Columns, Rows: mostTelling(changes, max(fewestFigures, room-len(diff)))}
		if left := len(changes.Rows) - len(short.Rows); left > 0 {
			short.Note(fmt.Sprintf("The HTML report has %s.", show.Plural(left, "more row")))
		}
		figures, room = format.Markdown(short)+"\n", room-len(short.Rows)
	}
	text := "## " + format.MarkdownText(headline) + "\n\n" + bullets(reasons) + diffList(diff, room) + figures
	if len(steps) > 0 {
		text += "**What to do**\n\n" + bullets(steps)
	}
	rest := "Add --out DIR to write an HTML report with all tables, the charts and the method."
	if r.Options.Dir != "" {
		rest = "See report.html in the run's output for all tables, the charts and the method."
	}
	return text + "<sub>" + format.MarkdownText(rest) + "</sub>\n"
}

// diffList formats the changes to the server as a list of at most room lines. The last line counts the entries that do not fit.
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

// reasons returns the verdict's reasons, followed by the warnings that are new in head. It drops the reasons that end with a summary
// of breaking changes, because the list of changes repeats those.
func (r *Report) reasons() []string {
	reasons := method.Opening(r.Run)
	for _, c := range r.Comparisons() {
		summaries := c.BreakingSummaries()
		for _, summary := range []string{summaries.Possible, summaries.Accepted, summaries.Certain} {
			reasons = slices.DeleteFunc(reasons, func(reason string) bool {
				return summary != "" && strings.HasSuffix(reason, r.Shorten(summary+"."))
			})
		}
		base, head := r.Shown.Target(c.BaseID), r.Shown.Target(c.HeadID)
		if head == nil {
			continue
		}
		for _, w := range head.Warnings {
			isOld := base != nil && slices.ContainsFunc(base.Warnings, func(old record.Warning) bool {
				return old.ID == w.ID && (w.ID != warning.Undeclared || !hasNewUndeclared(base, head))
			})
			isReported := slices.ContainsFunc(c.Refused, func(r record.Refusal) bool { return r.ID == w.ID })
			if !isOld && !isReported && w.ID != warning.StdoutNoise && w.ID != warning.BusyMachine {
				reasons = append(reasons, "New warning on "+r.Shorten(head.Name)+": "+w.Message+".")
			}
		}
	}
	return reasons
}

// firstOf returns at most the given number of sentences. If there are more, the last one counts those that are left out.
func firstOf(sentences []string, most int) (first []string) {
	for _, sentence := range sentences {
		first = append(first, show.Clip(sentence, longestLine))
	}
	if len(first) > most {
		return append(first[:most-1], fmt.Sprintf("%d more are not shown.", len(first)-most+1))
	}
	return first
}

// mostTelling returns at most the given number of rows, in their original order. It drops unchanged metrics first, and
// regressions last.
func mostTelling(changes *table.Table, most int) [][]table.Cell {
	rows := slices.Clone(changes.Rows)
	for _, isSpare := range []func(verdict string) bool{
		func(verdict string) bool { return verdict == record.NoChange },
		func(verdict string) bool { return verdict != record.Regression },
		func(string) bool { return true },
	} {
		for i, row := range slices.Backward(slices.Clone(rows)) {
			if len(rows) > most && isSpare(row[len(row)-1].Plain) {
				rows = slices.Delete(rows, i, i+1)
			}
		}
	}
	return rows
}

// hasNewUndeclared reports whether head loads an undeclared package that base does not.
func hasNewUndeclared(base, head *record.Target) bool {
	if base.Footprint == nil || head.Footprint == nil {
		return false
	}
	isNew := func(name string) bool { return !slices.Contains(base.Footprint.Undeclared, name) }
	return slices.ContainsFunc(head.Footprint.Undeclared, isNew) || len(head.Footprint.Lacking) > len(base.Footprint.Lacking)
}
