// Package check has the sections on the checks, and on errors.
package check

import (
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/report/section"
	"github.com/mcpfine/mcpfine/report/table"
)

// Sections are those of the checks.
var Sections = []section.Section{
	{ID: "checks", Make: checkSummary, Topic: section.Check},
	{ID: "checks-compared", Make: checksCompared, Topic: section.Check},
	{ID: "failures", Make: checkFailures, Topic: section.Check},
	{ID: "eras-stdio", Make: erasOverStdio, Topic: section.Check, Rank: 24, Spare: 13},
	{ID: "eras-http", Make: erasOverHTTP, Topic: section.Check, Rank: 25, Spare: 12},
	{ID: "stdout", Make: stdout, Topic: section.Check, Spare: 16},
	{ID: "ladder", Make: ladder, Topic: section.Check},
	{ID: "sequences", Make: sequences, Topic: section.Check},
	{ID: "disclosure", Make: disclosure, Topic: section.Calls, AlsoUnder: section.Topics{section.Check}, Rank: 23},
	{ID: "failed-calls", Make: failedCalls, Topic: section.Calls, Answers: []string{record.ViewSuite}},
	{ID: "errors", Make: errorPayloads, Topic: section.Calls, AlsoUnder: section.Topics{section.Check}, Spare: 1},
	{ID: "errors-by-key", Make: errorsByKey, Topic: section.Calls, AlsoUnder: section.Topics{section.Check}},
	{ID: "all-checks", Make: allChecks, Topic: section.Check},
	{ID: "evidence", Make: evidence, Topic: section.Check},
}

// checked lists the targets that were checked and pass the test, each under its shortest clear name.
func checked(r *section.Run, test func(*record.Target) bool) []section.Server {
	return r.Servers(func(t *record.Target) string {
		if t.Behaviour == nil || !test(t) {
			return ""
		}
		return t.Name // launchers are not folded, since their checks may differ
	})
}

func anyTarget(*record.Target) bool { return true }

func hasFacts(t *record.Target) bool { return len(t.Behaviour.Facts) > 0 }

func isFailure(c record.Check) bool { return c.Outcome == record.Fail }

// sideBySide starts a table with a column for each server.
func sideBySide(title string, servers []section.Server, first ...table.Column) *table.Table {
	t := &table.Table{Title: title, Columns: first}
	for _, s := range servers {
		t.Columns = append(t.Columns, table.Label(s.Label))
	}
	return t
}

func checkSummary(r *section.Run) *table.Table {
	t := &table.Table{Title: "Checks passed, failed by level, and skipped", Columns: []table.Column{
		table.Label("target"),
		table.Figure("pass", "passed"),
		table.Figure("MUST", "failed_must"),
		table.Figure("SHOULD", "failed_should"),
		table.Figure("INFO", "failed_info"),
		table.Figure("skip", "skipped"),
		table.Label("connects"),
		table.Label("lists"),
		table.Label("calls"),
		table.Label("correct"),
	}}
	servers := checked(r, anyTarget)
	if len(servers) > 2*section.ManyServers && len(checked(r, hasFacts)) > 0 {
		servers = checked(r, hasFacts) // those that had only a few checks have tables of their own
	}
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
	}
	return t
}

// outcomeCell puts an outcome in the words given for a pass and a failure.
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

func levelText(c record.Check) string {
	if c.Old {
		return c.Level + ", old"
	}
	if c.Allowed {
		return c.Level + ", allowed"
	}
	return c.Level
}

func checkFailures(r *section.Run) *table.Table {
	servers := checked(r, anyTarget)
	t := &table.Table{Title: "Failed checks", Detail: len(servers) > section.ManyServers, Columns: []table.Column{
		table.Label("check"), table.Label("target"), table.Label("level"), table.Label("era"), table.Label("what happened"),
		table.Label("fix"),
	}}
	for _, level := range []string{record.Must, record.Should, record.Info} {
		for _, s := range servers {
			for _, c := range s.Checks {
				if isFailure(c) && c.Level == level {
					t.Add(table.Text(c.ID), section.ServerCell(servers, s), table.Text(levelText(c)), table.Text(failingEras(c)),
						table.Text(c.Detail), table.Text(c.Fix))
				}
			}
		}
	}
	if len(t.Rows) > 0 {
		t.Notes = []string{"--table evidence shows the rule, the request and the reply of each."}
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

// checkMatrix has a row for each check that passes the test in any target.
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
				row = append(row, table.NotMeasured)
			case isFailure(c):
				row = append(row, table.Text("fail "+c.Level))
			default:
				row = append(row, table.Text(c.Outcome))
			}
		}
		t.Add(row...)
	}
	return t
}

func checksCompared(r *section.Run) *table.Table {
	if servers := checked(r, hasFacts); len(servers) > 1 {
		return checkMatrix("Checks that some target fails", servers, isFailure)
	}
	return nil
}

func allChecks(r *section.Run) *table.Table {
	servers := checked(r, hasFacts)
	if len(servers) == 0 {
		servers = checked(r, anyTarget)
	}
	t := checkMatrix("Every check", servers, func(record.Check) bool { return true })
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
