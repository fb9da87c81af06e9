package engine

import (
	"path/filepath"
	"strings"

	"github.com/mcpfine/mcpfine/bench/script"
	"github.com/mcpfine/mcpfine/internal/jsontree"
	"github.com/mcpfine/mcpfine/launcher"
)

// withVariables replaces ${NAME} in the strings of the calls' arguments. An unknown variable is left as it is,
// because the text may be meant for the tool.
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

// variablesOf returns the --env variables, plus PWD: the server's working directory, which differs for each side under --base-ref.
func variablesOf(target *launcher.Target, env []string) map[string]string {
	known := map[string]string{}
	known["PWD"], _ = filepath.Abs(target.Dir)
	for _, pair := range env {
		name, value, _ := strings.Cut(pair, "=")
		known[name] = value
	}
	return known
}
