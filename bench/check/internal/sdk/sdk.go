// Package sdk has what the checks know about MCP's SDKs: the failures that they cause in any server, and their strictest client.
package sdk

import (
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/record"
)

// behavior is a failure of a server that has one tool and no other code. The words are those of the SDK's own reply.
type behavior struct {
	check       string
	sdks        []string
	words, form string
}

// The forms of a reply.
const (
	anError    = `"error":`
	aToolError = `"isError":true`
	aResult    = `"result":`
)

var (
	python     = []string{"mcp", "fastmcp"}
	typeScript = []string{"@modelcontextprotocol/sdk", "@modelcontextprotocol/server"}
)

var behaviors = []behavior{
	{"unknown-method", python, "Invalid request parameters", anError},
	{"unknown-tool", python, "Unknown tool: ", aToolError},
	{"unknown-tool", typeScript, "-32602: Tool " + bench.AbsentTool + " not found", aToolError},
	{"unknown-prompt", python, "Unknown prompt: ", anError},
	{"unknown-resource", python, "Unknown resource: ", anError},
	{"unknown-resource", python, "Resource not found: ", anError},
	{"bad-cursor", slices.Concat(python, typeScript), "", aResult},
}

// Attribute marks the failed checks that are the SDK's doing, and replaces their advice. A server that pages its lists reads
// cursors with its own code.
func Attribute(target *record.Target, pagesItsLists bool) {
	id := target.Identity
	for i, check := range target.Checks {
		isKnown := func(b behavior) bool {
			return b.check == check.ID && slices.Contains(b.sdks, id.SDK) && strings.Contains(check.Reply, b.words) &&
				strings.Contains(check.Reply, b.form) && (b.check != "bad-cursor" || !pagesItsLists)
		}
		if id == nil || check.Outcome != record.Fail || !slices.ContainsFunc(behaviors, isKnown) {
			continue
		}
		name := strings.TrimSpace(id.SDK + " " + id.SDKVersion)
		target.Checks[i].CausedBy = name
		target.Checks[i].Fix = "This is the default behavior of the SDK, " + name + ". " +
			"Try a newer version, or accept it with --allow " + check.ID + "."
	}
}
