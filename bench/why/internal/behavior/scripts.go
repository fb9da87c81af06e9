package behavior

import (
	"bytes"
	"context"
	"slices"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpfine/mcpfine/bench/script"
	"github.com/mcpfine/mcpfine/internal/jsontree"
	"github.com/mcpfine/mcpfine/internal/subset"
)

// scriptsFor returns the call sequences to run. The first has all calls in order, to test state that one call leaves for the next.
// The others each have one call and the calls whose results it uses, to catch a call that only works after another has loaded something.
func scriptsFor(calls []script.Call) [][]script.Call {
	scripts := [][]script.Call{calls}
	for i := 1; i < len(calls); i++ {
		alone := []script.Call{calls[i]}
		for _, earlier := range slices.Backward(calls[:i]) {
			usesItsResult := func(later script.Call) bool { return bytes.Contains(later.Arguments, []byte("{{"+earlier.Tool)) }
			if slices.ContainsFunc(alone, usesItsResult) {
				alone = slices.Insert(alone, 0, earlier)
			}
		}
		scripts = append(scripts, alone)
	}
	return scripts
}

// generateCalls returns calls to each tool that the user did not name: one with its required arguments, and one with all of them.
func generateCalls(ctx context.Context, tools []string, named []script.Call) (calls []script.Call) {
	for _, text := range tools {
		definition, _ := jsontree.Parse([]byte(text))
		name := definition.Get("name").Str()
		if slices.ContainsFunc(named, func(call script.Call) bool { return call.Tool == name }) {
			continue
		}
		candidates := subset.Candidates(ctx, definition.Get("inputSchema"))
		for _, arguments := range candidates[:min(2, len(candidates))] {
			calls = append(calls, script.Call{Tool: name, Arguments: jsontext.Value(script.Escaped(string(arguments)))})
		}
	}
	return calls
}

// addGeneratedScripts makes the generated calls, and adds those that get a prompt response as scripts. A launch for each call would take
// minutes. Instead the calls also run in reverse order, which catches a call that only works after another.
func (b *Baseline) addGeneratedScripts(ctx context.Context) error {
	const patience, mostLaunches = 3 * time.Second, 8
	remaining := generateCalls(ctx, b.listing.tools, b.calls.Named)
	var answered []script.Call
	for launches := 0; len(remaining) > 0 && launches < mostLaunches; launches++ {
		seen, err := b.observe(ctx, b.server, remaining, patience)
		if err != nil {
			return err
		}
		count := len(seen.answers)
		if count > 0 {
			b.add(remaining[:count], seen)
			answered = append(answered, remaining[:count]...)
		}
		remaining = remaining[count:]
		if len(remaining) > 0 {
			stuck := remaining[0].Tool
			remaining = slices.DeleteFunc(slices.Clone(remaining), func(call script.Call) bool { return call.Tool == stuck })
		}
	}
	if len(answered) < 2 {
		return nil
	}
	slices.Reverse(answered)
	seen, err := b.observe(ctx, b.server, answered, patience)
	b.add(answered, seen)
	return err
}
