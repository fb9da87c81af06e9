package remedy

import (
	"context"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/why/internal/trace"
	"github.com/mcpfine/mcpfine/launcher"
)

// remedy is one change that might shorten a start.
type remedy struct {
	id, title string
	// ceiling marks a trial that leaves work out, where the real change could only put it off.
	ceiling bool
	applies func(*lab) bool
	// prepare makes the change, on a copy or through the environment, and says how the author would.
	prepare func(*lab, context.Context) (trial, error)
}

var remedies = []remedy{
	{id: "direct", title: "start it directly", applies: isLaunched, prepare: (*lab).direct},
	{id: "bundle", title: "bundle it", applies: isNode, prepare: (*lab).bundle},
	{id: "compile-cache", title: "a compile cache", applies: isNode, prepare: (*lab).compileCache},
	{id: "bundle+compile-cache", title: "a bundle and a compile cache", applies: isNode, prepare: (*lab).cachedBundle},
	{id: "bytecode", title: "compile the bytecode", applies: lacksBytecode, prepare: (*lab).bytecode},
	{id: "pause-gc", title: "pause the collector during imports", applies: importsInPython, prepare: (*lab).pauseCollector},
	{id: "pause-gc+defer-build", title: "pause it, and defer pydantic's builds", applies: usesPydantic, prepare: (*lab).deferBuilds},
	{id: "lazy-imports", title: "lazy imports, at most", ceiling: true, applies: hasOwnImports, prepare: (*lab).lazyImports},
}

func isLaunched(l *lab) bool { return l.IsLaunched() && l.Direct != nil }

func isNode(l *lab) bool { return l.Runtime == trace.Node && l.Entry != "" }

func lacksBytecode(l *lab) bool { return len(l.Uncompiled) > 0 }

func importsInPython(l *lab) bool { return l.Runtime == trace.Python && l.lastOpeningImport().Line > 0 }

func usesPydantic(l *lab) bool {
	isPydantic := func(i trace.Import) bool { return l.Owner(i.To).Name == "pydantic" }
	return importsInPython(l) && slices.ContainsFunc(l.Imports, isPydantic)
}

func hasOwnImports(l *lab) bool { return len(l.candidates()) > 0 }

func (l *lab) direct(context.Context) (trial, error) {
	var settings []string
	if len(l.SetByLauncher) > 0 {
		settings = append(settings, "sets "+strings.Join(l.SetByLauncher, ", "))
	}
	if l.ChangesFolder() {
		settings = append(settings, "starts it in "+l.Direct.Dir)
	}
	advice := "Install the server once, and put this in the host's config in place of the launcher:"
	if len(settings) > 0 {
		advice = "The launcher " + strings.Join(settings, " and ") + ", so the host must too. " + advice
	}
	return trial{target: l.Direct, against: l.Target, how: []string{advice, launcher.Join(l.Direct.Argv)}}, nil
}
