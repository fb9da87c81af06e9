// Package footprint builds the report tables about install size and the packages that a server loads.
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

// Sections lists the tables about a server's install.
var Sections = []section.Section{
	{ID: "footprint", Make: totals, Topic: section.Footprint, Rank: 22},
	{ID: "requirements", Make: requirements, Topic: section.Footprint, Spare: 5},
	{ID: "packages", Make: largestPackages, Topic: section.Footprint},
	{ID: "imports", Make: imports, Topic: section.Footprint, Spare: 10},
}

// installed returns the servers that have a footprint. Launchers with the same install size share one row.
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
		Title:  "Install size",
		Unit:   "MB",
		Series: []string{"packages loaded at startup", "packages not loaded", "compiled, or loading not measured"},
	}
	t := &table.Table{Title: stack.Title, Chart: stack, Columns: []table.Column{
		table.Label("server"),
		table.Figure("packages", "packages"),
		table.Figure("loaded at startup", "loaded_packages"),
		table.Figure("files", "files"),
		table.Figure("size", "bytes"),
		table.Figure("own code", "own_bytes"),
		table.Figure("source lines", "source_lines").IfThereIsRoom(),
		table.Figure("source size", "source_bytes").IfThereIsRoom(),
	}}
	var loads []string
	servers := installed(r)
	for _, s := range servers {
		f := s.Footprint
		lines, source := table.Blank, table.Blank
		if f.SourceLines > 0 {
			lines, source = table.Count(f.SourceLines), table.Size(f.SourceBytes)
		}
		files := table.Count(f.Files)
		if f.Image {
			files = table.NotMeasured
			t.Note(fmt.Sprintf("%s is a container image. Its size includes a runtime and an operating system, "+
				"which other install sizes do not.", s.Label))
			t.Note("Image sizes are reported by the container engine, and depend on its image store (" +
				cmp.Or(f.ImageStore, "not recorded") + ").")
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
			t.Note(fmt.Sprintf("The packages that %s loads were not measured: %s.", s.Label, f.LoadedNotMeasured))
		}
		stack.Rows = append(stack.Rows, chart.StackRow{Label: s.Label, Values: parts, Total: show.Bytes(f.Bytes)})
	}
	t.ChartTitle = section.SpanOfBars("The install size", "", stack)
	switch {
	case measuresOnlyFootprint(r) && len(servers) > maxSentences:
		t.Headlines = []string{t.ChartTitle}
	case measuresOnlyFootprint(r):
		for _, s := range servers {
			t.Headlines = append(t.Headlines, headline(s))
		}
	case len(loads) > 0:
		t.Recaps = []string{"At startup, " + strings.Join(loads[:min(len(loads), maxSentences)], "; ") + "."}
	}
	return t
}

// maxSentences is the number of servers that a summary describes individually.
const maxSentences = 5

// measuresOnlyFootprint reports whether the install size is the main result of the run, as it is for "mcpfine footprint".
func measuresOnlyFootprint(r *section.Run) bool {
	if r.Shown.View != record.ViewTables {
		return false
	}
	for _, t := range r.Shown.Targets {
		for _, name := range t.Asked {
			if name != "footprint" && name != "cold" {
				return false
			}
		}
	}
	return slices.ContainsFunc(r.Shown.Targets, func(t *record.Target) bool { return slices.Contains(t.Asked, "footprint") })
}

// headline states a server's install size, its number of packages, and how many of them it loads.
func headline(s section.Server) string {
	f := s.Footprint
	if f.Image {
		return fmt.Sprintf("The container image of %s is %s.", s.Label, show.Bytes(f.Bytes))
	}
	size := fmt.Sprintf("%s takes %s on disk", s.Label, show.Bytes(f.Bytes))
	if f.Packages == nil || *f.Packages == 0 {
		return size + "."
	}
	packages := show.Plural(*f.Packages, "package")
	if f.LoadedPackages == nil {
		return fmt.Sprintf("%s, with %s.", size, packages)
	}
	if *f.LoadedPackages == 0 {
		return fmt.Sprintf("%s, with %s. It loads no package at startup.", size, packages)
	}
	return fmt.Sprintf("%s, and loads %s of its %s at startup.", size, show.Count(*f.LoadedPackages), packages)
}

var sdkPackages = []string{"mcp", "fastmcp", "@modelcontextprotocol/sdk", "@modelcontextprotocol/server"}

func requirements(r *section.Run) *table.Table {
	t := &table.Table{Title: "Minimum runtime version", Columns: []table.Column{
		table.Label("server"),
		table.Label("its SDK needs").Titled("the SDK needs"),
		table.Label("all its packages need").Titled("the whole install needs"),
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

func largestPackages(r *section.Run) *table.Table {
	servers := installed(r)
	t := &table.Table{Title: "Largest packages", Detail: len(servers) > section.ManyServers, Columns: []table.Column{
		table.Label("package"),
		table.Label("version"),
		table.Label("server"),
		table.Figure("size", "bytes"),
		table.Figure("share", "percent"),
		table.Figure("files", "files"),
		table.Label("at start").Titled("at startup"),
	}}
	for _, s := range servers {
		f := s.Footprint
		for _, p := range f.Installed[:min(r.Top, len(f.Installed))] {
			if p.Files == 0 { // a Go module that is linked into the binary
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
	t := &table.Table{Title: "Top imports at startup", Detail: len(servers) > section.ManyServers, Columns: []table.Column{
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
			t.Note("Node packages are sorted by the number of modules loaded. To see their load times, run mcpfine why.")
		} else if len(imports) > 1 && imports[0].SelfMS != nil {
			t.Note("Profiled times come from one instrumented launch, so they are inflated. Use them only to rank packages.")
			t.Recaps = append(t.Recaps, fmt.Sprintf("The slowest import of %s is %s, which takes %s of %s under the profiler.",
				s.Label, imports[0].Name, show.MS(*imports[0].SelfMS), show.MS(total)))
		}
	}
	return t
}
