package remedy

import (
	"cmp"
	"context"
	_ "embed"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/internal/hook"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/bench/why/internal/behavior"
	"github.com/mcpfine/mcpfine/bench/why/internal/workshop"
	"github.com/mcpfine/mcpfine/internal/lazy"
	"github.com/mcpfine/mcpfine/internal/stat"
)

// pythonChanges are edits that can be made together.
type pythonChanges struct{ pause, deferBuilds, lazy bool }

func (l *lab) askPython(ctx context.Context, script string, request, answer any) error {
	if err := l.AskPython(ctx, script, request, answer); err != nil {
		return notTried(err.Error())
	}
	return nil
}

var pydanticsVersion = lazy.Regexp(`(?m)^VERSION = ['"]([\d.]+)`)

// pydanticFile is the file that has pydantic's version. It is empty if the server does not load pydantic.
func (l *lab) pydanticFile() string {
	for _, i := range l.Imports {
		if strings.HasSuffix(filepath.ToSlash(i.To), "/pydantic/version.py") {
			return i.To
		}
	}
	return ""
}

// lineThatLoads is the line of one file through which another is first loaded, or 0.
func (l *lab) lineThatLoads(from, file string) int {
	for _, i := range l.Chain(file) {
		if i.From == from {
			return i.Line
		}
	}
	return 0
}

// inspectsModels matches the names that differ on a model which has not been built yet.
var inspectsModels = lazy.Regexp(`\binspect\.signature\b|import .*\bsignature\b|__signature__|__pydantic_\w+__`)

// checkDeferredBuilds allows only a pydantic that can serialize a nested model which it has not built yet (pydantic/pydantic#13647).
// The patch repeats this test, because the server's users may have another version.
func (l *lab) checkDeferredBuilds() error {
	version := "of an unknown version"
	if match := pydanticsVersion().FindStringSubmatch(workshop.Read(l.pydanticFile())); match != nil {
		version = match[1]
	}
	if !isAtLeast(version, 2, 14) {
		return notTried("before pydantic 2.14, a tool that returns a nested model would fail, and this is pydantic " + version)
	}
	for _, file := range l.OwnFiles() {
		if name := inspectsModels().FindString(workshop.Read(file)); name != "" {
			return notTried(fmt.Sprintf("%s has %q, which could see a model that has not been built yet", l.Place(file, 0), name))
		}
	}
	return nil
}

//go:embed hooks/edit_imports.py
var editImports string

func (changes pythonChanges) prepare(l *lab, ctx context.Context) (t trial, err error) {
	if err := l.checkDeferredBuilds(); err != nil && changes.deferBuilds {
		return t, err
	}
	if !changes.lazy {
		return l.editPython(ctx, changes, nil)
	}
	moving, err := l.worthMoving()
	if err != nil {
		return t, err
	}
	return l.editPython(ctx, changes, moving)
}

func (l *lab) pythonEdits(ctx context.Context, changes pythonChanges, moving []move) (edits workshop.Edits, err error) {
	lines := map[string][]int{}
	request := map[string]any{"move": lines, "pause": "", "defer": nil}
	if changes.pause {
		opening, ran := l.openingFile(), []int{}
		for _, i := range l.Imports {
			if i.From == opening {
				ran = append(ran, i.Line)
			}
		}
		request["pause"], request["ran"] = l.Source(opening), ran
		if changes.deferBuilds {
			request["defer"] = l.lineThatLoads(opening, l.pydanticFile())
		}
	}
	for _, m := range moving {
		lines[l.Source(m.file)] = append(lines[l.Source(m.file)], m.line)
	}
	err = l.askPython(ctx, editImports, request, &edits)
	return edits, err
}

func (l *lab) editPython(ctx context.Context, changes pythonChanges, moving []move) (t trial, err error) {
	if changes.pause {
		t.how = []string{"In " + l.Place(l.openingFile(), 0) + ", GC is disabled during the imports."}
	}
	if changes.deferBuilds {
		t.how = append(t.how, "With pydantic 2.14 or later, the imported models are built when they are first used.")
	}
	t.how = append(t.how, l.describeMoves(moving)...)
	t.edits, err = l.pythonEdits(ctx, changes, moving)
	if err == nil {
		err = l.tryOnACopy(ctx, &t, nil)
	}
	return t, err
}

// openingFile is the author's file through whose own imports most of the start is loaded.
func (l *lab) openingFile() string {
	through := map[string]int64{}
	for _, file := range l.Files() {
		for _, i := range l.Chain(file) {
			isAtTheTop := i.Line > 0 && !strings.HasPrefix(l.lineOf(i.From, i.Line), " ") &&
				!strings.HasPrefix(l.lineOf(i.From, i.Line), "\t")
			if l.Owner(i.From).Kind == record.PartOwn && !l.IsGenerated(i.From) && i.Specifier != "" && isAtTheTop {
				through[i.From] += 1 + int64(1000*l.Costs[file])
			}
		}
	}
	return cmp.Or(stat.LargestFirst(through)...)
}

func (l *lab) lineOf(file string, number int) string {
	if l.lines[file] == nil && l.Owner(file).Kind == record.PartOwn {
		l.lines[file] = strings.Split(workshop.Read(file), "\n")
	}
	return cmp.Or(l.lines[file][min(number-1, len(l.lines[file])):]...)
}

func (l *lab) bytecode(ctx context.Context) (trial, error) {
	advice := "Compile once after each install, which uv does with --compile-bytecode or UV_COMPILE_BYTECODE=1:"
	if hook.Variable(l.Direct, "PYTHONDONTWRITEBYTECODE") != "" {
		advice = "PYTHONDONTWRITEBYTECODE is set, so Python keeps none. Unset it, or compile once after each install:"
	}
	command := inAShell(slices.Concat([]string{l.Program, "-m", "compileall", "-q"}, l.UncompiledFolders())...)
	t := trial{target: l.WithBytecode(l.Direct), against: l.Direct, how: []string{advice, command}}
	return t, l.listing.Check(ctx, behavior.Server{Target: t.target})
}
