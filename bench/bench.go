// Package bench holds what every measurement shares: the job, the calls that the user named, and the rounds.
// Start-up, cold starts and tokens are measured here, and each other measurement in a package below.
// The root package, mcpfine, runs any set of them in one call.
package bench

import (
	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/launcher"
)

// Job is a target, and the part of the record that its measurements go to.
type Job struct {
	Target *launcher.Target
	Result *record.Target
}

// Call is a tool call that the user asked for. mcpfine calls no other real tool.
type Call struct {
	Tool      string
	Arguments jsontext.Value
	// Repeat and Expect say how often to call, and the answer as JSON or as text that it holds.
	Repeat int
	Expect string
}

// Params are the parameters of the call's tools/call request.
func (c Call) Params() map[string]any {
	if c.Arguments == nil {
		c.Arguments = jsontext.Value("{}")
	}
	return map[string]any{"name": c.Tool, "arguments": c.Arguments}
}

// Names that no server has. They are fixed, since servers quote them and the counts must repeat.
const (
	AbsentTool     = "mcpfine_no_such_tool"
	AbsentResource = "mcpfine://no-such-resource"
	AbsentMethod   = "mcpfine/no_such_method"
)
