// Package check builds the report sections for protocol checks and error messages.
package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/report/section"
	"github.com/mcpfine/mcpfine/report/table"
)

// Sections lists the report sections for the checks.
var Sections = []section.Section{
	{ID: "checks", Make: checkSummary, Topic: section.Check},
	{ID: "checks-compared", Make: checksCompared, Topic: section.Check},
	{ID: "failures", Make: checkFailures, Topic: section.Check},
	{ID: "eras-stdio", Make: erasOverStdio, Topic: section.Check, Rank: 24, Spare: 13},
	{ID: "eras-http", Make: erasOverHTTP, Topic: section.Check, Rank: 25, Spare: 12},
	{ID: "stdout", Make: stdout, Topic: section.Check, Spare: 16},
	{ID: "ladder", Make: bearerTokens, Topic: section.Check},
	{ID: "sequences", Make: sequences, Topic: section.Check},
	{ID: "disclosure", Make: disclosure, Topic: section.Calls, AlsoUnder: section.Topics{section.Check}, Rank: 23},
	{ID: "failed-calls", Make: failedCalls, Topic: section.Calls, Answers: []string{record.ViewSuite}},
	{ID: "errors", Make: errorPayloads, Topic: section.Calls, AlsoUnder: section.Topics{section.Check}, Spare: 1},
	{ID: "errors-by-key", Make: errorsByKey, Topic: section.Calls, AlsoUnder: section.Topics{section.Check}},
	{ID: "all-checks", Make: allChecks, Topic: section.Check},
	{ID: "evidence", Make: evidence, Topic: section.Check},
}

// checked returns the checked targets that satisfy test, each labeled with its shortest unambiguous name.
func checked(r *section.Run, test func(*record.Target) bool) []section.Server {
	return r.Servers(func(t *record.Target) string {
		if t.Behaviour == nil || !test(t) {
			return ""
		}
		return t.Name // keep launchers separate, since their results may differ
	})
}

// notTested is the cell for a check or step that did not run.
var notTested = reworded("not tested", table.NotMeasured.Text)

func anyTarget(*record.Target) bool { return true }

func hasFacts(t *record.Target) bool { return len(t.Behaviour.Facts) > 0 }

func isFailure(c record.Check) bool { return c.Outcome == record.Fail }

// sideBySide returns an empty table with a column for each server.
func sideBySide(title string, servers []section.Server, first ...table.Column) *table.Table {
	t := &table.Table{Title: title, Columns: first}
	for _, s := range servers {
		t.Columns = append(t.Columns, table.Label(s.Label))
	}
	return t
}

// hiddenIfAllPass keeps a step's column out of the display, but not out of CSV, if every server passed that step.
func hiddenIfAllPass(column table.Column, step string, servers []section.Server) table.Column {
	if slices.ContainsFunc(servers, func(s section.Server) bool { return s.Behaviour.Works[step] != record.Pass }) {
		return column
	}
	return column.OnlyInCSV()
}

func checkSummary(r *section.Run) *table.Table {
	servers := checked(r, anyTarget)
	if len(servers) > 2*section.ManyServers && len(checked(r, hasFacts)) > 0 {
		servers = checked(r, hasFacts) // targets that ran only a few checks appear in other tables
	}
	t := &table.Table{Title: "Check results", Columns: []table.Column{
		table.Label("target"),
		table.Figure("passed", "passed"),
		table.Figure("failed MUST", "failed_must"),
		table.Figure("failed SHOULD", "failed_should"),
		table.Figure("failed INFO", "failed_info"),
		table.Figure("not tested", "skipped"),
		hiddenIfAllPass(table.Label("connects"), "connects", servers),
		hiddenIfAllPass(table.Label("lists").Titled("lists tools"), "lists", servers),
		table.Label("calls").Titled("calls succeed"),
		table.Label("correct").Titled("answers correct"),
	}}
	for _, s := range servers {
		tally := map[string]int{}
		for _, c := range s.Checks {
			if isFailure(c) {
				tally[c.Level]++
			} else {
				tally[c.Outcome]++
			}
		}
		row := []table.Cell{table.Text(s.Label)}
		for _, key := range []string{record.Pass, record.Must, record.Should, record.Info, record.Skip} {
			row = append(row, table.Count(tally[key]))
		}
		for _, step := range []string{"connects", "lists", "calls", "correct"} {
			row = append(row, outcomeCell(s.Behaviour.Works[step], "yes", "no"))
		}
		t.Add(row...)
		if tally[record.Skip] > 0 {
			t.Note("Checks are not tested if they need another transport or protocol version, a token, or a --call. " +
				"Use --table all-checks to list them.")
		}
		// In a benchmark or a comparison, the checks are not the main result. With one server, the verdict's headline has the counts.
		if s.Startup == nil && len(r.Comparisons()) == 0 && len(servers) > 1 && len(servers) <= section.ManyServers {
			t.Headlines = append(t.Headlines, checkHeadline(s.Label, tally))
		}
	}
	return t
}

