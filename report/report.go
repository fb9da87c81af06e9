package report

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/finding"
	"github.com/mcpfine/mcpfine/internal/metric"
)

// Input is a run with all that has been concluded from it.
type Input struct {
	// Given is the run as it came. Whole is a copy with its ids, differences and verdict, which the report may relabel.
	Given, Whole *record.Run
	Findings     []finding.Finding
	Metrics      metric.Set
}

// Report is a run, laid out as tables.
type Report struct {
	Options
	// given is the run as it came, whole the same with ids and a verdict, and run the part of that which is shown.
	given, whole, run *record.Run
	findings          []finding.Finding
	metrics           metric.Set
	tables            []*table
	view              view
	// labels holds a short label for each long name, and shorten puts those into a text.
	labels  map[string]string
	shorten func(string) string
	// labelled has the writer's labels that were used.
	labelled map[string]bool
	// ownNames has the names that the writer gave to targets, which are shown as they are.
	ownNames map[string]bool
	// ownTop is true if Top is not the default.
	ownTop bool
	warned []string
}

func (r *Report) warn(message string) {
	if r.Warn != nil && !slices.Contains(r.warned, message) {
		r.warned = append(r.warned, message)
		r.Warn(message)
	}
}

// recorded is a target as the record has it, whatever the writer calls it.
func (r *Report) recorded(t *record.Target) *record.Target {
	return r.given.Targets[slices.Index(r.whole.Targets, t)]
}

// inRecordedOrder is for a sentence that picks some target, which must be the same one however the rows are sorted.
func (r *Report) inRecordedOrder(targets []*record.Target) []*record.Target {
	return slices.DeleteFunc(slices.Clone(r.whole.Targets), func(t *record.Target) bool { return !slices.Contains(targets, t) })
}

// New lays out a run. It fails only if a target, table or tool that was asked for is not
// there, and the report can be used even then.
func New(in Input, options Options) (*Report, error) {
	r := &Report{
		Options: options, given: in.Given, whole: in.Whole, findings: in.Findings, metrics: in.Metrics,
		labelled: map[string]bool{}, ownNames: map[string]bool{},
	}
	r.Top, r.ownTop = cmp.Or(r.Top, DefaultTop), r.Top > 0
	var unmatched, noColumn error
	r.run, unmatched = narrow(r.whole, options)
	unknownReference := CheckReference(r.whole.Targets, options.Reference)
	if len(r.Labels) > 0 {
		r.withLabels()
	}
	r.labels = labelsOf(r.whole.Targets)
	maps.DeleteFunc(r.labels, func(name, _ string) bool { return r.ownNames[name] })
	r.shorten = shortener(r.labels).Replace
	for _, section := range sections {
		t := section.make(r)
		if t == nil || len(t.rows) == 0 {
			continue
		}
		need, _, _ := strings.Cut(section.needs, " ")
		t.id, t.topic, t.caveats = section.id, topics[need], r.caveats(section.needs)
		t.prune()
		noColumn = cmp.Or(noColumn, r.finish(t))
		r.tables = append(r.tables, t.shown())
	}
	r.applyView()
	err := cmp.Or(r.CheckSort(r.models()), r.checkTables(), r.checkTools(), unmatched, unknownReference, noColumn, r.checkLabels())
	if err != nil {
		r.Tables = nil
	}
	return r, err
}

// finish gives a table its labels, and if it is the one piece that was asked for, its columns and its title.
func (r *Report) finish(t *table) (err error) {
	isThePiece := r.isThePiece(t.id)
	if slices.Contains(r.Tables, t.id) && t.topic == topics["tools"] {
		r.noteFilters(t)
	}
	if isThePiece && len(r.Columns) > 0 {
		err = t.keepColumns(r.Columns)
	}
	if len(r.labels)+len(r.Labels) > 0 && !t.wholeNames {
		t.relabel(r.rename)
	}
	if isThePiece && r.Title != nil {
		t.title, t.ownTitle = *r.Title, true
	}
	if t.chart != nil && len(r.Labels) > 0 {
		r.relabelClaim(t)
	}
	return err
}

func (r *Report) isThePiece(id string) bool {
	return id == r.Chart || slices.Equal(r.Tables, []string{id})
}

