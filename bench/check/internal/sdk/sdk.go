// Package sdk recognizes the check failures that an MCP SDK causes in every server, and runs the strictest SDK client.
package sdk

import (
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/record"
)

// behavior is a check failure that occurs even in a minimal server with one tool. It is recognized by a message from the SDK's
// reply and by the form of that reply.
type behavior struct {
	check         string
	sdks          []string
	message, form string
}

// JSON fragments that identify the form of a reply.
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

// Attribute marks the failed checks that the SDK causes, and replaces their fix. It does not blame the SDK for bad-cursor if the
// server paginates its lists, because such a server reads cursors in its own code.
func Attribute(target *record.Target, paginates bool) {
	id := target.Identity
	for i, check := range target.Checks {
		isKnown := func(b behavior) bool {
			return b.check == check.ID && slices.Contains(b.sdks, id.SDK) && strings.Contains(check.Reply, b.message) &&
				strings.Contains(check.Reply, b.form) && (b.check != "bad-cursor" || !paginates)
		}
		if id == nil || check.Outcome != record.Fail || !slices.ContainsFunc(behaviors, isKnown) {
			continue
		}
		name := strings.TrimSpace(id.SDK + " " + id.SDKVersion)
		target.Checks[i].CausedBy = name
		target.Checks[i].Fix = "This is the default behavior of " + name + ". " +
			"Try a newer version of the SDK, or accept the failure with --allow " + check.ID + "."
	}
}
