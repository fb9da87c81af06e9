package engine

import (
	"path/filepath"
	"strings"

	"github.com/mcpfine/mcpfine/bench/script"
	"github.com/mcpfine/mcpfine/internal/jsontree"
	"github.com/mcpfine/mcpfine/launcher"
)

// withVariables fills ${NAME} in the strings of the calls' arguments. One that has no value stays, since it may be the tool's own text.
func withVariables(calls []script.Call, target *launcher.Target, known map[string]string) (filled []script.Call) {
	fill := func(reference string) string {
		if _, value, hasValue := target.Resolve(strings.Trim(reference, "${}"), known); hasValue {
			return script.Escaped(value)
		}
		return reference
	}
	for _, call := range calls {
		if arguments, err := jsontree.Parse(call.Arguments); err == nil && variable.Match(call.Arguments) {
			arguments.Walk(func(n *jsontree.Node) {
				if n.Is('"') {
					n.Text = variable.ReplaceAllStringFunc(n.Text, fill)
				}
			})
			call.Arguments = arguments.Compact()
		}
		filled = append(filled, call)
	}
	return filled
}

// variablesOf are those of --env. PWD is where the server starts, which under --base-ref is in its side's own tree.
func variablesOf(target *launcher.Target, env []string) map[string]string {
	known := map[string]string{}
	known["PWD"], _ = filepath.Abs(target.Dir)
	for _, pair := range env {
		name, value, _ := strings.Cut(pair, "=")
		known[name] = value
	}
	return known
}
