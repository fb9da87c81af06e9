package report

import (
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
)

// checked lists the targets that were checked and pass the test, each under its shortest clear name.
func (r *Report) checked(test func(*record.Target) bool) []server {
	return r.servers(func(t *record.Target) string {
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
func sideBySide(title string, servers []server, first ...column) *table {
	t := &table{title: title, columns: first}
	for _, s := range servers {
		t.columns = append(t.columns, label(s.label))
	}
	return t
}

func (r *Report) checkSummary() *table {
	t := &table{title: "Checks passed, failed by level, and skipped", columns: []column{
		label("target"),
		figure("pass", "passed"),
		figure("MUST", "failed_must"),
		figure("SHOULD", "failed_should"),
		figure("INFO", "failed_info"),
		figure("skip", "skipped"),
		label("connects"),
		label("lists"),
		label("calls"),
		label("correct"),
	}}
	servers := r.checked(anyTarget)
	if len(servers) > 2*manyServers && len(r.checked(hasFacts)) > 0 {
		servers = r.checked(hasFacts) // those that had only a few checks have tables of their own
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
		row := []cell{text(s.label)}
		for _, key := range []string{record.Pass, record.Must, record.Should, record.Info, record.Skip} {
			row = append(row, count(tally[key]))
		}
		for _, step := range []string{"connects", "lists", "calls", "correct"} {
			row = append(row, outcomeCell(s.Behaviour.Works[step], "yes", "no"))
		}
		t.add(row...)
	}
	return t
}

// outcomeCell puts an outcome in the words given for a pass and a failure.
func outcomeCell(outcome, passed, failed string) cell {
	switch outcome {
	case record.Pass:
		return text(passed)
	case record.Fail:
		return text(failed)
	case record.Skip:
		return notMeasured
	default:
		return blank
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
	if c.Allowed {
		return c.Level + ", allowed"
	}
	return c.Level
}

func (r *Report) checkFailures() *table {
	servers := r.checked(anyTarget)
	t := &table{title: "Failed checks", detail: len(servers) > manyServers, columns: []column{
		label("check"), label("target"), label("level"), label("era"), label("what happened"), label("fix"),
	}}
	for _, level := range []string{record.Must, record.Should, record.Info} {
		for _, s := range servers {
			for _, c := range s.Checks {
				if isFailure(c) && c.Level == level {
					t.add(text(c.ID), serverCell(servers, s), text(levelText(c)), text(failingEras(c)), text(c.Detail), text(c.Fix))
				}
			}
		}
	}
	if len(t.rows) > 0 {
		t.notes = []string{"--table evidence shows the rule, the request and the reply of each."}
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
func (r *Report) checkMatrix(title string, servers []server, include func(record.Check) bool) *table {
	t := sideBySide(title, servers, label("check"))
	var ids []string
	for _, s := range servers {
		for _, c := range s.Checks {
			if include(c) && !slices.Contains(ids, c.ID) {
				ids = append(ids, c.ID)
			}
		}
	}
	for _, id := range ids {
		row := []cell{text(id)}
		for _, s := range servers {
			c, found := findCheck(s.Checks, id)
			switch {
			case !found:
				row = append(row, notMeasured)
			case isFailure(c):
				row = append(row, text("fail "+c.Level))
			default:
				row = append(row, text(c.Outcome))
			}
		}
		t.add(row...)
	}
	return t
}

func (r *Report) checksCompared() *table {
	if servers := r.checked(hasFacts); len(servers) > 1 {
		return r.checkMatrix("Checks that some target fails", servers, isFailure)
	}
	return nil
}

func (r *Report) allChecks() *table {
	servers := r.checked(hasFacts)
	if len(servers) == 0 {
		servers = r.checked(anyTarget)
	}
	t := r.checkMatrix("Every check", servers, func(record.Check) bool { return true })
	t.detail = true
	return t
}

func (r *Report) evidence() *table {
	servers := r.checked(anyTarget)
	t := &table{title: "Evidence for the failed checks", detail: true, columns: []column{
		label("check"),
		label("target"),
		label("part"),
		label("text"),
	}}
	for _, s := range servers {
		for _, c := range s.Checks {
			if !isFailure(c) {
				continue
			}
			for _, part := range []struct{ name, text string }{{"rule", c.Rule}, {"request", c.Request}, {"reply", c.Reply}} {
				if part.text != "" {
					t.add(text(c.ID), serverCell(servers, s), text(part.name), text(part.text))
				}
			}
		}
	}
	return t
}
