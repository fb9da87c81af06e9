package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/show"
)

var metricNames = map[string]string{
	record.MetricStartup: "start-up", record.MetricMemory: "memory", record.MetricTokens: "tokens", record.MetricModelTokens: "model tokens",
	record.MetricAllTokens: "tokens with instructions", record.MetricToolTokens: "tokens of one tool", record.MetricTools: "tools",
	record.MetricInstallSize: "install size", record.MetricPackages: "packages", record.MetricP99: "p99 latency", record.MetricErrorRate: "error rate",
}

// amount writes a value in the unit that ends its metric's name.
func amount(metric string, value float64) cell {
	switch {
	case strings.HasSuffix(metric, "_ms"):
		return ms(value)
	case strings.HasSuffix(metric, "_bytes"):
		return size(value)
	case strings.HasSuffix(metric, "_percent"):
		return number(show.Percent(value/100), value)
	}
	return count(int(value))
}

func signedPercent(percent float64) string {
	if percent == 0 {
		return "0%"
	}
	return show.Signed(show.Percent(percent / 100))
}

func changeText(c record.Change) string {
	text := fmt.Sprintf("%s went from %s to %s", metricNames[c.Metric], amount(c.Metric, c.Base).text, amount(c.Metric, c.Head).text)
	if c.Percent != nil && c.LimitPercent != nil {
		text += fmt.Sprintf(" (%s; the limit is %g%%)", signedPercent(*c.Percent), *c.LimitPercent)
	}
	return text
}

func budgetText(b record.BudgetCheck) string {
	limit := amount(b.Metric, b.Limit).text
	if b.Value == nil {
		return fmt.Sprintf("%s was not measured, so its budget of %s is unchecked", metricNames[b.Metric], limit)
	}
	text := fmt.Sprintf("%s is %s against a budget of %s", metricNames[b.Metric], amount(b.Metric, *b.Value).text, limit)
	if b.Verdict == record.NotMeasured {
		text += ", but it leaves out launches that failed or requests that were never sent"
	}
	if len(b.Tools) > 0 {
		text += " (" + show.Clip(strings.Join(b.Tools, ", "), 200) + ")"
	}
	return text
}

// verdict is the gate's answer, and the reasons for it.
func (r *Report) verdict() (headline string, reasons []string) {
	gate := r.run.Gate
	if gate == nil {
		return "", nil
	}
	unjudged := false
	for _, c := range gate.Comparisons {
		about := c.Name + ": "
		if len(gate.Comparisons) == 1 {
			about = ""
		}
		if c.Problem != "" {
			reasons = append(reasons, about+c.Problem+".")
		} else if c.Base == "" {
			reasons = append(reasons, c.Name+" is new, and has nothing to be compared with.")
		}
		for _, change := range c.Changes {
			if change.Verdict == record.Regression && !change.Advisory {
				reasons = append(reasons, about+changeText(change)+".")
			} else if change.Verdict == record.Inconclusive && !change.Advisory {
				unjudged = true
				reasons = append(reasons, fmt.Sprintf("%s%s was not judged, since %s cannot show any change; raise --runs.",
					about, metricNames[change.Metric], show.Plural(change.Rounds, "round")))
			}
		}
	}
	for _, b := range gate.Budgets {
		if b.Verdict != record.Pass {
			reasons = append(reasons, b.Target+": "+budgetText(b)+".")
		}
	}
	blocking := r.blockingChecks()
	switch {
	case r.run.Interrupted || gate.Verdict == record.NotMeasured || len(r.having(func(t *record.Target) bool { return t.Error != nil })) > 0:
		headline = "Not measured: the gate has no verdict"
	case len(blocking) > 0:
		headline = "Fail: a check failed"
	case gate.Verdict == record.Fail:
		headline = "Fail: a limit is exceeded"
	case unjudged:
		headline = "Pass on the exact figures; the rounds are too few to judge times"
	case len(gate.Comparisons) > 0:
		headline = "Pass: no regression found"
	case len(gate.Budgets) > 0:
		headline = "Pass: every budget is met"
	case len(r.having(isTimed)) == 0: // in a benchmark, checks that block nothing are no headline
		headline = "Pass: no check that counts has failed"
	}
	return headline, append(reasons, blocking...)
}

