package remedy

import (
	"context"
	_ "embed"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/internal/hook"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/bench/why/internal/behavior"
	"github.com/mcpfine/mcpfine/bench/why/internal/workcopy"
	"github.com/mcpfine/mcpfine/bench/why/label"
	"github.com/mcpfine/mcpfine/internal/lazy"
	"github.com/mcpfine/mcpfine/internal/stat"
	"github.com/mcpfine/mcpfine/launcher"
)

func (o *optimizer) askPython(ctx context.Context, script string, request, answer any) error {
	if err := o.AskPython(ctx, script, request, answer); err != nil {
		return notTried(err.Error())
	}
	return nil
}

var pydanticVersion = lazy.Regexp(`(?m)^VERSION = ['"]([\d.]+)`)

// pydanticFile returns the path of pydantic's version.py, or "" if the server does not load pydantic.
func (o *optimizer) pydanticFile() string {
	for _, i := range o.Imports {
		if strings.HasSuffix(filepath.ToSlash(i.To), "/pydantic/version.py") {
			return i.To
		}
	}
	return ""
}

// lineThatLoads returns the line in from whose import first leads to file, or 0.
func (o *optimizer) lineThatLoads(from, file string) int {
	for _, i := range o.Chain(file) {
		if i.From == from {
			return i.Line
		}
	}
	return 0
}

// inspectsModels matches code that would see a difference between a built model and a deferred one.
var inspectsModels = lazy.Regexp(`\binspect\.signature\b|import .*\bsignature\b|__signature__|__pydantic_\w+__`)

// checkDeferredBuilds returns an error if it is unsafe to defer building pydantic models. Before 2.14, pydantic cannot serialize a
// nested model that it has not built yet (pydantic/pydantic#13647). The patch repeats the version check at run time, because the
// server's users may have another version.
func (o *optimizer) checkDeferredBuilds() error {
	version := "an unknown version"
	if match := pydanticVersion().FindStringSubmatch(workcopy.Read(o.pydanticFile())); match != nil {
		version = match[1]
	}
	if !isAtLeast(version, 2, 14) {
		return notTried("requires pydantic 2.14 or later (found " + version + "). " +
			"In older versions, tools that return nested models would fail")
	}
	for _, file := range o.OwnFiles() {
		if name := inspectsModels().FindString(workcopy.Read(file)); name != "" {
			return notTried(fmt.Sprintf("%s contains %q, which could inspect a model before it is built", o.Place(file, 0), name))
		}
	}
	return nil
}

//go:embed hooks/edit_imports.py
var editImports string

func (o *optimizer) pythonEdits(ctx context.Context, c changes, moving []move) (edits workcopy.Edits, err error) {
	type pause struct {
		// Ran has the lines of the imports that ran, and Defer is the line that first loads pydantic.
		Ran   []int `json:"ran"`
		Defer *int  `json:"defer"`
	}
	lines, pauses := map[string][]int{}, map[string]pause{}
	for _, importer := range o.mainImporters() {
		var p pause
		for _, i := range o.Imports {
			if i.From == importer {
				p.Ran = append(p.Ran, i.Line)
			}
		}
		if c.has(label.DeferBuild) && len(pauses) == 0 {
			p.Defer = new(o.lineThatLoads(importer, o.pydanticFile()))
		}
		if c.has(label.PauseGC) {
			pauses[o.Source(importer)] = p
		}
	}
	for _, m := range moving {
		lines[o.Source(m.file)] = append(lines[o.Source(m.file)], m.line)
	}
	err = o.askPython(ctx, editImports, map[string]any{"move": lines, "pause": pauses}, &edits)
	return edits, err
}

