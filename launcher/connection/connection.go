// Package connection connects to a target: it starts the process, detects the protocol version, and explains any failure.
package connection

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/client/proc"
	"github.com/mcpfine/mcpfine/internal/client/wire"
	"github.com/mcpfine/mcpfine/internal/clock"
	"github.com/mcpfine/mcpfine/internal/secret"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/internal/warning"
	"github.com/mcpfine/mcpfine/launcher"
	"github.com/mcpfine/mcpfine/launcher/install"
)

// Connector opens connections to one target.
type Connector struct {
	Target *launcher.Target
	Masker *secret.Masker
	// URL is the target's URL with its port filled in. Served is the process that listens there, if Serve started one.
	URL    string
	Served *proc.Process
	// MinimalHTTP selects the minimal HTTP client for load tests. See wire.Options.MinimalHTTP.
	MinimalHTTP bool
	// Lasts is how long a connection will be used. A login's token is renewed early if it would expire in that time.
	Lasts time.Duration
	// Grace is how long a server gets to exit.
	Grace         proc.Grace
	unendedEvents atomic.Bool
	// isQuick is true if the last timed launch sent its first reply within wire.QuickStart.
	isQuick bool
}

// NewConnector returns a connector for the target. It does not start the server.
func NewConnector(target *launcher.Target) *Connector {
	c := &Connector{Target: target, URL: target.URL, Grace: proc.DefaultGrace}
	c.Mask()
	return c
}

// Mask rebuilds the connector's masker from the target's secrets and the given additional ones.
func (c *Connector) Mask(more ...string) {
	c.Masker = NewMasker(append(c.Target.AllSecrets(), more...))
	if login := c.Target.Login; login != nil {
		c.Masker.Changing = login.Secrets
	}
}

// Token returns a valid access token from the target's login. It returns "" if there is no login, or if the user passed an
// Authorization header, which takes precedence.
func (c *Connector) Token(ctx context.Context) (string, error) {
	t := c.Target
	if t.Login == nil || t.Header.Get("Authorization") != "" {
		return "", nil
	}
	ctx, cancel := context.WithTimeoutCause(ctx, c.Timeout(), wire.TimeoutError{After: c.Timeout()})
	defer cancel()
	token, err := t.Login.Token(ctx, c.Lasts)
	if err != nil {
		return "", c.describe("log-in", err)
	}
	return token, nil
}

// NewMasker returns a masker for the secrets that also shortens the home and cache folders, whose paths contain the user's name.
func NewMasker(secrets []string) *secret.Masker {
	masker := secret.NewMasker(secrets...)
	if cache, err := install.CacheDir(); err == nil {
		masker.Abbreviate(cache, "$MCPFINE_CACHE")
	}
	return masker
}

// Connection is one connection to a server. Over stdio it also owns the server's process.
type Connection struct {
	*wire.Client
	// Started is the moment just before the spawn, or before connecting.
	Started time.Time
	Process *proc.Process

	connector *Connector
	closed    chan struct{}
	ending    proc.Ending
}

// Prepare does all the setup that can be done before the clock starts. Call Start on the result next.
func (c *Connector) Prepare(ctx context.Context, era string) (*Connection, error) {
	t := c.Target
	options := wire.Options{
		Era:           era,
		Timeout:       t.Client.Timeout,
		MaxMessage:    t.MaxMessage,
		Capabilities:  t.Client.ClientCapabilities,
		MinimalHTTP:   c.MinimalHTTP,
		UnendedEvents: &c.unendedEvents,
	}
	conn := &Connection{connector: c, closed: make(chan struct{})}
	token, err := c.Token(ctx)
	if err != nil {
		return nil, err
	}
	endpoint := wire.Endpoint{URL: c.URL, Header: t.Header, Roots: t.Roots}
	if token != "" {
		endpoint.Bearer = wire.NewBearer(t.Login, token)
	}
	if t.Transport == launcher.SSE {
		conn.Client = wire.NewSSE(endpoint, options)
		return conn, nil
	}
	if c.URL != "" {
		conn.Client = wire.NewHTTP(endpoint, options)
		return conn, nil
	}
	process, err := proc.Prepare(CommandOf(t))
	if err != nil {
		return nil, c.describe("spawn", err)
	}
	conn.Process = process
	conn.Client = wire.NewStdio(process.Stdin, process.Stdout, options)
	return conn, nil
}