func (r *Report) comparisons() []record.Comparison {
	if r.run.Gate == nil {
		return nil
	}
	return r.run.Gate.Comparisons
}

func (r *Report) comparisonCell(c record.Comparison) cell {
	if len(r.comparisons()) == 1 {
		return blank
	}
	return text(c.Name)
}

func (r *Report) changes() *table {
	t := &table{title: "Head against base", columns: []column{
		label("metric"), label("target"), figure("base", "base"), figure("head", "head"), figure("change", "percent"),
		figure("95% interval", "interval_low_percent", "interval_high_percent"), label("verdict"),
	}}
	for _, c := range r.comparisons() {
		for _, change := range c.Changes {
			percent, interval, verdict := blank, blank, change.Verdict
			if change.Percent != nil {
				percent = number(signedPercent(*change.Percent), *change.Percent)
			}
			if bounds := change.IntervalPercent; len(bounds) == 2 {
				interval = number(signedPercent(bounds[0])+" to "+signedPercent(bounds[1]), bounds...)
			}
			if change.Advisory {
				verdict += " (advisory)"
				t.note("Times and memory from a saved run are unpaired, and may be from another machine. They decide nothing unless --gate-saved is given.")
			} else if change.DetectablePercent > 0 {
				t.note(fmt.Sprintf("Times and memory are compared within each of %d rounds, so a change need not be the ratio of the medians.", change.Rounds))
				if verdict == record.NoChange {
					verdict = "none found; " + signedPercent(change.DetectablePercent) + " would show"
				}
			}
			t.add(text(metricNames[change.Metric]), r.comparisonCell(c), amount(change.Metric, change.Base), amount(change.Metric, change.Head),
				percent, interval, text(verdict))
		}
	}
	if all := r.comparisons(); len(all) == 1 && all[0].Base != "" {
		t.title = all[0].Head + " against " + all[0].Base
	}
	return t
}

func (r *Report) toolChanges() *table {
	const most = 200 // keeps a pull-request comment within its size limit
	t := &table{title: "Tools that changed", columns: []column{label("tool"), label("target"), label("change"), figure("tokens", "tokens"), label("by key")}}
	signed := func(n int) string { return strings.Replace(show.Signed(show.Count(n)), "+0", "0", 1) }
	for _, c := range r.comparisons() {
		for _, tool := range c.Tools {
			if len(t.rows) == most {
				t.note(fmt.Sprintf("Only the first %d are shown; run.json has all.", most))
				break
			}
			keys := heaviestFirst(tool.ByKey)
			if tool.Tokens < 0 {
				slices.Reverse(keys)
			}
			for i, key := range keys {
				keys[i] = show.Clip(key, 30) + " " + signed(tool.ByKey[key])
			}
			t.add(text(show.Clip(tool.Name, 128)), r.comparisonCell(c), text(tool.Change), number(signed(tool.Tokens), float64(tool.Tokens)), text(strings.Join(keys, ", ")))
		}
	}
	return t
}

func (r *Report) budgets() *table {
	if r.run.Gate == nil {
		return nil
	}
	t := &table{title: "Budgets", columns: []column{label("target"), label("metric"), figure("measured", "value"), figure("budget", "limit"), label("verdict")}}
	for _, b := range r.run.Gate.Budgets {
		t.add(text(b.Target), text(metricNames[b.Metric]), of(b.Value, func(v *float64) cell { return amount(b.Metric, *v) }), amount(b.Metric, b.Limit), text(b.Verdict))
	}
	return t
}
