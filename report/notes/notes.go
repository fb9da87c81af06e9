// Package notes has the sections that apply to any run: failures, warnings, versions and raw samples.
package notes

import (
	"maps"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/report/section"
	"github.com/mcpfine/mcpfine/report/table"
)

// names lists the full name behind each short label.
func names(r *section.Run) *table.Table {
	t := &table.Table{
		Title: "Short labels", Columns: []table.Column{table.Label("label"), table.Label("target")}, Detail: true, WholeNames: true,
	}
	for _, target := range r.Shown.Targets {
		if short := r.Labels[target.Name]; short != "" {
			t.Add(table.Text(short), table.Text(target.Name))
		}
	}
	return t
}

// launches lists the command that really started each target.
func launches(r *section.Run) *table.Table {
	t := &table.Table{
		Title: "How each target was started", Detail: true,
		Columns: []table.Column{table.Label("target"), table.Label("command").UnderItsRow()},
	}
	for _, target := range r.Having(func(t *record.Target) bool { return t.Command != "" && t.Protocol != nil }) {
		t.Add(table.Text(target.Name), table.Cell{Text: target.Command, Verbatim: true})
	}
	return t
}

func unmeasured(r *section.Run) *table.Table {
	t := &table.Table{Title: "Not measured", Columns: []table.Column{table.Label("target"), table.Label("reason")}}
	for _, target := range r.Shown.Targets {
		switch {
		case target.Skipped == record.OnlyInstalled:
			t.Add(table.Text(target.Name), table.Cell{Text: "only installed, because of --install-only", Plain: target.Skipped})
		case target.Skipped != "":
			t.Add(table.Text(target.Name), table.Text("skipped: "+target.Skipped))
		case target.Error != nil:
			t.Add(table.Text(target.Name), table.Text("failed at "+target.Error.Error()))
		}
	}
	return t
}

func warnings(r *section.Run) *table.Table {
	t := &table.Table{
		Title: "Warnings", Columns: []table.Column{table.Label("target"), table.Label("id"), table.Label("warning")}, Detail: true,
	}
	for _, target := range r.Shown.Targets {
		for _, warning := range target.Warnings {
			t.Add(table.Text(target.Name), table.Text(warning.ID), table.Text(warning.Message))
		}
	}
	return t
}

func versions(r *section.Run) *table.Table {
	t := &table.Table{
		Title: "Versions", Columns: []table.Column{table.Label("target"), table.Label("protocol"), table.Label("software")}, Detail: true,
	}
	for _, target := range r.Having(func(t *record.Target) bool { return t.Protocol != nil }) {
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
			protocol += ", with the client capabilities " + strings.Join(p.ClientCapabilities, ", ")
		}
		t.Add(table.Text(target.Name), table.Text(protocol), table.Text(strings.Join(software, ", ")))
	}
	return t
}

// Sections lists the tables that any run can have.
var Sections = []section.Section{
	{
		ID: "not-measured", Make: unmeasured, Topic: section.Notes,
		Answers: []string{record.ViewReview, record.ViewSession, record.ViewWhy, record.ViewHosts, record.ViewSetup, record.ViewSuite},
	},
	{ID: "warnings", Make: warnings, Topic: section.Notes},
	{ID: "labels", Make: names, Topic: section.Notes},
	{ID: "versions", Make: versions, Topic: section.Notes, InMethod: true},
	{ID: "commands", Make: launches, Topic: section.Notes, InMethod: true},
	{ID: "samples", Make: samples, Topic: section.Notes},
}
