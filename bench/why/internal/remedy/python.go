package remedy

import (
	"cmp"
	"context"
	_ "embed"
	"os"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/mcpfine/mcpfine/bench/internal/hook"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/bench/why/internal/workshop"
	"github.com/mcpfine/mcpfine/internal/client/proc"
	"github.com/mcpfine/mcpfine/internal/jsontree"
	"github.com/mcpfine/mcpfine/internal/stat"
)

// pythonChanges are edits that can be made together.
type pythonChanges struct{ pause, deferBuilds, lazy bool }

// askPython has the server's own Python read its files, since only that knows all of its syntax.
func (l *lab) askPython(ctx context.Context, request map[string]any, answer any) error {
	path := l.Scratch("request.json")
	encoded, _ := json.Marshal(request)
	if err := os.WriteFile(path, encoded, 0o600); err != nil {
		return err
	}
	outcome, err := proc.Run(ctx, proc.Command{Argv: []string{l.Program, "-IB", "-c", editImports, path}})
	if err != nil {
		return notTried("its files could not be read as Python")
	}
	return jsontree.Unmarshal([]byte(outcome.Stdout), answer)
}

//go:embed hooks/edit_imports.py
var editImports string

func (changes pythonChanges) prepare(l *lab, ctx context.Context) (t trial, err error) {
	if !changes.lazy {
		return l.editPython(ctx, changes, nil)
	}
	moving, err := l.worthMoving()
	if err != nil {
		return t, err
	}
	t, err = l.editPython(ctx, changes, moving)
	ofPackages := slices.DeleteFunc(slices.Clone(moving), func(m move) bool { return m.isOwn })
	if err != nil && len(ofPackages) > 0 && len(ofPackages) < len(moving) { // an own module may register tools as it is loaded
		return l.editPython(ctx, changes, ofPackages)
	}
	return t, err
}

func (l *lab) pythonEdits(ctx context.Context, changes pythonChanges, moving []move) (edits workshop.Edits, err error) {
	lines, opening := map[string][]int{}, ""
	if changes.pause {
		opening = l.Source(l.openingFile())
	}
	for _, m := range moving {
		lines[l.Source(m.file)] = append(lines[l.Source(m.file)], m.line)
	}
	err = l.askPython(ctx, map[string]any{"move": lines, "pause": opening, "defer": changes.deferBuilds}, &edits)
	return edits, err
}

func (l *lab) editPython(ctx context.Context, changes pythonChanges, moving []move) (t trial, err error) {
	if changes.pause {
		t.how = []string{"In " + l.Place(l.openingFile(), 0) + ", the collector is off during the imports."}
	}
	if changes.deferBuilds {
		t.how = append(t.how, "Pydantic builds each model when that is first used.")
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
	return t, l.check(ctx, t.target, nil)
}
