// Package bench holds what all measurements share: options, jobs, rounds, and the Measurement type that describes each of them.
// Each measurement is a subpackage, and package measurements lists them.
package bench

import (
	"slices"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"context"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/client/wire"
	"github.com/mcpfine/mcpfine/internal/secret"
	"github.com/mcpfine/mcpfine/launcher"
	"github.com/mcpfine/mcpfine/launcher/backend"
	"github.com/mcpfine/mcpfine/launcher/connection"
	"github.com/mcpfine/mcpfine/launcher/server"
)

// Job is a target together with what to measure on it, and the part of the record that receives the results.
type Job struct {
	Target *launcher.Target
	Result *record.Target
	Request
	// Tokens has bearer tokens by kind. KeyVariable, if set, is the variable through which the server accepts a key for signing them.
	Tokens      map[string]string
	KeyVariable string
	// Identity is set by the first launch that lists the tools.
	Identity *server.Identity
	// Lists tracks the tool lists that the server returned across its launches.
	Lists Lists
	// Transcript holds the server's responses, so that a mock server can replay them to a host.
	Transcript Transcript
	// Companion, if set, is sampled in each round in which the job's startup is timed.
	Companion Sampler
	// Replayer is set if the server's requests are answered from a recording.
	Replayer *backend.Replayer

	authority *backend.Authority
}

// Identify finds out what the server is, unless an earlier launch already did. The connection must have listed the tools.
func (j *Job) Identify(ctx context.Context, s *connection.Connection) {
	if j.Result.Protocol == nil {
		j.Result.Protocol = s.Protocol()
	}
	if j.Identity == nil {
		j.Identity = server.Observe(ctx, j.Target, s)
		j.Result.Identity = j.Identity.Record()
	}
}

// Secrets returns the target's secrets, and any found in its responses so far, such as a token that a login tool returned.
func (j *Job) Secrets() []string {
	secrets := j.Target.AllSecrets()
	for _, p := range j.Result.Payloads {
		if p.Body != nil {
			secrets = slices.Concat(secrets, secret.InResult(p.Body.Text), secret.InResult(string(p.Envelope)))
		}
	}
	return secrets
}

// SettleTime returns how long to wait for changes after the server's first tools/list. If ifDeclared is true,
// the wait only applies to a server that declares that its list can change.
func (j *Job) SettleTime(o Options) (length time.Duration, ifDeclared bool) {
	switch {
	case o.Settle != nil:
		return *o.Settle, false
	case j.Wants(MeasureSettled):
		return SettleForVerdict, false
	}
	return DefaultSettle, true
}

// Names that no server defines. They are constants, because servers quote them in errors and token counts must be repeatable.
const (
	AbsentTool     = "mcpfine_no_such_tool"
	AbsentResource = "mcpfine://no-such-resource"
	AbsentMethod   = "mcpfine/no_such_method"
)

// Transcript holds a server's responses, other than its tools and instructions, which are in the record.
type Transcript struct {
	// Lists has the server's resources, templates and prompts, keyed by the method that lists them.
	Lists map[string][]jsontext.Value
	Calls []MadeCall
}

// MadeCall is a tool call as it was sent, with the server's response.
type MadeCall struct {
	Tool      string
	Arguments jsontext.Value
	Reply     *wire.Reply
}
