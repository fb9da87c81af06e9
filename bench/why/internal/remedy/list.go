package remedy

import (
	"context"

	"github.com/mcpfine/mcpfine/bench/why/internal/trace"
)

// remedy is one change that might shorten a start, or a set of them.
type remedy struct {
	id, title string
	// edits is true if it changes the server's code, and false if it changes only how the server is started.
	edits   bool
	applies func(*lab) bool
	// prepare makes the change, and checks that the server still gives the same answers.
	prepare func(*lab, context.Context) (trial, error)
}

// A set of edits comes after its parts.
var remedies = []remedy{
	{"direct", "start it directly", false, isLaunched, (*lab).direct},
	{"compile-cache", "a compile cache", true, isNode, nodeChanges{cache: true}.prepare},
	{"bundle", "bundle it", true, isNode, nodeChanges{bundle: true}.prepare},
	{"bundle+compile-cache", "a bundle and a compile cache", true, isNode, nodeChanges{bundle: true, cache: true}.prepare},
	{"bytecode", "compile the bytecode", false, lacksBytecode, (*lab).bytecode},
	{"pause-gc", "disable GC during imports", true, importsInPython, pythonChanges{pause: true}.prepare},
	{"pause-gc+defer-build", "disable GC, and defer pydantic models", true, usesPydantic,
		pythonChanges{pause: true, deferBuilds: true}.prepare},
	{"lazy-imports", "lazy imports", true, importsInPython, pythonChanges{lazy: true}.prepare},
	{"pause-gc+lazy-imports", "disable GC, with lazy imports", true, isLazyWithoutPydantic, pythonChanges{pause: true, lazy: true}.prepare},
	{"pause-gc+defer-build+lazy-imports", "all three", true, isLazyWithPydantic, pythonChanges{true, true, true}.prepare},
}

func isLaunched(l *lab) bool { return l.IsLaunched() }

func isNode(l *lab) bool { return l.Runtime == trace.Node && l.Entry != "" }

func lacksBytecode(l *lab) bool { return l.UncompiledMS > usefulShare*l.StartMS }

func importsInPython(l *lab) bool { return l.Runtime == trace.Python && l.openingFile() != "" }

func usesPydantic(l *lab) bool { return importsInPython(l) && l.pydanticFile() != "" }

func canBeLazy(l *lab) bool {
	moves, _ := l.worthMoving()
	return len(moves) > 0
}

func isLazyWithoutPydantic(l *lab) bool {
	return importsInPython(l) && l.checkDeferredBuilds() != nil && canBeLazy(l)
}

func isLazyWithPydantic(l *lab) bool {
	return importsInPython(l) && l.checkDeferredBuilds() == nil && canBeLazy(l)
}
