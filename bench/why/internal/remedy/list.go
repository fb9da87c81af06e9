package remedy

import (
	"context"
	"os"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/why/internal/trace"
	"github.com/mcpfine/mcpfine/launcher"
)

// remedy is one change that might shorten a start, or a set of them.
type remedy struct {
	id, title string
	applies   func(*lab) bool
	// prepare makes the change, and checks that the server still gives the same answers.
	prepare func(*lab, context.Context) (trial, error)
}

// A set of edits comes after its parts.
var remedies = []remedy{
	{"direct", "start it directly", isLaunched, (*lab).direct},
	{"compile-cache", "a compile cache", isNode, nodeChanges{cache: true}.prepare},
	{"bundle", "bundle it", isNode, nodeChanges{bundle: true}.prepare},
	{"bundle+compile-cache", "a bundle and a compile cache", isNode, nodeChanges{bundle: true, cache: true}.prepare},
	{"bytecode", "compile the bytecode", lacksBytecode, (*lab).bytecode},
	{"pause-gc", "pause the collector during imports", importsInPython, pythonChanges{pause: true}.prepare},
	{"pause-gc+defer-build", "pause it, and defer pydantic's builds", usesPydantic, pythonChanges{pause: true, deferBuilds: true}.prepare},
	{"lazy-imports", "lazy imports", importsInPython, pythonChanges{lazy: true}.prepare},
	{"pause-gc+lazy-imports", "pause it, with lazy imports", isLazyWithoutPydantic, pythonChanges{pause: true, lazy: true}.prepare},
	{"pause-gc+defer-build+lazy-imports", "all three", isLazyWithPydantic, pythonChanges{true, true, true}.prepare},
}

func isLaunched(l *lab) bool { return l.IsLaunched() }

func isNode(l *lab) bool { return l.Runtime == trace.Node && l.Entry != "" }

func lacksBytecode(l *lab) bool { return l.UncompiledMS > usefulShare*l.StartMS }

func importsInPython(l *lab) bool { return l.Runtime == trace.Python && l.openingFile() != "" }

func usesPydantic(l *lab) bool {
	isPydantic := func(i trace.Import) bool { return l.Owner(i.To).Name == "pydantic" }
	return importsInPython(l) && slices.ContainsFunc(l.Imports, isPydantic)
}

func canBeLazy(l *lab) bool {
	moves, _ := l.worthMoving()
	return len(moves) > 0
}

func isLazyWithoutPydantic(l *lab) bool {
	return importsInPython(l) && !usesPydantic(l) && canBeLazy(l)
}

func isLazyWithPydantic(l *lab) bool { return usesPydantic(l) && canBeLazy(l) }

func (l *lab) direct(ctx context.Context) (trial, error) {
	advice := "Install the server once, and put this in the host's config in place of the launcher:"
	if len(l.SetByLauncher) > 0 {
		advice = "The launcher sets " + strings.Join(l.SetByLauncher, ", ") + ", so the host must too. " + advice
	}
	t := trial{target: l.Direct, against: l.Target, how: []string{advice, inAShell(l.Direct.Argv...)}}
	if install := l.Target.Install; install != nil && install.Command != nil { // mcpfine's own cache is no place for a host to look
		t.how = []string{"Install the server once, and put the second line in the host's config:", inAShell(install.Command...),
			inAShell(append([]string{install.Bin}, install.Args...)...)}
	} else if l.ChangesFolder() {
		t.how[1] = inAShell("cd", l.Direct.Dir) + " && " + t.how[1]
	}
	return t, l.check(ctx, t.target, nil)
}

// inAShell leaves the home folder outside the quotes, so that the line still runs once that is masked as a tilde.
func inAShell(words ...string) string {
	home, _ := os.UserHomeDir()
	var quoted []string
	for _, word := range words {
		if rest, isAtHome := strings.CutPrefix(word, home+"/"); isAtHome && home != "" {
			quoted = append(quoted, "~/"+launcher.Join([]string{rest}))
		} else {
			quoted = append(quoted, launcher.Join([]string{word}))
		}
	}
	return strings.Join(quoted, " ")
}
