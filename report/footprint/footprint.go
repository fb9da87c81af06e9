// Package footprint has the sections on what is installed.
package footprint

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/report/chart"
	"github.com/mcpfine/mcpfine/report/section"
	"github.com/mcpfine/mcpfine/report/table"
)

// Sections are those of an install.
var Sections = []section.Section{
	{ID: "footprint", Make: totals, Topic: section.Footprint, Rank: 22},
	{ID: "requirements", Make: requirements, Topic: section.Footprint, Spare: 5},
	{ID: "packages", Make: heaviestPackages, Topic: section.Footprint},
	{ID: "imports", Make: imports, Topic: section.Footprint, Spare: 10},
}

func installed(r *section.Run) []section.Server {
	return r.Servers(func(t *record.Target) string {
		if t.Footprint == nil {
			return ""
		}
		return fmt.Sprint(t.Footprint.Bytes)
	})
}

func totals(r *section.Run) *table.Table {
	stack := &chart.Stack{
		Title:  "What a user installs",
		Unit:   "MB",
		Series: []string{"packages loaded at start", "packages not loaded", "native, or not instrumented"},
	}
	t := &table.Table{Title: stack.Title, Chart: stack, Columns: []table.Column{
		table.Label("server"),
		table.Figure("packages", "packages"),
		table.Figure("loaded", "loaded_packages"),
		table.Figure("files", "files"),
		table.Figure("size", "bytes"),
		table.Figure("its own", "own_bytes"),
		table.Figure("source lines", "source_lines").IfThereIsRoom(),
		table.Figure("source", "source_bytes").IfThereIsRoom(),
	}}
	var loads []string
	for _, s := range installed(r) {
		f := s.Footprint
		lines, source := table.Blank, table.Blank
		if f.SourceLines > 0 {
			lines, source = table.Count(f.SourceLines), table.Size(f.SourceBytes)
		}
		files := table.Count(f.Files)
		if f.Image {
			files = table.NotMeasured
			t.Note(fmt.Sprintf("The size of %s is its image's, with a runtime and a system that the other sizes leave out.", s.Label))
			t.Note("An image's size is its engine's figure, and depends on the store: " + cmp.Or(f.ImageStore, "not recorded") + ".")
		}
		t.Add(table.Text(s.Label), section.OptionalCount(f.Packages), section.OptionalCount(f.LoadedPackages), files, table.Size(f.Bytes),
			table.Of(f.OwnBytes, func(bytes *int64) table.Cell { return table.Size(*bytes) }), lines, source)
		parts := []float64{0, 0, float64(f.Bytes) / 1e6}
		if f.LoadedPackages != nil && f.Packages != nil {
			loaded := f.LoadedBytes()
			parts = []float64{float64(loaded) / 1e6, float64(f.Bytes-loaded) / 1e6, 0}
			loads = append(loads, fmt.Sprintf("%s loads %d of %s (%s installed)",
				s.Label, *f.LoadedPackages, show.Plural(*f.Packages, "package"), show.Bytes(f.Bytes)))
		} else if f.LoadedNotMeasured != "" {
			t.Note(fmt.Sprintf("What %s loads was not measured: %s.", s.Label, f.LoadedNotMeasured))
		}
		stack.Rows = append(stack.Rows, chart.StackRow{Label: s.Label, Values: parts, Total: show.Bytes(f.Bytes)})
	}
	t.Claim = section.SpanOfBars("The install", "", stack)
	if len(loads) > 0 {
		t.Recaps = []string{"At start, " + strings.Join(loads[:min(len(loads), 5)], "; ") + "."}
	}
	return t
}

var sdkPackages = []string{"mcp", "fastmcp", "@modelcontextprotocol/sdk", "@modelcontextprotocol/server"}

func requirements(r *section.Run) *table.Table {
	t := &table.Table{Title: "Runtime required", Columns: []table.Column{
		table.Label("server"),
		table.Label("its SDK needs"),
		table.Label("all its packages need"),
		table.Label("because of"),
	}}
	for _, s := range installed(r) {
		f := s.Footprint
		sdk := ""
		for _, p := range f.Installed {
			if slices.Contains(sdkPackages, p.Name) {
				sdk = p.Requires
			}
		}
		if f.RequiredBy == "" {
			sdk = f.RuntimeRequired
		}
		if f.RuntimeRequired != "" {
			t.Add(table.Text(s.Label), table.Text(sdk), table.Text(f.RuntimeRequired), table.Text(f.RequiredBy))
		}
	}
	return t
}

func heaviestPackages(r *section.Run) *table.Table {
	servers := installed(r)
	t := &table.Table{Title: "Heaviest packages", Detail: len(servers) > section.ManyServers, Columns: []table.Column{
		table.Label("package"),
		table.Label("version"),
		table.Label("server"),
		table.Figure("size", "bytes"),
		table.Figure("share", "percent"),
		table.Figure("files", "files"),
		table.Label("at start"),
	}}
	for _, s := range servers {
		f := s.Footprint
		for _, p := range f.Installed[:min(r.Top, len(f.Installed))] {
			if p.Files == 0 { // a module, linked into one program
				t.Add(table.Text(p.Name), table.Text(p.Version), section.ServerCell(servers, s))
				continue
			}
			t.Add(table.Text(p.Name), table.Text(p.Version), section.ServerCell(servers, s),
				table.Size(p.Bytes), table.Share(int(p.Bytes), int(f.Bytes)), table.Count(p.Files), loadedAtStart(f, p))
		}
	}
	return t
}

func loadedAtStart(f *record.Footprint, p record.Package) table.Cell {
	switch {
	case f.LoadedPackages == nil:
		return table.Blank
	case f.Loads(p):
		return table.Text("loaded")
	default:
		return table.Text("not loaded")
	}
}

func imports(r *section.Run) *table.Table {
	servers := installed(r)
	t := &table.Table{Title: "Costliest imports", Detail: len(servers) > section.ManyServers, Columns: []table.Column{
		table.Label("package"), table.Label("server"), table.Figure("modules", "modules"), table.Figure("profiled time", "self_ms"),
	}}
	for _, s := range servers {
		imports := s.Footprint.Imports
		total := 0.0
		for rank, i := range imports {
			if i.SelfMS != nil {
				total += *i.SelfMS
			}
			if rank < r.Top {
				t.Add(table.Text(i.Name), section.ServerCell(servers, s), table.Count(i.Modules), section.OptionalMS(i.SelfMS))
			}
		}
		if total == 0 && len(imports) > 0 {
			t.Note("Node's packages are ordered by modules loaded. mcpfine why gives their times.")
		} else if len(imports) > 1 && imports[0].SelfMS != nil {
			t.Note("Profiled times come from one instrumented launch and run high. Use them to rank packages.")
			t.Recaps = append(t.Recaps, fmt.Sprintf("The costliest import of %s is %s: %s of %s under the profiler.",
				s.Label, imports[0].Name, show.MS(*imports[0].SelfMS), show.MS(total)))
		}
	}
	return t
}
