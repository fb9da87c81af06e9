package section

import (
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
)

// builtIn has a readable name for each server in the built-in suite. The cryptic ids are explained below each table.
var builtIn = []struct {
	id, name  string
	isCryptic bool
}{
	{"go", "Go SDK", false},
	{"ts-v1", "TypeScript SDK v1", true},
	{"ts-v2", "TypeScript SDK v2", true},
	{"python", "Python SDK", false},
	{"python-bare", "Python with no SDK", true},
	{"rust", "Rust SDK", false},
	{"fastmcp", "FastMCP", false},
	{"java", "Java SDK", false},
	{"near-empty-node", "empty Node server", false},
	{"near-empty-python", "empty Python server", false},
	{"memory", "server-memory", true},
	{"time", "mcp-server-time", true},
}

func (r *Run) isOfBuiltInSuite(t *record.Target) bool {
	return t.Server == r.Recorded(t).Server && (IsIncident(t) || slices.ContainsFunc(r.Whole.Targets, IsIncident) && t.Launcher != "")
}

// ReadableServer returns the name of a target's server for use in a chart or a sentence.
func (r *Run) ReadableServer(t *record.Target) string {
	for _, server := range builtIn {
		if server.id == t.Server && r.isOfBuiltInSuite(t) {
			return server.name
		}
	}
	return t.Server
}

// Key returns a note that explains the targets' names, or "" if they need no explanation.
func (r *Run) Key(targets []*record.Target) string {
	var terms []string
	for _, server := range builtIn {
		isShown := func(t *record.Target) bool {
			return t.Server == server.id && r.isOfBuiltInSuite(t) && !r.OwnNames[t.Name]
		}
		if server.isCryptic && slices.ContainsFunc(targets, isShown) {
			terms = append(terms, server.id+" is "+server.name)
		}
	}
	if terms == nil {
		return ""
	}
	return "Targets are named server/launcher; " + strings.Join(terms, ", ") + "."
}
