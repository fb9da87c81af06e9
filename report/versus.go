package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/report/chart"
)

// CheckReference refuses a reference that names none of the targets.
func CheckReference(targets []*record.Target, reference string) error {
	if reference == "" || slices.ContainsFunc(targets, func(t *record.Target) bool { return t.IsCalled(reference) }) {
		return nil
	}
	return fmt.Errorf("--reference %q is no target's name; the run has %s", reference, strings.Join(namesOf(targets), ", "))
}

func (r *Report) compared() []*record.Target {
	return r.having(func(t *record.Target) bool {
		return t.Versus != nil && t.Versus.Startup != nil && r.whole.Target(t.Versus.Reference) != nil
	})
}

func (r *Report) referenceOf(t *record.Target) *record.Target {
	return r.whole.Target(t.Versus.Reference)
}

// againstReference starts a table of differences. A merged run, or one with URLs, has several references, and a column for them.
func (r *Report) againstReference(what string, columns ...[]column) *table {
	compared := r.compared()
	reference := column{title: "reference"}
	t := &table{title: what + " against a reference, round by round"}
	isOther := func(other *record.Target) bool { return other.Versus.Reference != compared[0].Versus.Reference }
	if len(compared) > 0 && !slices.ContainsFunc(compared, isOther) {
		t.title = what + " against " + r.referenceOf(compared[0]).Name + ", round by round"
		reference = reference.inCSVAlone()
	}
	t.columns = slices.Concat([]column{label("target"), reference}, slices.Concat(columns...))
	return t
}

// repeatsLaunchers is true if every difference from the reference is also one from a direct launch.
func (r *Report) repeatsLaunchers() bool {
	return !slices.ContainsFunc(r.compared(), func(t *record.Target) bool {
		return t.VersusDirect == nil || t.VersusDirect.Reference != t.Versus.Reference
	})
}

func (r *Report) versus() *table {
	ratio := []column{figure("ratio", "ratio", "ratio_low", "ratio_high").ifThereIsRoom()}
	t := r.againstReference("Start-up", differenceColumns("difference", "", "ms"), ratio)
	t.detail = r.repeatsLaunchers()
	intervals := &chart.Intervals{Title: t.title, Unit: "ms"}
	for _, target := range r.compared() {
		d := inTime(target.Versus.Startup)
		t.add(slices.Concat([]cell{text(target.Name), text(r.referenceOf(target).Name)}, d.cells(),
			[]cell{ratioCell(target.Versus.Startup)})...)
		intervals.Rows = append(intervals.Rows, d.chartRow(target.Name, target))
		if d.hasInterval() && len(r.compared()) <= 2 && !t.detail {
			t.headlines = append(t.headlines, startSentence(target.Name, r.referenceOf(target).Name, d))
		}
	}
	t.chart, t.claim = intervals, cmp.Or(cmp.Or(t.headlines...), largestDifference(intervals))
	return t
}

func startSentence(name, reference string, d *difference) string {
	if d.holdsZero() {
		return fmt.Sprintf("There is %s in start-up between %s and %s (95%% interval %s).", noClearDifference, name, reference, d.span())
	}
	direction, nearer, further := "later", *d.low, *d.high
	if d.value < 0 {
		direction, nearer, further = "sooner", -*d.high, -*d.low
	}
	return fmt.Sprintf("%s starts %s %s than %s (95%% interval %s).",
		name, show.MS(math.Abs(d.value)), direction, reference, show.Span(show.MS(nearer), show.MS(further)))
}

func (r *Report) versusCost() *table {
	t := r.againstReference("CPU and memory", differenceColumns("CPU", "cpu_", "ms"), differenceColumns("memory", "memory_", "bytes"))
	t.detail = r.repeatsLaunchers() || len(r.compared()) > manyServers
	for _, target := range r.compared() {
		if v := target.Versus; v.CPU != nil || v.Memory != nil {
			t.add(slices.Concat([]cell{text(target.Name), text(r.referenceOf(target).Name)}, inTime(v.CPU).cells(),
				inSize(v.Memory).cells())...)
			noteSharedPages(t, []*record.Target{target, r.referenceOf(target)})
		}
	}
	return t
}
