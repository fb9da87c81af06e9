// Package check tests a server for protocol violations, bad practices, leaky error messages and authorization mistakes.
// It only calls a real tool when the user names that tool.
package check

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/check/internal/sdk"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/bench/script"
	"github.com/mcpfine/mcpfine/internal/client/wire"
	"github.com/mcpfine/mcpfine/internal/warning"
	"github.com/mcpfine/mcpfine/launcher/connection"
	"github.com/mcpfine/mcpfine/tokens"
)

// Options selects the checks to run and decides which failures fail the command.
type Options struct {
	Counter *tokens.Counter
	// Only lists the checks to run. If it is set, the facts about protocol version support are not collected.
	Only []string
	// Allow lists the checks that may fail. Strict makes a failed SHOULD check fail the command too.
	Allow  []string
	Strict bool
	// Calls are made once, using the first protocol version that the server supports.
	Calls []script.Call
	// Tokens maps any of TokenKinds to a bearer token. If SigningKey is set, mcpfine signs the tokens itself with HS256.
	Tokens     map[string]string
	SigningKey string
	// Settle is how long to wait for the tool list to change, if the server declares listChanged.
	// Unless WaitsInFull is set, the wait ends early if nothing can wake the server.
	Settle      time.Duration
	WaitsInFull bool
}

// checker holds the state of checking one target.
type checker struct {
	Options
	ctx       context.Context
	connector *connection.Connector
	result    *record.Target
	identify  func(context.Context, *connection.Connection)
	seen      *record.Behaviour
	checks    map[string]*record.Check
	// supportedEras lists the eras (legacy, modern) in which a session opened. openErrors has the error for each era that failed to open.
	supportedEras []string
	openErrors    map[string]error
	// shortTimeout is a short timeout for waits that cannot fail a check.
	shortTimeout time.Duration
	// fatalErr is the error that prevents further requests to the server, if any.
	fatalErr error
	// revisions lists the legacy protocol versions that the server supports. It is nil until servedRevisions runs.
	// negotiated is the result of an initialize request for the modern version.
	revisions  []string
	negotiated negotiation
	// second is the process that inSecondSession keeps for the next probe.
	second *connection.Connection
	// fallbackCost describes what it costs a client to try the modern protocol first on a legacy server.
	fallbackCost string
	// called is set once the named calls have been made.
	called bool
	// paginates is true if tools/list returned more than one page.
	paginates bool
}

// Run checks the legacy and the modern protocol, each in a new process or connection. If the server supports neither, Run records
// a single error.
func Run(ctx context.Context, job *bench.Job, options Options) {
	target := *job.Target
	target.Header = maps.Clone(target.Header)
	c := &checker{
		Options:    options,
		ctx:        ctx,
		connector:  connection.NewConnector(&target),
		result:     job.Result,
		identify:   job.Identify,
		seen:       &record.Behaviour{Works: map[string]string{"connects": record.Pass}},
		checks:     map[string]*record.Check{},
		openErrors: map[string]error{},
	}
	defer c.connector.Stop()
	err := c.connector.Serve(ctx)
	if err == nil {
		c.prepareTokens()
		err = c.probeEras()
	}
	c.connector.Record(ctx, job.Result, "connect", err)
	if err == nil && ctx.Err() == nil {
		c.conclude()
		sdk.Attribute(job.Result, c.paginates)
		c.connector.Record(ctx, job.Result, "check", c.fatalErr)
	}
}

func (c *checker) probeEras() error {
	started := time.Now()
	first, err := c.connector.Connect(c.ctx)
	c.shortTimeout = min(2*time.Second+3*time.Since(started), c.connector.Timeout())
	hasCredentials := len(c.connector.Target.Header) > 0 || c.connector.Target.Login != nil
	if connection.NeedsToken(err) && !hasCredentials && len(c.Calls) == 0 { // rejected credentials are an error instead
		c.result.Warn(warning.NeedsToken, "only the authorization checks ran, because the server needs a token: "+err.Error())
		c.seen.Works["connects"] = record.Fail
		unopened := &prober{checker: c, era: rejectedEra(err)}
		unopened.run(func(p probe) bool { return p.transport == protected })
		return nil
	}
	if err != nil {
		return err
	}
	if c.result.Protocol == nil {
		c.result.Protocol = first.Protocol()
	}
	c.supportedEras = []string{first.Era()}
	// A new process is slow, so the first one is used for the checks. The modern checks need to know about the legacy protocol first.
	isChecked := first.Process != nil && first.Era() == legacy
	if isChecked {
		(&prober{checker: c, era: legacy, Connection: first}).run(func(probe) bool { return true })
	}
	c.finish(first) // some servers cannot run twice at the same time
	if other := wire.OtherEra(first.Era()); c.askedEra() == "" && c.tryEra(other) {
		c.supportedEras = append(c.supportedEras, other)
	}
	checkFacts := c.seen.Facts // these are listed after the protocol versions
	c.seen.Facts = nil
	c.noteEras()
	c.seen.Facts = append(c.seen.Facts, checkFacts...)
	for _, era := range c.supportedEras {
		if isChecked && era == legacy {
			continue
		}
		s, err := c.connector.Open(c.ctx, era)
		if err != nil {
			c.fatalErr = cmp.Or(c.fatalErr, err)
			break
		}
		p := &prober{checker: c, era: era, Connection: s}
		p.run(func(probe) bool { return true })
	}
	return nil
}

// rejectedEra returns the era of the opening request that caused err.
func rejectedEra(err error) string {
	if step, ok := errors.AsType[*wire.StepError](err); ok && step.Step == "server/discover" {
		return modern
	}
	return legacy
}

// askedEra returns the era that the user chose with --era, or "" for auto.
func (c *checker) askedEra() string {
	if era := c.connector.Target.Client.Era; era != "auto" {
		return era
	}
	return ""
}

func (c *checker) supports(era string) bool { return slices.Contains(c.supportedEras, era) }

func (c *checker) wants(id string) bool { return len(c.Only) == 0 || slices.Contains(c.Only, id) }

// IDs returns the id of every check, in order.
func IDs() (ids []string) {
	for _, p := range probes {
		ids = append(ids, p.id)
	}
	return ids
}