// CommandOf returns the command that starts a target, in the target's sandbox if it has one.
func CommandOf(t *launcher.Target) proc.Command {
	return t.Sandbox.Confine(proc.Command{Argv: t.Argv, Env: t.Env, Dir: t.Dir, Inherits: t.Inherits, OwnsContainer: true})
}

// abortAfterExit fails pending requests shortly after the server exits. Waiting for EOF is not enough, because a child of the
// server may keep stdout open.
func (conn *Connection) abortAfterExit() {
	const flushWait = 500 * time.Millisecond
	select {
	case <-conn.Process.Exited():
		time.AfterFunc(flushWait, func() { conn.Abort(wire.ErrClosed) })
	case <-conn.closed:
	}
}

// Start starts the clock and the process.
func (conn *Connection) Start() error {
	if conn.Process == nil {
		conn.Started = clock.Now()
		return nil
	}
	defer conn.Listen()
	if err := conn.Process.Start(); err != nil {
		close(conn.closed)
		return conn.connector.describe("spawn", err)
	}
	conn.Started = conn.Process.Started
	time.AfterFunc(time.Second, conn.abortAfterExit)
	return nil
}

// Dial returns a started connection on which no message has been sent yet.
func (c *Connector) Dial(ctx context.Context, era string) (*Connection, error) {
	conn, err := c.Prepare(ctx, era)
	if err != nil {
		return nil, err
	}
	return conn, conn.Start()
}

// Open returns a connection that has completed the handshake.
func (c *Connector) Open(ctx context.Context, era string) (*Connection, error) {
	conn, err := c.Dial(ctx, era)
	if err != nil {
		return nil, err
	}
	if err := conn.Handshake(ctx); err != nil {
		return nil, err
	}
	return conn, nil
}

// Handshake opens the session on a connection from Dial. If that fails, it closes the connection and explains the failure.
func (conn *Connection) Handshake(ctx context.Context) error {
	if err := conn.Open(ctx, conn.Opening()); err != nil {
		return conn.Fail(err)
	}
	return nil
}

// Connect opens a connection with the target's protocol version. For "auto" it sends initialize first, as most hosts do. If the
// server rejects that, Connect tries the modern protocol in a new process. If a URL rejects POST, Connect tries HTTP+SSE, and
// stores that transport in the target when it works.
func (c *Connector) Connect(ctx context.Context) (*Connection, error) {
	t := c.Target
	if t.Client.Era == wire.Modern {
		return c.Open(ctx, wire.Modern)
	}
	conn, err := c.Open(ctx, wire.Legacy)
	if !rejectsEra(err) {
		return conn, err
	}
	if t.Client.Era != wire.Legacy {
		if modern, modernErr := c.Open(ctx, wire.Modern); modernErr == nil || NeedsToken(modernErr) {
			return modern, modernErr
		}
	}
	if refusal, ok := errors.AsType[wire.Refusal](err); ok && refusal.Status >= 400 && t.Transport == "" {
		t.Transport = launcher.SSE
		old, oldErr := c.Open(ctx, wire.Legacy)
		if _, streamOpened := errors.AsType[wire.EndpointError](oldErr); oldErr == nil || streamOpened || NeedsToken(oldErr) {
			return old, oldErr
		}
		t.Transport = ""
	}
	return nil, err
}

// rejectsEra reports whether a failed handshake means that the server does not support that protocol version.
// Missing credentials, a rate limit or an outage do not mean that.
func rejectsEra(err error) bool {
	if refusal, ok := errors.AsType[wire.Refusal](err); ok {
		return !NeedsToken(err) && refusal.Status != http.StatusTooManyRequests && refusal.Status < 500
	}
	_, notModern := errors.AsType[wire.NotModernError](err)
	return notModern || errors.Is(err, wire.ErrClosed)
}

// NeedsToken reports whether the server rejected a request because of missing or insufficient credentials.
func NeedsToken(err error) bool {
	refusal, ok := errors.AsType[wire.Refusal](err)
	return ok && refusal.IsRejected()
}

// Timeout returns the time limit for a single step.
func (c *Connector) Timeout() time.Duration {
	return cmp.Or(c.Target.Client.Timeout, wire.DefaultTimeout)
}

// Transport returns the name of the target's transport.
func (c *Connector) Transport() string {
	if c.URL == "" {
		return launcher.Stdio
	}
	return cmp.Or(c.Target.Transport, launcher.HTTP)
}

