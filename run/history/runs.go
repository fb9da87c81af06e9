package history

import (
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/secret"
	"github.com/mcpfine/mcpfine/run/gate"
)

// OfRuns builds a history from saved runs, ordered by date. It finds steps only in exact metrics, because the runs share no rounds.
func OfRuns(options bench.Options, paths []string) (*record.Run, error) {
	if len(paths) < 2 {
		return nil, errors.New("history needs two or more saved runs, --commits A..B, or --last N")
	}
	runs, pathOf := []*record.Run{}, map[*record.Run]string{}
	for _, path := range paths {
		run, err := record.Read(path)
		if err != nil {
			return nil, err
		}
		runs, pathOf[run] = append(runs, withoutVerdict(run)), secret.NewMasker().Text(path)
	}
	slices.SortStableFunc(runs, func(a, b *record.Run) int { return a.Date.Compare(b.Date) })
	isOneServer := !slices.ContainsFunc(runs, func(run *record.Run) bool { return len(run.Targets) > 1 })
	var points []*point
	targets := map[*point]*record.Target{}
	for i, run := range runs {
		for _, t := range run.Targets {
			p := &point{Point: record.Point{Ref: pathOf[run], Label: labelOf(run, runs), Index: i, Date: run.Date}}
			if !isOneServer {
				p.Series = t.Name
			}
			points, targets[p] = append(points, p), t
		}
	}
	merged, err := record.Merge(runs...)
	if err != nil {
		return nil, err
	}
	merged.View = record.ViewHistory
	merged.History = &record.History{Of: record.OfRuns, Length: len(runs), Steps: []record.HistoryStep{}}
	latest := map[string]*point{}
	for _, p := range points {
		t := targets[p]
		if t.Skipped != "" {
			p.Skipped = t.Skipped
		} else {
			p.Target = t.ID
			if earlier := latest[p.Series]; earlier != nil {
				c := gate.ComparePairs([][2]*record.Target{{targets[earlier], t}}, gate.Options{Limits: limits(options)}).Comparisons[0]
				merged.History.Steps = append(merged.History.Steps, exactSteps(span{earlier, p}, c, targets[earlier], t)...)
			}
			latest[p.Series] = p
		}
		merged.History.Points = append(merged.History.Points, p.Point)
	}
	gate.Decide(merged)
	return merged, nil
}

// withoutVerdict removes a run's gate, budgets, checks and warnings, leaving its measurements. For a comparison, it keeps only head.
func withoutVerdict(run *record.Run) *record.Run {
	run.Gate, run.Shard, run.Commits, run.History, run.Interrupted, run.Config = nil, nil, nil, nil, false, ""
	run.Targets = slices.DeleteFunc(run.Targets, func(t *record.Target) bool { return t.Side == record.Base })
	for _, t := range run.Targets {
		t.Name, t.Side = strings.TrimPrefix(t.Name, record.Head+": "), ""
		t.Budgets, t.FailOnRefusal, t.Checks, t.WrongAnswers, t.Warnings = nil, false, nil, nil, nil
		if flaw := flawOf(t); flaw != "" {
			t.Skipped, t.Error = "the server "+flaw, nil
		}
	}
	return run
}

// labelOf returns the date of a run. It adds the time if another run has the same date.
func labelOf(run *record.Run, all []*record.Run) string {
	day := run.Date.Format(time.DateOnly)
	if slices.ContainsFunc(all, func(other *record.Run) bool { return other != run && other.Date.Format(time.DateOnly) == day }) {
		return run.Date.Format(time.DateTime)
	}
	return day
}