// checkHeadline summarizes a server's results. tally counts failures by level, and the other checks by outcome.
func checkHeadline(server string, tally map[string]int) string {
	var failures []string
	ran := tally[record.Pass]
	for _, level := range []string{record.Must, record.Should, record.Info} {
		if tally[level] > 0 {
			ran += tally[level]
			failures = append(failures, fmt.Sprintf("%d %s", tally[level], level))
		}
	}
	switch {
	case ran == 0:
		return "None of the checks could be tested on " + server + "."
	case failures != nil:
		return fmt.Sprintf("%s passed %d of %s and failed %d (%s).", server, tally[record.Pass], show.Plural(ran, "check"),
			ran-tally[record.Pass], strings.Join(failures, ", "))
	case ran == 1:
		return server + " passed the only check that ran."
	}
	return fmt.Sprintf("%s passed all %d checks that ran.", server, ran)
}

// outcomeCell shows an outcome with the given words for a pass and a failure. A step that did not run is "not measured", so that
// a column of such steps is pruned.
func outcomeCell(outcome, passed, failed string) table.Cell {
	switch outcome {
	case record.Pass:
		return table.Text(passed)
	case record.Fail:
		return table.Text(failed)
	case record.Skip:
		return table.NotMeasured
	default:
		return table.Blank
	}
}

func failingEras(c record.Check) string {
	var eras []string
	for _, era := range []string{"legacy", "modern"} {
		if c.Eras[era] == record.Fail {
			eras = append(eras, era)
		}
	}
	return strings.Join(eras, ", ")
}

// levelCell shows a failed check's level, and why the failure does not block, if it is old or allowed.
func levelCell(c record.Check) table.Cell {
	if c.Old {
		return reworded(c.Level+", also in base", c.Level+", old")
	}
	if c.Allowed {
		return table.Text(c.Level + ", allowed")
	}
	return table.Text(c.Level)
}

func checkFailures(r *section.Run) *table.Table {
	servers := checked(r, anyTarget)
	t := &table.Table{Title: "Failed checks", Detail: len(servers) > section.ManyServers, Columns: []table.Column{
		table.Label("check"), table.Label("target"), table.Label("level"), table.Label("era").Titled("protocol"),
		table.Label("what happened"), table.Label("fix").UnderItsRow(),
	}}
	for _, level := range []string{record.Must, record.Should, record.Info} {
		for _, s := range servers {
			for _, c := range s.Checks {
				if isFailure(c) && c.Level == level {
					t.Add(table.Text(c.ID), section.ServerCell(servers, s), levelCell(c), table.Text(failingEras(c)),
						table.Text(c.Detail), table.Text(c.Fix))
				}
			}
		}
	}
	if len(t.Rows) > 0 {
		t.Notes = []string{"Legacy means protocol version 2025-11-25 and earlier, and modern means 2026-07-28. " +
			"Use --table evidence to see the rule, the request and the reply for each failed check."}
	}
	return t
}

func findCheck(checks []record.Check, id string) (record.Check, bool) {
	for _, c := range checks {
		if c.ID == id {
			return c, true
		}
	}
	return record.Check{}, false
}

// checkMatrix builds a table with a row for each check that satisfies include in at least one target.
func checkMatrix(title string, servers []section.Server, include func(record.Check) bool) *table.Table {
	t := sideBySide(title, servers, table.Label("check"))
	var ids []string
	for _, s := range servers {
		for _, c := range s.Checks {
			if include(c) && !slices.Contains(ids, c.ID) {
				ids = append(ids, c.ID)
			}
		}
	}
	for _, id := range ids {
		row := []table.Cell{table.Text(id)}
		for _, s := range servers {
			c, found := findCheck(s.Checks, id)
			switch {
			case !found:
				row = append(row, notTested)
			case isFailure(c):
				row = append(row, reworded("failed "+c.Level, "fail "+c.Level))
			case c.Outcome == record.Pass:
				row = append(row, reworded("passed", c.Outcome))
			default:
				row = append(row, reworded(notTested.Text, c.Outcome))
			}
		}
		t.Add(row...)
	}
	return t
}

func checksCompared(r *section.Run) *table.Table {
	if servers := checked(r, hasFacts); len(servers) > 1 {
		return checkMatrix("Checks that at least one target failed", servers, isFailure)
	}
	return nil
}

func allChecks(r *section.Run) *table.Table {
	servers := checked(r, hasFacts)
	if len(servers) == 0 {
		servers = checked(r, anyTarget)
	}
	t := checkMatrix("All checks", servers, func(record.Check) bool { return true })
	t.Detail = true
	return t
}

func evidence(r *section.Run) *table.Table {
	servers := checked(r, anyTarget)
	t := &table.Table{Title: "Evidence for the failed checks", Detail: true, Columns: []table.Column{
		table.Label("check"),
		table.Label("target"),
		table.Label("part"),
		table.Label("text"),
	}}
	for _, s := range servers {
		for _, c := range s.Checks {
			if !isFailure(c) {
				continue
			}
			for _, part := range []struct{ name, text string }{{"rule", c.Rule}, {"request", c.Request}, {"reply", c.Reply}} {
				if part.text != "" {
					t.Add(table.Text(c.ID), section.ServerCell(servers, s), table.Text(part.name), table.Text(part.text))
				}
			}
		}
	}
	return t
}
