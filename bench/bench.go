// Package bench holds what every measurement shares: the options, the job, the rounds, and the form in which a
// measurement describes itself. Each measurement is a package below, and the package measurements lists them.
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
	"github.com/mcpfine/mcpfine/launcher/connection"
	"github.com/mcpfine/mcpfine/launcher/server"
)

// Job is a target, what is asked of it, and the part of the record that its measurements go to.
type Job struct {
	Target *launcher.Target
	Result *record.Target
	Request
	// Tokens are bearer tokens by kind. KeyVariable, if set, is how the server takes a key with which to sign them.
	Tokens      map[string]string
	KeyVariable string
	// Identity is set by the first launch that lists the tools.
	Identity *server.Identity
	// Lists is what the server has listed in all its launches.
	Lists Lists
	// Transcript is what the server said, for a stand-in to say again.
	Transcript Transcript
	// Companion, if set, takes a turn in each round of the job's start-up.
	Companion Contender
}

// Identify finds out what the server is, unless an earlier launch has. The session must have listed its tools.
func (j *Job) Identify(ctx context.Context, s *connection.Connection) {
	if j.Identity == nil {
		j.Identity = server.Observe(ctx, j.Target, s)
		j.Result.Identity = j.Identity.Record()
	}
}

// Secrets lists the target's secrets, and those in its replies so far, such as the token that a login tool returns.
func (j *Job) Secrets() []string {
	secrets := j.Target.AllSecrets()
	for _, p := range j.Result.Payloads {
		if p.Body != nil {
			secrets = slices.Concat(secrets, secret.InResult(p.Body.Text), secret.InResult(string(p.Envelope)))
		}
	}
	return secrets
}

// SettleTime is how long a job's server is watched after its first list. With ifDeclared, that is only for one that says
// that its list may change.
func (j *Job) SettleTime(o Options) (length time.Duration, ifDeclared bool) {
	switch {
	case o.Settle != nil:
		return *o.Settle, false
	case j.Wants(MeasureSettled):
		return JudgedSettle, false
	}
	return DefaultSettle, true
}

// Names that no server has. They are fixed, since servers quote them and the counts must repeat.
const (
	AbsentTool     = "mcpfine_no_such_tool"
	AbsentResource = "mcpfine://no-such-resource"
	AbsentMethod   = "mcpfine/no_such_method"
)

// Transcript holds a server's words beside its tools and instructions, which are in the record.
type Transcript struct {
	// Lists has the resources, templates and prompts that it declares, by the method that lists them.
	Lists map[string][]jsontext.Value
	Calls []MadeCall
}

// MadeCall is a named call as it was sent, and the server's reply.
type MadeCall struct {
	Tool      string
	Arguments jsontext.Value
	Reply     *wire.Reply
}
