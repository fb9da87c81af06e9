// Package report lays a run out as tables, and writes those in each format. It neither measures nor judges.
// Each measurement has a package of sections below, and sections.go lists them.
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
	"github.com/mcpfine/mcpfine/report/internal/shortname"
	"github.com/mcpfine/mcpfine/report/section"
	"github.com/mcpfine/mcpfine/report/table"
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
	*section.Run
	Options  Options
	findings []finding.Finding
	tables   []*table.Table
	// labelled has the writer's labels that were used.
	labelled map[string]bool
	warned   []string
}

func (r *Report) warn(message string) {
	if r.Options.Warn != nil && !slices.Contains(r.warned, message) {
		r.warned = append(r.warned, message)
		r.Options.Warn(message)
	}
}

// New lays out a run. It fails only if a target, table or tool that was asked for is not
// there, and the report can be used even then.
func New(in Input, options Options) (*Report, error) {
	r := &Report{Options: options, findings: in.Findings, labelled: map[string]bool{}}
	r.Run = &section.Run{
		Given: in.Given, Whole: in.Whole, Metrics: in.Metrics, OwnNames: map[string]bool{},
		Top: cmp.Or(options.Top, DefaultTop), OwnTop: options.Top > 0,
		OwnOrder: options.Sort != "" || len(options.Select) > 1,
		Tools:    options.Tools, Depth: options.Depth, Sort: options.Sort, Reverse: options.Reverse,
		Piece: options.piece(), Brief: !options.Detail && len(options.Tables) == 0,
	}
	var unmatched, noColumn error
	r.Shown, unmatched = narrow(r.Whole, options)
	unknownReference := CheckReference(r.Whole.Targets, options.Reference)
	if len(r.Options.Labels) > 0 {
		r.withLabels()
	}
	r.Labels = shortname.OfTargets(r.Whole.Targets)
	maps.DeleteFunc(r.Labels, func(name, _ string) bool { return r.OwnNames[name] })
	r.Shorten = shortname.Replacer(r.Labels).Replace
	for _, s := range sections {
		t, err := r.layOut(r.Run, s)
		if t != nil {
			r.tables, noColumn = append(r.tables, t), cmp.Or(noColumn, err)
		}
	}
	r.applyView()
	err := cmp.Or(options.CheckSort(r.Models()), r.checkTables(), r.checkTools(), unmatched, unknownReference, noColumn, r.checkLabels())
	if err != nil {
		r.Options.Tables = nil
	}
	return r, err
}

// layOut gives no table for a section that has nothing to show.
func (r *Report) layOut(run *section.Run, s section.Section) (*table.Table, error) {
	t := s.Make(run)
	if t == nil || len(t.Rows) == 0 {
		return nil, nil
	}
	t.ID, t.Topic, t.Caveats = s.ID, s.Topic.Heading, r.Caveats(s.Topic)
	t.Prune()
	err := r.finish(t)
	return t.Shown(), err
}

// finish gives a table its labels, and if it is the one piece that was asked for, its columns and its title.
func (r *Report) finish(t *table.Table) (err error) {
	isThePiece := t.ID == r.Piece
	if slices.Contains(r.Options.Tables, t.ID) && t.Topic == section.Tools.Heading {
		r.NoteFilters(t)
	}
	if isThePiece && len(r.Options.Columns) > 0 {
		err = t.KeepColumns(r.Options.Columns)
	}
	if len(r.Labels)+len(r.Options.Labels) > 0 && !t.WholeNames {
		t.Relabel(r.rename)
	}
	if isThePiece && r.Options.Title != nil {
		t.Title, t.OwnTitle = *r.Options.Title, true
	}
	if t.Chart != nil && len(r.Options.Labels) > 0 {
		r.relabelClaim(t)
	}
	return err
}

func (r *Report) checkTables() error {
	var ids, charts []string
	for _, t := range r.tables {
		ids = append(ids, t.ID)
		if t.Chart != nil {
			charts = append(charts, t.ID)
		}
	}
	if r.Options.Chart != "" && !slices.Contains(charts, r.Options.Chart) {
		return fmt.Errorf("this run has no chart %q; it has %s", r.Options.Chart, cmp.Or(strings.Join(charts, ", "), "none"))
	}
	for _, id := range r.Options.Tables {
		if !slices.Contains(ids, id) {
			return fmt.Errorf("this run has no table %q; it has %s", id, strings.Join(ids, ", "))
		}
	}
	return nil
}

func (r *Report) checkTools() error {
	counted := r.Having(section.HasTools)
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
	shown, _ := narrow(r.Given, r.Options) // New has reported a pattern that matches nothing
	return shown.Write(w)
}

// chosen is the tables that were asked for, or else all; with brief, all but the detail.
func (r *Report) chosen(brief bool) []*table.Table {
	return slices.DeleteFunc(slices.Clone(r.tables), func(t *table.Table) bool {
		if len(r.Options.Tables) > 0 {
			return !slices.Contains(r.Options.Tables, t.ID)
		}
		if brief && r.ShowsOneScreen() {
			return !r.answersView(t)
		}
		return brief && t.Detail && !r.Options.Detail || t.Digest || t.OnRequest
	})
}