func (r *Report) checkTables() error {
	var ids, charts []string
	for _, t := range r.tables {
		ids = append(ids, t.id)
		if t.chart != nil {
			charts = append(charts, t.id)
		}
	}
	if r.Chart != "" && !slices.Contains(charts, r.Chart) {
		return fmt.Errorf("this run has no chart %q; it has %s", r.Chart, cmp.Or(strings.Join(charts, ", "), "none"))
	}
	for _, id := range r.Tables {
		if !slices.Contains(ids, id) {
			return fmt.Errorf("this run has no table %q; it has %s", id, strings.Join(ids, ", "))
		}
	}
	return nil
}

func (r *Report) checkTools() error {
	counted := r.having(hasTools)
	for _, name := range r.Tools {
		lists := func(t *record.Target) bool {
			return slices.ContainsFunc(t.Tools.Items, func(item record.Item) bool { return item.Name == name })
		}
		if len(counted) > 0 && !slices.ContainsFunc(counted, lists) {
			return fmt.Errorf("no tool is named %q; --table tools lists them", name)
		}
	}
	return nil
}

// WriteJSON writes the record as it came, with the targets that are shown.
func (r *Report) WriteJSON(w io.Writer) error {
	shown, _ := narrow(r.given, r.Options) // New has reported a pattern that matches nothing
	return shown.Write(w)
}

// chosen is the tables that were asked for, or else all; with brief, all but the detail.
func (r *Report) chosen(brief bool) []*table {
	return slices.DeleteFunc(slices.Clone(r.tables), func(t *table) bool {
		if len(r.Tables) > 0 {
			return !slices.Contains(r.Tables, t.id)
		}
		if brief && r.showsOneScreen() {
			return !slices.Contains(r.view.screen, t.id)
		}
		return brief && t.detail && !r.Detail || t.digest || t.onRequest
	})
}

// having lists the targets for which the test holds.
func (r *Report) having(test func(*record.Target) bool) []*record.Target {
	return slices.DeleteFunc(slices.Clone(r.run.Targets), func(t *record.Target) bool { return !test(t) })
}

// server is a target standing for all the launchers of its server.
type server struct {
	*record.Target
	label string
}

// servers lists the targets that have a section, and folds the launchers of one server into one row
// when the section is the same for all. digest says what the section holds, or "" if it is absent.
func (r *Report) servers(digest func(*record.Target) string) (servers []server) {
	digests := map[string]map[string]bool{}
	targets := r.having(func(t *record.Target) bool { return digest(t) != "" })
	for _, t := range targets {
		own := r.recorded(t).Server // two servers may have been given one label
		if digests[own] == nil {
			digests[own] = map[string]bool{}
		}
		digests[own][digest(t)] = true
	}
	folded := map[string]bool{}
	for _, t := range targets {
		if own := r.recorded(t).Server; own == "" || len(digests[own]) > 1 {
			servers = append(servers, server{t, t.Name})
		} else if !folded[own] {
			servers = append(servers, server{t, t.Server})
			folded[own] = true
		}
	}
	return servers
}

func (r *Report) unmeasured() *table {
	t := &table{title: "Not measured", columns: []column{label("target"), label("reason")}}
	for _, target := range r.run.Targets {
		switch {
		case target.Skipped == record.OnlyInstalled:
			t.add(text(target.Name), text(target.Skipped))
		case target.Skipped != "":
			t.add(text(target.Name), text("skipped: "+target.Skipped))
		case target.Error != nil:
			t.add(text(target.Name), text("failed at "+target.Error.Error()))
		}
	}
	return t
}

func (r *Report) warnings() *table {
	t := &table{title: "Warnings", columns: []column{label("target"), label("id"), label("warning")}, detail: true}
	for _, target := range r.run.Targets {
		for _, warning := range target.Warnings {
			t.add(text(target.Name), text(warning.ID), text(warning.Message))
		}
	}
	return t
}

func (r *Report) versions() *table {
	t := &table{title: "Versions", columns: []column{label("target"), label("protocol"), label("software")}, detail: true}
	for _, target := range r.having(func(t *record.Target) bool { return t.Protocol != nil }) {
		var software []string
		for _, name := range slices.Sorted(maps.Keys(target.Versions)) {
			software = append(software, name+" "+target.Versions[name])
		}
		p := target.Protocol
		if len(software) == 0 {
			software = []string{strings.TrimSpace(p.ServerName + " " + p.ServerVersion)}
		}
		protocol := p.Version + " over " + p.Transport
		if len(p.ClientCapabilities) > 0 {
			protocol += ", declaring " + strings.Join(p.ClientCapabilities, ", ")
		}
		t.add(text(target.Name), text(protocol), text(strings.Join(software, ", ")))
	}
	return t
}