// Tree returns the server's process tree, or nil if mcpfine did not start the server.
func (conn *Connection) Tree() *proc.Process {
	if conn.Process != nil {
		return conn.Process
	}
	return conn.connector.Served
}

// WhileAwake returns a context that ends at the deadline, or earlier if nothing can wake the server before then. Set inFull if the
// user chose the wait. The user may know of a cause outside the server, such as a file that will change.
func (conn *Connection) WhileAwake(ctx context.Context, deadline time.Time, inFull bool) (context.Context, context.CancelFunc) {
	if inFull || conn.Process == nil {
		return context.WithDeadline(ctx, deadline)
	}
	return conn.Process.WhileAwake(ctx, deadline)
}

// Protocol returns what the handshake negotiated, for the record.
func (conn *Connection) Protocol() *record.Protocol {
	return &record.Protocol{
		Era:                conn.Era(),
		Version:            conn.Version,
		Transport:          conn.connector.Transport(),
		ClientCapabilities: conn.connector.Target.Client.ClientCapabilities,
		ServerName:         conn.ServerInfo().Get("name").Str(),
		ServerVersion:      conn.ServerInfo().Get("version").Str(),
	}
}

// Close closes the connection, and over stdio stops the whole process tree. It is safe to call more than once.
func (conn *Connection) Close() proc.Ending {
	select {
	case <-conn.closed:
		return conn.ending
	default:
		close(conn.closed)
	}
	if conn.Process == nil {
		conn.Client.Close()
		conn.ending.OnEOF = true
		return conn.ending
	}
	conn.Closing()
	conn.ending = conn.Process.Stop(conn.connector.Grace)
	conn.Client.Close()
	_ = conn.Process.Stdout.Close()
	conn.connector.shortenGrace(conn.ending)
	return conn.ending
}

// shortenGrace shortens the wait after an EOF or SIGTERM that this server ignored, so that later launches stop sooner.
func (c *Connector) shortenGrace(ending proc.Ending) {
	const brief = 50 * time.Millisecond
	if !ending.OnEOF {
		c.Grace.EOF = brief
	}
	if ending.Killed {
		c.Grace.Term = brief
	}
}

// Finish closes the connection, and adds a warning to the result for each problem that the client tolerated.
func (conn *Connection) Finish(result *record.Target) proc.Ending {
	ending := conn.Close()
	conn.WarnOfFaults(result)
	if stray := conn.Heard().Stray; len(stray) > 0 {
		const noise = "the server wrote text that is not an MCP message to stdout, starting %s with %q; " +
			"strict clients disconnect when that happens, so log to stderr instead"
		result.Warn(warning.StdoutNoise, fmt.Sprintf(noise, stray[0].When, conn.connector.Masker.Head(stray[0].Text, sampleBytes)))
	}
	if ending.ContainerErr != nil {
		result.Warn(warning.ContainerLeft, ending.ContainerErr.Error())
	}
	if !ending.OnEOF {
		result.Warn(warning.IgnoresEOF,
			"the server kept running after its stdin was closed, so mcpfine had to terminate it; make the server exit when stdin closes")
	} else if len(ending.Signalled) > 0 {
		left := strings.Join(ending.Signalled, ", ")
		result.Warn(warning.LeavesChildren, "the server exited and left "+left+" running, which mcpfine then terminated")
	}
	return ending
}

// WarnOfFaults adds a warning to the result for each kind of protocol fault that the client tolerated.
func (conn *Connection) WarnOfFaults(result *record.Target) {
	for _, fault := range conn.Heard().Faults {
		message := fault.Message
		if fault.ID == warning.SessionRenewed {
			message += " " + show.Plural(fault.Times, "time")
		}
		result.Warn(fault.ID, message)
	}
}

// sampleBytes is the most bytes of stray output that a message quotes.
const sampleBytes = 80

// NoteNoise records the server's stray stdout lines, if the result is the base or head of a comparison.
// Call it only for a launch that is the same on both sides, so that their lines can be compared.
func (conn *Connection) NoteNoise(result *record.Target) {
	for _, line := range conn.Heard().Noise {
		if result.Side != "" {
			result.Noise = wire.WithNoise(result.Noise, conn.connector.Masker.Head(line, sampleBytes))
		}
	}
}
