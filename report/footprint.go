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

func (r *Report) installs() []server {
	return r.servers(func(t *record.Target) string {
		if t.Footprint == nil {
			return ""
		}
		return fmt.Sprint(t.Footprint.Bytes)
	})
}

func optionalCount(n *int) cell { return of(n, func(n *int) cell { return count(*n) }) }

func (r *Report) footprint() *table {
	stack := &chart.Stack{
		Title:  "What a user installs",
		Unit:   "MB",
		Series: []string{"packages loaded at start", "packages not loaded", "native, or not instrumented"},
	}
	t := &table{title: stack.Title, chart: stack, columns: []column{
		label("server"),
		figure("packages", "packages"),
		figure("loaded", "loaded_packages"),
		figure("files", "files"),
		figure("size", "bytes"),
		figure("source lines", "source_lines").ifThereIsRoom(),
		figure("source", "source_bytes").ifThereIsRoom(),
	}}
	var loads []string
	for _, s := range r.installs() {
		f := s.Footprint
		lines, source := blank, blank
		if f.SourceLines > 0 {
			lines, source = count(f.SourceLines), size(f.SourceBytes)
		}
		files := count(f.Files)
		if f.Image {
			files = notMeasured
			t.note(fmt.Sprintf("The size of %s is its image's, with a runtime and a system that the other sizes leave out.", s.label))
			t.note("An image's size is its engine's figure, and depends on the store: " + cmp.Or(f.ImageStore, "not recorded") + ".")
		}
		t.add(text(s.label), optionalCount(f.Packages), optionalCount(f.LoadedPackages), files, size(f.Bytes), lines, source)
		parts := []float64{0, 0, float64(f.Bytes) / 1e6}
		if f.LoadedPackages != nil && f.Packages != nil {
			loaded := loadedBytes(f)
			parts = []float64{float64(loaded) / 1e6, float64(f.Bytes-loaded) / 1e6, 0}
			loads = append(loads, fmt.Sprintf("%s loads %d of %s (%s installed)",
				s.label, *f.LoadedPackages, show.Plural(*f.Packages, "package"), show.Bytes(f.Bytes)))
		} else if f.LoadedNotMeasured != "" {
			t.note(fmt.Sprintf("What %s loads was not measured: %s.", s.label, f.LoadedNotMeasured))
		}
		stack.Rows = append(stack.Rows, chart.StackRow{Label: s.label, Values: parts, Total: show.Bytes(f.Bytes)})
	}
	t.claim = spanOfBars("The install", "", stack)
	if len(loads) > 0 {
		t.recaps = []string{"At start, " + strings.Join(loads[:min(len(loads), 5)], "; ") + "."}
	}
	return t
}

func isLoaded(f *record.Footprint, p record.Package) bool {
	return slices.ContainsFunc(f.Imports, func(i record.Import) bool { return i.Name == p.Name && i.Version == p.Version })
}

func loadedBytes(f *record.Footprint) (bytes int64) {
	for _, p := range f.Installed {
		if isLoaded(f, p) {
			bytes += p.Bytes
		}
	}
	return bytes
}

var sdkPackages = []string{"mcp", "fastmcp", "@modelcontextprotocol/sdk", "@modelcontextprotocol/server"}

func (r *Report) requirements() *table {
	t := &table{title: "Runtime required", columns: []column{
		label("server"),
		label("its SDK needs"),
		label("all its packages need"),
		label("because of"),
	}}
	for _, s := range r.installs() {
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
			t.add(text(s.label), text(sdk), text(f.RuntimeRequired), text(f.RequiredBy))
		}
	}
	return t
}

func (r *Report) heaviestPackages() *table {
	servers := r.installs()
	t := &table{title: "Heaviest packages", detail: len(servers) > manyServers, columns: []column{
		label("package"),
		label("version"),
		label("server"),
		figure("size", "bytes"),
		figure("share", "percent"),
		figure("files", "files"),
		label("at start"),
	}}
	for _, s := range servers {
		f := s.Footprint
		for _, p := range f.Installed[:min(r.Top, len(f.Installed))] {
			if p.Files == 0 { // a module, linked into one program
				t.add(text(p.Name), text(p.Version), serverCell(servers, s))
				continue
			}
			t.add(text(p.Name), text(p.Version), serverCell(servers, s),
				size(p.Bytes), share(int(p.Bytes), int(f.Bytes)), count(p.Files), loadedAtStart(f, p))
		}
	}
	return t
}

func loadedAtStart(f *record.Footprint, p record.Package) cell {
	switch {
	case f.LoadedPackages == nil:
		return blank
	case isLoaded(f, p):
		return text("loaded")
	default:
		return text("not loaded")
	}
}

func (r *Report) imports() *table {
	servers := r.installs()
	t := &table{title: "Costliest imports", detail: len(servers) > manyServers, columns: []column{
		label("package"), label("server"), figure("modules", "modules"), figure("profiled time", "self_ms"),
	}}
	for _, s := range servers {
		imports := s.Footprint.Imports
		total := 0.0
		for rank, i := range imports {
			if i.SelfMS != nil {
				total += *i.SelfMS
			}
			if rank < r.Top {
				t.add(text(i.Name), serverCell(servers, s), count(i.Modules), optionalMS(i.SelfMS))
			}
		}
		if total == 0 && len(imports) > 0 {
			t.note("Node's packages are ordered by modules loaded. mcpfine why gives their times.")
		} else if len(imports) > 1 && imports[0].SelfMS != nil {
			t.note("Profiled times come from one instrumented launch and run high. Use them to rank packages.")
			t.recaps = append(t.recaps, fmt.Sprintf("The costliest import of %s is %s: %s of %s under the profiler.",
				s.label, imports[0].Name, show.MS(*imports[0].SelfMS), show.MS(total)))
		}
	}
	return t
}
