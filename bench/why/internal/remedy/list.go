package remedy

import (
	"context"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/why/internal/trace"
	"github.com/mcpfine/mcpfine/bench/why/label"
)

// changes is a set of optimizations that are applied together, by id.
type changes []string

func (c changes) id() string         { return strings.Join(c, "+") }
func (c changes) has(id string) bool { return slices.Contains(c, id) }

// only returns the changes for which keep is true.
func (c changes) only(keep func(id string) bool) (kept changes) {
	for _, id := range c {
		if keep(id) {
			kept = append(kept, id)
		}
	}
	return kept
}

// editsCode is false for an optimization that only changes how the server is started.
func (c changes) editsCode() bool { return !c.has(label.Direct) && !c.has(label.Bytecode) }

// defaultSets lists what is tried if the user does not choose. Each set adds at most one new optimization to those before it.
var defaultSets = []changes{
	{label.Direct},
	{label.Bytecode},
	{label.SubpathImports},
	{label.PauseGC},
	{label.PauseGC, label.DeferBuild},
	{label.LazyImports},
	{label.SubpathImports, label.LazyImports},
	{label.PauseGC, label.LazyImports},
	{label.PauseGC, label.DeferBuild, label.LazyImports},
	{label.Bundle},
	{label.SubpathImports, label.LazyImports, label.Bundle},
	{label.CompileCache},
	{label.Bundle, label.CompileCache},
}

// sets returns the sets to try. If the user has chosen, those are each chosen optimization alone, and then all the chosen edits together.
func (o *optimizer) sets() (sets []changes) {
	if o.Chosen == nil {
		return defaultSets
	}
	chosen := changes(label.OptimizationIDs()).only(func(id string) bool {
		return slices.Contains(o.Chosen, id) || id == label.PauseGC && slices.Contains(o.Chosen, label.DeferBuild)
	})
	for _, id := range chosen {
		if id == label.DeferBuild {
			sets = append(sets, changes{label.PauseGC, id})
		} else {
			sets = append(sets, changes{id})
		}
	}
	return append(sets, chosen.only(func(id string) bool { return changes{id}.editsCode() }))
}

// applies reports whether an optimization makes sense for this server at all.
func (o *optimizer) applies(id string) bool {
	isNode := o.Runtime == trace.Node && o.Entry != ""
	importsInPython := o.Runtime == trace.Python && o.mainImporters() != nil
	switch id {
	case label.Direct:
		return o.IsLaunched()
	case label.Bytecode:
		return o.UncompiledMS > usefulShare*o.StartMS
	case label.PauseGC:
		return importsInPython
	case label.DeferBuild:
		return importsInPython && o.pydanticFile() != ""
	case label.LazyImports:
		return isNode || o.Runtime == trace.Python && len(o.OwnFiles()) > 0
	}
	return isNode
}

// prepareChanges makes a set of changes, and checks that the server still behaves the same.
func (o *optimizer) prepareChanges(ctx context.Context, c changes) (trial, error) {
	switch {
	case c.has(label.Direct):
		return o.direct(ctx)
	case c.has(label.Bytecode):
		return o.bytecode(ctx)
	case o.Runtime == trace.Python:
		return o.editPython(ctx, c)
	}
	return o.editNode(ctx, c)
}
