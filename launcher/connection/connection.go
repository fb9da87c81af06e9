// Package connection connects to a target: it starts the process, finds the era, and says what went wrong.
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

// Connector opens sessions with one target.
type Connector struct {
	Target *launcher.Target
	Masker *secret.Masker
	// URL is the target's, with its port filled in, and Served is the process behind it if Serve started one.
	URL    string
	Served *proc.Process
	// Lean is passed on to the wire.
	Lean bool
	// Lasts is how long a session must be able to go on, beyond a few minutes.
	Lasts         time.Duration
	grace         proc.Grace
	unendedEvents atomic.Bool
	// isQuick is true if the last timed launch greeted within wire.QuickStart.
	isQuick bool
}

// NewConnector starts nothing yet.
func NewConnector(target *launcher.Target) *Connector {
	h := &Connector{Target: target, URL: target.URL, grace: proc.DefaultGrace}
	h.Mask()
	return h
}

// Mask has the host mask the target's secrets, and these too.
func (h *Connector) Mask(more ...string) {
	h.Masker = NewMasker(append(h.Target.AllSecrets(), more...))
	if login := h.Target.Login; login != nil {
		h.Masker.Changing = login.Secrets
	}
}

// Token is a fresh one of the target's log-in. It is empty if there is none, or if a header that the user gave wins.
func (h *Connector) Token(ctx context.Context) (string, error) {
	t := h.Target
	if t.Login == nil || t.Header.Get("Authorization") != "" {
		return "", nil
	}
	ctx, cancel := context.WithTimeoutCause(ctx, h.Timeout(), wire.TimeoutError{After: h.Timeout()})
	defer cancel()
	token, err := t.Login.Token(ctx, h.Lasts)
	if err != nil {
		return "", h.describe("log-in", err)
	}
	return token, nil
}

// NewMasker masks secrets, and the folders that name the user.
func NewMasker(secrets []string) *secret.Masker {
	masker := secret.NewMasker(secrets...)
	if cache, err := install.CacheDir(); err == nil {
		masker.Abbreviate(cache, "$MCPFINE_CACHE")
	}
	return masker
}

// Connection is one connection, and over stdio one process.
type Connection struct {
	*wire.Client
	// Started is the moment just before the spawn, or before connecting.
	Started time.Time
	Process *proc.Process

	connector *Connector
	closed    chan struct{}
	ending    proc.Ending
}

// Prepare does all that can be done for a session before its clock starts.
func (h *Connector) Prepare(ctx context.Context, era string) (*Connection, error) {
	t := h.Target
	options := wire.Options{
		Era:           era,
		Timeout:       t.Client.Timeout,
		MaxMessage:    t.MaxMessage,
		Capabilities:  t.Client.ClientCapabilities,
		Lean:          h.Lean,
		UnendedEvents: &h.unendedEvents,
	}
	s := &Connection{connector: h, closed: make(chan struct{})}
	token, err := h.Token(ctx)
	if err != nil {
		return nil, err
	}
	endpoint := wire.Endpoint{URL: h.URL, Header: t.Header, Roots: t.Roots}
	if token != "" {
		endpoint.Bearer = wire.NewBearer(t.Login, token)
	}
	if t.Transport == launcher.SSE {
		s.Client = wire.NewSSE(endpoint, options)
		return s, nil
	}
	if h.URL != "" {
		s.Client = wire.NewHTTP(endpoint, options)
		return s, nil
	}
	process, err := proc.Prepare(CommandOf(t))
	if err != nil {
		return nil, h.describe("spawn", err)
	}
	s.Process = process
	s.Client = wire.NewStdio(process.Stdin, process.Stdout, options)
	return s, nil
}

// CommandOf is the process that a target starts.
func CommandOf(t *launcher.Target) proc.Command {
	return t.Sandbox.Confine(proc.Command{Argv: t.Argv, Env: t.Env, Dir: t.Dir, Inherits: t.Inherits, OwnsContainer: true})
}

// A child of the server may hold stdout open after the server has died.
func (s *Connection) abortAfterExit() {
	const lastWords = 500 * time.Millisecond
	select {
	case <-s.Process.Exited():
		time.AfterFunc(lastWords, func() { s.Abort(wire.ErrClosed) })
	case <-s.closed:
	}
}

// Start starts the clock and the process.
func (s *Connection) Start() error {
	if s.Process == nil {
		s.Started = clock.Now()
		return nil
	}
	defer s.Listen()
	if err := s.Process.Start(); err != nil {
		close(s.closed)
		return s.connector.describe("spawn", err)
	}
	s.Started = s.Process.Started
	time.AfterFunc(time.Second, s.abortAfterExit)
	return nil
}

// Dial gives a session in which nothing has been said yet.
func (h *Connector) Dial(ctx context.Context, era string) (*Connection, error) {
	s, err := h.Prepare(ctx, era)
	if err != nil {
		return nil, err
	}
	return s, s.Start()
}

// Open gives a session whose handshake is done.
func (h *Connector) Open(ctx context.Context, era string) (*Connection, error) {
	s, err := h.Dial(ctx, era)
	if err != nil {
		return nil, err
	}
	if err := s.Open(ctx, s.Opening()); err != nil {
		return nil, s.Fail(err)
	}
	return s, nil
}

