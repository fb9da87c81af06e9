// Package check probes a server for protocol faults, hygiene, error disclosure and authorization.
// It calls a real tool only when the user names it.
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

// Options say what to probe and what fails.
type Options struct {
	Counter *tokens.Counter
	// Only, if given, names the checks to run. The era matrix is then left out.
	Only []string
	// Allow names failures that are known. Strict makes a failed SHOULD block too.
	Allow  []string
	Strict bool
	// Calls are made once, in the first era that the server speaks.
	Calls []script.Call
	// Tokens holds a bearer token for any of TokenKinds. With SigningKey they are signed here, as HS256.
	Tokens     map[string]string
	SigningKey string
	// Settle is how long a list that may change is given to do so.
	Settle time.Duration
}

// checker is one target being checked.
type checker struct {
	Options
	ctx       context.Context
	connector *connection.Connector
	result    *record.Target
	identify  func(context.Context, *connection.Connection)
	seen      *record.Behaviour
	checks    map[string]*record.Check
	// spoken lists the eras that opened, and refusals holds the error of each that did not.
	spoken   []string
	refusals map[string]error
	// patience bounds a wait on which no verdict rests.
	patience time.Duration
	// lost says why no more can be asked of the server.
	lost error
	// revisions lists the legacy revisions that are served, and is nil until they have been asked for.
	revisions []string
	// called is set once the named calls have been made.
	called bool
	// pagesItsLists is true if the tools came in several pages.
	pagesItsLists bool
}

// Run probes each era in a fresh process or connection. A server that opens in neither is one error.
func Run(ctx context.Context, job *bench.Job, options Options) {
	target := *job.Target
	target.Header = maps.Clone(target.Header)
	c := &checker{
		Options:   options,
		ctx:       ctx,
		connector: connection.NewConnector(&target),
		result:    job.Result,
		identify:  job.Identify,
		seen:      &record.Behaviour{Works: map[string]string{"connects": record.Pass}},
		checks:    map[string]*record.Check{},
		refusals:  map[string]error{},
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
		sdk.Attribute(job.Result, c.pagesItsLists)
		c.connector.Record(ctx, job.Result, "check", c.lost)
	}
}

func (c *checker) probeEras() error {
	started := time.Now()
	first, err := c.connector.Connect(c.ctx)
	c.patience = min(2*time.Second+3*time.Since(started), c.connector.Timeout())
	hasCredentials := len(c.connector.Target.Header) > 0 || c.connector.Target.Login != nil
	if connection.NeedsToken(err) && !hasCredentials && len(c.Calls) == 0 { // credentials that are refused are an error
		c.result.Warn(warning.NeedsToken, "only authorization was checked: "+err.Error())
		c.seen.Works["connects"] = record.Fail
		unopened := &prober{checker: c, era: eraRefused(err)}
		unopened.run(func(p probe) bool { return p.transport == protected })
		return nil
	}
	if err != nil {
		return err
	}
	if c.result.Protocol == nil {
		c.result.Protocol = first.Protocol()
	}
	c.spoken = []string{first.Era()}
	c.finish(first) // a server need not be able to run twice at once
	if other := wire.OtherEra(first.Era()); c.askedEra() == "" && c.tryEra(other) {
		c.spoken = append(c.spoken, other)
	}
	c.noteEras()
	for _, era := range c.spoken {
		s, err := c.connector.Open(c.ctx, era)
		if err != nil {
			c.lost = cmp.Or(c.lost, err)
			break
		}
		p := &prober{checker: c, era: era, Connection: s}
		p.run(func(probe) bool { return true })
	}
	return nil
}

// eraRefused is the era of the opening that an error came from.
func eraRefused(err error) string {
	if step, ok := errors.AsType[*wire.StepError](err); ok && step.Step == "server/discover" {
		return modern
	}
	return legacy
}

func (c *checker) askedEra() string {
	if era := c.connector.Target.Client.Era; era != "auto" {
		return era
	}
	return ""
}

func (c *checker) speaks(era string) bool { return slices.Contains(c.spoken, era) }

func (c *checker) wants(id string) bool { return len(c.Only) == 0 || slices.Contains(c.Only, id) }

// IDs lists every check, in order.
func IDs() (ids []string) {
	for _, p := range probes {
		ids = append(ids, p.id)
	}
	return ids
}
