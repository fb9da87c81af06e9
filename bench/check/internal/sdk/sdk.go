// Package sdk recognizes failed checks that a server's SDK causes, so that the server's author is not blamed for them.
package sdk

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
)

// behavior is a failure of a server that has one tool and no other code. The words are those of the SDK's own reply.
type behavior struct {
	check string
	sdks  []string
	words string
}

var (
	python     = []string{"mcp", "fastmcp"}
	typeScript = []string{"@modelcontextprotocol/sdk", "@modelcontextprotocol/server"}
)

var behaviors = []behavior{
	{"unknown-method", python, "Invalid request parameters"},
	{"unknown-tool", python, "Unknown tool: "},
	{"unknown-tool", typeScript, "Tool mcpfine_no_such_tool not found"},
	{"unknown-prompt", python, "Unknown prompt: "},
	{"unknown-resource", python, "Unknown resource: "},
	{"unknown-resource", python, "Resource not found: "},
	{"bad-cursor", slices.Concat(python, typeScript), `"result":`},
}

// Attribute marks the failed checks that are the SDK's doing, and replaces their advice.
func Attribute(target *record.Target) {
	id := target.Identity
	for i, check := range target.Checks {
		isKnown := func(b behavior) bool {
			return b.check == check.ID && slices.Contains(b.sdks, id.SDK) && strings.Contains(check.Reply, b.words)
		}
		if id == nil || check.Outcome != record.Fail || !slices.ContainsFunc(behaviors, isKnown) {
			continue
		}
		name := strings.TrimSpace(id.SDK + " " + id.SDKVersion)
		target.Checks[i].CausedBy = name
		target.Checks[i].Fix = fmt.Sprintf("This is the default behavior of the SDK, %s. Try a newer version, or accept it with --allow "+
			"%s.",
			name, check.ID)
	}
}