// Connect opens a session in the target's era. For "auto" it tries initialize first, as most hosts do,
// and turns to the modern era, in a fresh process, when that is refused. A URL that takes no POST
// is tried as HTTP+SSE, and the target remembers that.
func (h *Connector) Connect(ctx context.Context) (*Connection, error) {
	t := h.Target
	if t.Client.Era == wire.Modern {
		return h.Open(ctx, wire.Modern)
	}
	s, err := h.Open(ctx, wire.Legacy)
	if !refusesEra(err) {
		return s, err
	}
	if t.Client.Era != wire.Legacy {
		if modern, modernErr := h.Open(ctx, wire.Modern); modernErr == nil || NeedsToken(modernErr) {
			return modern, modernErr
		}
	}
	if refusal, ok := errors.AsType[wire.Refusal](err); ok && refusal.Status >= 400 && t.Transport == "" {
		t.Transport = launcher.SSE
		old, oldErr := h.Open(ctx, wire.Legacy)
		if _, streamOpened := errors.AsType[wire.EndpointError](oldErr); oldErr == nil || streamOpened || NeedsToken(oldErr) {
			return old, oldErr
		}
		t.Transport = ""
	}
	return nil, err
}

// refusesEra reports whether a failed opening says that the server does not speak that era.
// A lack of credentials, a rate limit or an outage says nothing of it.
func refusesEra(err error) bool {
	if refusal, ok := errors.AsType[wire.Refusal](err); ok {
		return !NeedsToken(err) && refusal.Status != http.StatusTooManyRequests && refusal.Status < 500
	}
	_, notModern := errors.AsType[wire.NotModernError](err)
	return notModern || errors.Is(err, wire.ErrClosed)
}

// NeedsToken reports whether the server turned a request away for its credentials.
func NeedsToken(err error) bool {
	refusal, ok := errors.AsType[wire.Refusal](err)
	return ok && refusal.TurnedAway()
}

// Timeout is how long any one step may take.
func (h *Connector) Timeout() time.Duration {
	return cmp.Or(h.Target.Client.Timeout, wire.DefaultTimeout)
}

// Transport names how the target is reached.
func (h *Connector) Transport() string {
	if h.URL == "" {
		return launcher.Stdio
	}
	return cmp.Or(h.Target.Transport, launcher.HTTP)
}

// Tree is the server's process, or nil for one that runs elsewhere.
func (s *Connection) Tree() *proc.Process { return cmp.Or(s.Process, s.connector.Served) }

// Protocol describes an open session for the record.
func (s *Connection) Protocol() *record.Protocol {
	return &record.Protocol{
		Era:                s.Era(),
		Version:            s.Version,
		Transport:          s.connector.Transport(),
		ClientCapabilities: s.connector.Target.Client.ClientCapabilities,
		ServerName:         s.ServerInfo().Get("name").Str(),
		ServerVersion:      s.ServerInfo().Get("version").Str(),
	}
}

// Close ends the session and its whole process tree. It may be called again.
func (s *Connection) Close() proc.Ending {
	select {
	case <-s.closed:
		return s.ending
	default:
		close(s.closed)
	}
	if s.Process == nil {
		s.Client.Close()
		s.ending.OnEOF = true
		return s.ending
	}
	s.Closing()
	s.ending = s.Process.Stop(s.connector.grace)
	s.Client.Close()
	_ = s.Process.Stdout.Close()
	s.connector.learn(s.ending)
	return s.ending
}

// learn spares later launches the wait for a signal that this server is known to ignore.
func (h *Connector) learn(ending proc.Ending) {
	const brief = 50 * time.Millisecond
	if !ending.OnEOF {
		h.grace.EOF = brief
	}
	if ending.Killed {
		h.grace.Term = brief
	}
}

// Finish closes the session, and turns what was forgiven in it into warnings.
func (s *Connection) Finish(result *record.Target) proc.Ending {
	ending := s.Close()
	s.WarnOfFaults(result)
	if stray := s.Heard().Stray; len(stray) > 0 {
		const noise = "stdout holds text that is not MCP, first %s: %q. A strict client disconnects; log to stderr"
		result.Warn(warning.StdoutNoise, fmt.Sprintf(noise, stray[0].When, s.connector.Masker.Head(stray[0].Text, sampleBytes)))
	}
	if ending.ContainerErr != nil {
		result.Warn(warning.ContainerLeft, ending.ContainerErr.Error())
	}
	if !ending.OnEOF {
		result.Warn(warning.IgnoresEOF, "the server kept running after its stdin closed and had to be signalled; exit when stdin ends")
	} else if len(ending.Signalled) > 0 {
		left := strings.Join(ending.Signalled, ", ")
		result.Warn(warning.LeavesChildren, "the server exited and left "+left+" running; mcpfine ended them")
	}
	return ending
}

// WarnOfFaults notes what the client has put up with on the wire.
func (s *Connection) WarnOfFaults(result *record.Target) {
	for _, fault := range s.Heard().Faults {
		message := fault.Message
		if fault.ID == warning.SessionRenewed {
			message += " " + show.Plural(fault.Times, "time")
		}
		result.Warn(fault.ID, message)
	}
}

// sampleBytes is how much of stray output a message quotes.
const sampleBytes = 80

// NoteNoise keeps the stray lines of a side of a comparison. It is for a launch that both sides have alike.
func (s *Connection) NoteNoise(result *record.Target) {
	for _, line := range s.Heard().Noise {
		if result.Side != "" {
			result.Noise = wire.WithNoise(result.Noise, s.connector.Masker.Head(line, sampleBytes))
		}
	}
}
