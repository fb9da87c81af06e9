// Package report turns a run into tables, and writes them in each output format. It does not measure anything or decide verdicts.
// Each measurement's sections are in a subpackage, and sections.go lists them.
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

// Input is a run together with the gate's findings about it.
type Input struct {
	// Given is the original record. Whole is a copy with ids, differences and a verdict, which the report may relabel.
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
	// labelled records which of the user's labels matched something.
	labelled map[string]bool
	warned   []string
}

func (r *Report) warn(message string) {
	if r.Options.Warn != nil && !slices.Contains(r.warned, message) {
		r.warned = append(r.warned, message)
		r.Options.Warn(message)
	}
}

// New lays out a run. It only returns an error if the options name a target, table or tool that the run lacks.
// The report is usable even then.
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
			r.tables = append(r.tables, t)
		}
		if noColumn == nil {
			noColumn = err
		}
	}
	r.applyView()
	err := cmp.Or(options.CheckSort(r.Models()), r.checkTables(), r.checkTools(), unmatched, unknownReference, noColumn, r.checkLabels())
	if err != nil {
		r.Options.Tables = nil
	}
	return r, err
}

// layOut makes a section's table. It returns nil if the section has nothing to show.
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

// finish applies labels to a table. If it is the single table or chart that was asked for, it also applies --columns and --title.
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
		return fmt.Errorf("this run has no chart %q; available charts: %s", r.Options.Chart, cmp.Or(strings.Join(charts, ", "), "none"))
	}
	for _, id := range r.Options.Tables {
		if !slices.Contains(ids, id) {
			return fmt.Errorf("this run has no table %q; available tables: %s", id, strings.Join(ids, ", "))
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
			return fmt.Errorf("no tool is named %q; use --table tools to list the tools", name)
		}
	}
	return nil
}

// WriteJSON writes the original record, with only the selected targets.
func (r *Report) WriteJSON(w io.Writer) error {
	shown, _ := narrow(r.Given, r.Options) // New has reported a pattern that matches nothing
	return shown.Write(w)
}

// chosen returns the tables to show: those that the user asked for, or else all. With brief, it omits the detail tables.
func (r *Report) chosen(brief bool) (tables []*table.Table) {
	for _, t := range r.tables {
		if r.shows(t, brief) {
			tables = append(tables, t)
		}
	}
	return tables
}

func (r *Report) shows(t *table.Table, brief bool) bool {
	switch {
	case len(r.Options.Tables) > 0:
		return slices.Contains(r.Options.Tables, t.ID)
	case brief && r.ShowsOneScreen():
		return r.answersView(t)
	case t.Digest || t.OnRequest:
		return false
	}
	return !brief || !t.Detail || r.Options.Detail
}
