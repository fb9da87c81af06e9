package smoke

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/bench/toollist"
	"github.com/mcpfine/mcpfine/internal/jsontree"
	"github.com/mcpfine/mcpfine/internal/subset"
)

// tool is one tool under test.
type tool struct {
	name       string
	definition *jsontree.Node
	// candidates lists the arguments to try, and chosen is the index of those in use.
	candidates []jsontext.Value
	chosen     atomic.Int64
	// result is set when all of the tool's trials have ended.
	result *record.SmokeTool
}

func (t *tool) arguments() jsontext.Value { return t.candidates[t.chosen.Load()] }

func (t *tool) params(arguments jsontext.Value) map[string]any {
	return map[string]any{"name": t.name, "arguments": arguments}
}

func (t *tool) isReadOnly() bool { return t.definition.Get("annotations", "readOnlyHint").Is('t') }

// toolsToCall returns the tools that the filters select, each with the user's arguments or else with generated ones.
func toolsToCall(ctx context.Context, definitions []jsontext.Value, job *bench.Job, o bench.Options) (tools []*tool, err error) {
	chosen, leftOut, _ := toollist.Filter(definitions, job.Target, o)
	isListed := map[string]bool{}
	for _, text := range chosen {
		definition, _ := jsontree.Parse(text)
		t := &tool{name: definition.Get("name").Str(), definition: definition}
		if isListed[t.name] {
			continue
		}
		for _, call := range job.Calls {
			if call.Tool == t.name {
				t.candidates = append(t.candidates, call.Params()["arguments"].(jsontext.Value))
			}
		}
		if t.candidates == nil {
			t.candidates = subset.Candidates(ctx, definition.Get("inputSchema"))
		}
		tools, isListed[t.name] = append(tools, t), true
	}
	for _, call := range job.Calls {
		if !isListed[call.Tool] && !slices.Contains(leftOut, call.Tool) {
			return nil, fmt.Errorf("the server has no tool named %s; run mcpfine tokens --table tools to list its tools", call.Tool)
		}
	}
	return tools, nil
}
