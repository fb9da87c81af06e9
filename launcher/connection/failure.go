package connection

import (
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/client/proc"
	"github.com/mcpfine/mcpfine/internal/client/wire"
	"github.com/mcpfine/mcpfine/internal/lazy"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/launcher/sandbox"
)

// failed carries the entry for the record along with its cause.
type failed struct {
	*record.Failure
	cause error
}

func (f failed) Unwrap() error { return f.cause }

// describe makes a failure of an error, as part of the given step unless it names its own.
func (h *Connector) describe(step string, err error) failed {
	if known, ok := errors.AsType[failed](err); ok {
		return known
	}
	cause := err
	if inStep, ok := errors.AsType[*wire.StepError](err); ok {
		step, cause = inStep.Step, inStep.Err
	}
	const maxMessage = 600
	status, output := proc.AsRunError(err)
	message := h.Masker.Head(cause.Error(), maxMessage) + h.advice(step, err)
	failure := &record.Failure{Step: step, Message: message, Status: status}
	h.explain(failure, output)
	return failed{failure, err}
}

func (h *Connector) advice(step string, err error) string {
	if wire.TimedOut(err) {
		if step == "initialize" {
			return "; check that this is an MCP server, raise --timeout, or try --era modern"
		}
		return "; raise --timeout if the server is only slow"
	}
	if refusal, ok := errors.AsType[wire.Refusal](err); ok {
		if refusal.TurnedAway() {
			return h.adviceOnToken(refusal)
		}
		return adviceOnRefusal(step, refusal)
	}
	if _, untrusted := errors.AsType[x509.UnknownAuthorityError](err); untrusted {
		return "; if you trust its certificate or its issuer's, give that with --ca FILE"
	}
	if _, unreachable := errors.AsType[*net.OpError](err); unreachable {
		return "; check the URL and that the server is running"
	}
	if _, output := proc.AsRunError(err); output != "" && step == "install" {
		return "; check the name, the version and the network"
	}
	return ""
}

func (h *Connector) adviceOnToken(refusal wire.Refusal) string {
	scopes, lacks := wire.ScopesLacked(refusal.Header)
	named := show.Clip(strings.Join(scopes, " "), 200)
	switch {
	case !lacks:
		return "; run 'mcpfine login URL', or pass a valid token with --header 'Authorization: Bearer TOKEN'"
	case named == "":
		return "; the token lacks a scope that the server does not name; see its manual, and run 'mcpfine login --scope SCOPE URL'"
	case h.Target.Login == nil || h.Target.Header.Get("Authorization") != "":
		return "; the token lacks the scope " + named + "; give one that has it"
	}
	return "; the log-in lacks the scope " + named + "; run 'mcpfine login URL' again, which will ask for it"
}

func adviceOnRefusal(step string, refusal wire.Refusal) string {
	isOpening := step == "initialize" || step == "server/discover"
	switch {
	case refusal.Throttled():
		return fmt.Sprintf("; it asks for a wait of %v, so try again later", refusal.Pause().Round(time.Second))
	case refusal.Failed() || refusal.Status != http.StatusNotFound:
		return ""
	case isOpening:
		return "; check the URL's path, which is often /mcp"
	}
	return "; the server has lost the session, as one behind a balancer does without sticky routing"
}

// Record notes an error on a result, unless the run was stopped: that is not the server's doing.
func (h *Connector) Record(ctx context.Context, result *record.Target, step string, err error) {
	if err != nil && ctx.Err() == nil {
		result.Error = h.describe(step, err).Failure
	}
}

// Fail closes the session and describes the error with the exit status and the end of stderr.
func (s *Connection) Fail(err error) error {
	if known, ok := errors.AsType[failed](err); ok {
		return known
	}
	var status string
	tree := s.Tree()
	if tree != nil {
		// A server that hung up may be about to exit, and its status says more than the error does.
		_, refused := errors.AsType[wire.Refusal](err)
		if !refused && (errors.Is(err, wire.ErrClosed) || s.Process == nil) {
			select {
			case <-tree.Exited():
			case <-time.After(time.Second):
			}
		}
		status = tree.Status()
	}
	s.Close()
	f := s.connector.describe("connect", err)
	if status != "" && errors.Is(err, wire.ErrClosed) {
		f.Message = "the server exited before replying"
		if install := s.connector.Target.Install; install != nil && install.EarlyExitCause != "" && tree.Stderr() == "" {
			f.Message += "; " + install.EarlyExitCause
		}
	}
	if tree != nil {
		f.Status = status
		s.connector.explain(f.Failure, tree.Stderr())
	}
	if box := s.connector.Target.Sandbox; s.Process != nil && box != nil {
		f.Message += sandboxAdvice(box, f.Failure)
	}
	if stray := s.Heard().Stray; len(stray) > 0 {
		f.Message += fmt.Sprintf("; its stdout held %q", s.connector.Masker.Head(stray[0].Text, sampleBytes))
	}
	return f
}

var (
	networkError = lazy.Regexp(`(?i)network|connect|fetch failed|ENOTFOUND|EAI_AGAIN|ENETUNREACH|getaddrinfo|resolution|socket|dial `)
	fileError    = lazy.Regexp(`(?i)EXDEV|EROFS|EACCES|EPERM|cross-device|read-only|permission|not permitted`)
)

// sandboxAdvice says that the sandbox may be the reason for a failure, unless the server has named another.
func sandboxAdvice(box *sandbox.Sandbox, f *record.Failure) string {
	switch {
	case box.ProtectsFiles() && fileError().MatchString(f.Stderr):
		return "; it ran in the sandbox, where " + box.Limits()
	case f.Cause == "" || networkError().MatchString(f.Stderr):
		return "; it was started without a network, which it may need"
	}
	return ""
}
