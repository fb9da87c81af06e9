package remedy

import (
	"context"

	"github.com/mcpfine/mcpfine/bench/why/internal/trace"
)

// remedy is an optimization: one change, or a combination of changes, that might shorten startup.
type remedy struct {
	// id is stored in records. label.Optimization has the title for each id.
	id string
	// edits is true if the optimization changes the server's code, and false if it only changes how the server is started.
	edits   bool
	applies func(*optimizer) bool
	// prepare makes the change, and checks that the server still returns the same results.
	prepare func(*optimizer, context.Context) (trial, error)
}

// remedies lists every optimization. A combination must come after the changes that it combines, because selectBest favors the last.
var remedies = []remedy{
	{"direct", false, isLaunched, (*optimizer).direct},
	{"compile-cache", true, isNode, nodeChanges{cache: true}.prepare},
	{"bundle", true, isNode, nodeChanges{bundle: true}.prepare},
	{"bundle+compile-cache", true, isNode, nodeChanges{bundle: true, cache: true}.prepare},
	{"bytecode", false, lacksBytecode, (*optimizer).bytecode},
	{"pause-gc", true, importsInPython, pythonChanges{pause: true}.prepare},
	{"pause-gc+defer-build", true, usesPydantic, pythonChanges{pause: true, deferBuilds: true}.prepare},
	{"lazy-imports", true, importsInPython, pythonChanges{lazy: true}.prepare},
	{"pause-gc+lazy-imports", true, isLazyWithoutPydantic, pythonChanges{pause: true, lazy: true}.prepare},
	{"pause-gc+defer-build+lazy-imports", true, isLazyWithPydantic, pythonChanges{true, true, true}.prepare},
}

func isLaunched(o *optimizer) bool { return o.IsLaunched() }

func isNode(o *optimizer) bool { return o.Runtime == trace.Node && o.Entry != "" }

func lacksBytecode(o *optimizer) bool { return o.UncompiledMS > usefulShare*o.StartMS }

func importsInPython(o *optimizer) bool { return o.Runtime == trace.Python && o.mainImporter() != "" }

func usesPydantic(o *optimizer) bool { return importsInPython(o) && o.pydanticFile() != "" }

func canBeLazy(o *optimizer) bool {
	moves, _ := o.worthMoving()
	return len(moves) > 0
}

func isLazyWithoutPydantic(o *optimizer) bool {
	return importsInPython(o) && o.checkDeferredBuilds() != nil && canBeLazy(o)
}

func isLazyWithPydantic(o *optimizer) bool {
	return importsInPython(o) && o.checkDeferredBuilds() == nil && canBeLazy(o)
}
