package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/report/chart"
)

func (r *Report) remedies() *table {
	explained := r.having(isExplained)
	intervals := &chart.Intervals{Title: "What each remedy saved", Unit: "ms"}
	t := &table{title: "Remedies, tried on a copy", detail: len(explained) > manyServers, columns: []column{
		label("remedy"),
		label("id").inCSVAlone(),
		label("target").asHeadings(),
		figure("saves", "saves_ms"),
		figure("95% interval", "low_ms", "high_ms"),
		figure("share", "percent"),
		label("outcome"),
	}}
	for _, target := range explained {
		for _, remedy := range target.Why.Remedies {
			saved, cells := saving(remedy), []cell{blank, blank, blank}
			if saved != nil {
				cells = append(saved.cells(), blank)
				name := strings.TrimPrefix(targetCell(explained, target).text+": "+remedy.Title, ": ")
				intervals.Rows = append(intervals.Rows, saved.chartRow(name, target))
				t.chart = intervals
				t.note(roundsNote(target, remedy))
			}
			if saved.hasInterval() && target.Why.Trials > 1 {
				t.note("The intervals allow for the number of remedies that were timed.")
			}
			if remedy.Outcome == record.RemedySaves && saved != nil {
				cells[0].text, cells[2] = show.MS(saved.value), shareOf(saved.value, remedy.Before.MedianMS)
				t.snippets = append(t.snippets, howTo(remedy, targetCell(explained, target).text))
			}
			if remedy.Ceiling && saved != nil {
				t.note("The figure for lazy imports is a ceiling: they were left out, " +
					"and a real change moves their time to the first call.")
			}
			t.add(text(remedy.Title), text(remedy.ID), targetCell(explained, target), cells[0], cells[1], cells[2], outcome(remedy))
		}
		if best := bestRemedy(target); best != "" && len(explained) <= manyServers {
			t.headlines = append(t.headlines, strings.TrimPrefix(targetCell(explained, target).text+": "+best, ": "))
		}
	}
	t.claim = cmp.Or(t.headlines...)
	if !slices.ContainsFunc(explained, func(t *record.Target) bool { return bestProven(t) != nil }) {
		t.claim = "No remedy was proven."
	}
	return t
}

func saving(r record.Remedy) *difference {
	if r.SavesMS == nil || r.Before == nil {
		return nil
	}
	return &difference{*r.SavesMS, r.LowMS, r.HighMS, show.MS}
}

func roundsNote(target *record.Target, r record.Remedy) string {
	against := "the server as it is"
	if byKind(target.Why)[record.PartLauncher] > 0 {
		against = "the launcher"
		if r.ID != "direct" {
			against = "the direct launch"
		}
	}
	return fmt.Sprintf("Against %s, which took %s in the same %s.", against, show.MS(r.Before.MedianMS),
		show.Plural(len(r.Before.SamplesMS), "round"))
}

func outcome(r record.Remedy) cell {
	if r.Reason == "" {
		return text(r.Outcome)
	}
	return text(r.Outcome + ": " + show.Clip(r.Reason, 200))
}

func howTo(r record.Remedy, target string) snippet {
	lines := strings.Split(r.How, "\n")
	return snippet{lead: fmt.Sprintf("[%s] %s", strings.TrimPrefix(target+": "+r.Title, ": "), lines[0]), lines: lines[1:]}
}

// bestProven is the largest saving that is no ceiling, or nil. The remedies come with the best first.
func bestProven(target *record.Target) *record.Remedy {
	for _, r := range target.Why.Remedies {
		if r.Outcome == record.RemedySaves && !r.Ceiling && saving(r).hasInterval() {
			return &r
		}
	}
	return nil
}

func bestRemedy(target *record.Target) string {
	r := bestProven(target)
	if r == nil {
		return ""
	}
	return fmt.Sprintf("The best proven remedy, %q, saves %s (%s), which is %s.", r.Title, show.MS(*r.SavesMS), saving(*r).span(),
		show.Percent(*r.SavesMS/r.Before.MedianMS))
}