func (o *optimizer) editPython(ctx context.Context, c changes) (t trial, err error) {
	if c.has(label.PauseGC) {
		for _, importer := range o.mainImporters() {
			t.how = append(t.how, "GC is disabled while "+o.Place(importer, 0)+" runs its imports, and enabled again afterward.")
		}
	}
	if c.has(label.DeferBuild) {
		if err := o.checkDeferredBuilds(); err != nil {
			return trial{}, err
		}
		t.how = append(t.how, "With pydantic 2.14 or later, imported models are built on first use instead of at startup.")
	}
	var moving []move
	if c.has(label.LazyImports) {
		moving, err = o.worthMoving()
	}
	if err != nil {
		return trial{}, err
	}
	t.how = append(t.how, o.describeMoves(moving)...)
	t.edits, err = o.pythonEdits(ctx, c, moving)
	if err == nil {
		err = o.tryOnACopy(ctx, o.Project, &t, nil)
	}
	return t, err
}

// findMainImporters returns the server's own file whose top-level imports account for the most startup time. It adds further files
// that account for a large share of the rest, as when main() imports the bulk of the server.
func (o *optimizer) findMainImporters() (importers []string) {
	for {
		microseconds := map[string]int64{}
		for _, file := range o.Files() {
			chain := o.topLevelImporters(file)
			if !slices.ContainsFunc(chain, func(from string) bool { return slices.Contains(importers, from) }) {
				for _, from := range chain {
					microseconds[from] += 1 + int64(1000*o.Costs[file])
				}
			}
		}
		files := stat.LargestFirst(microseconds)
		if len(files) == 0 || importers != nil && float64(microseconds[files[0]]) < 1000*largeShare*o.StartMS {
			return importers
		}
		importers = append(importers, files[0])
	}
}

// topLevelImporters returns the server's own files that lead to a file through an import outside any function or block.
func (o *optimizer) topLevelImporters(file string) (importers []string) {
	for _, i := range o.Chain(file) {
		if o.isInATryBlock(i.From, i.Line) { // If an import below it fails, the server continues, and GC would stay disabled.
			break
		}
		isAtTheTop := i.Line > 0 && indentation(o.lineOf(i.From, i.Line)) == 0
		if o.Owner(i.From).Kind == record.PartOwn && !o.IsGenerated(i.From) && i.Specifier != "" && isAtTheTop {
			importers = append(importers, i.From)
		}
	}
	return importers
}

func indentation(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }

func (o *optimizer) isInATryBlock(file string, line int) bool {
	for depth := math.MaxInt; line > 0 && depth > 0 && o.Owner(file).Kind == record.PartOwn; line-- {
		if text := o.lineOf(file, line); indentation(text) < depth && strings.TrimSpace(text + "#")[0] != '#' {
			if strings.HasPrefix(strings.TrimSpace(text), "try:") {
				return true
			}
			depth = indentation(text)
		}
	}
	return false
}

// lineOf returns the first nonempty line at or after a line number in one of the server's own files, or "".
func (o *optimizer) lineOf(file string, number int) string {
	if o.lines[file] == nil && o.Owner(file).Kind == record.PartOwn {
		o.lines[file] = strings.Split(workcopy.Read(file), "\n")
	}
	for _, line := range o.lines[file][min(number-1, len(o.lines[file])):] {
		if line != "" {
			return line
		}
	}
	return ""
}

// bytecode prepares the trial that lets Python use cached bytecode.
func (o *optimizer) bytecode(ctx context.Context) (trial, error) {
	advice := "Run this command after each install, or install with uv's --compile-bytecode or UV_COMPILE_BYTECODE=1:"
	if hook.Variable(o.Direct, "PYTHONDONTWRITEBYTECODE") != "" {
		advice = "PYTHONDONTWRITEBYTECODE is set, so Python does not cache bytecode. Unset it, or run this command after each install:"
	}
	command := launcher.JoinForReport(slices.Concat([]string{o.Program, "-m", "compileall", "-q"}, o.UncompiledFolders())...)
	t := trial{target: o.WithBytecode(o.Direct), baseline: o.Direct, how: []string{advice, command}}
	return t, o.listing.Check(ctx, behavior.Server{Target: t.target})
}
