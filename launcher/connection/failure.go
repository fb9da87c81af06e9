package connection

import (
	"cmp"
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/client/proc"
	"github.com/mcpfine/mcpfine/internal/client/wire"
	"github.com/mcpfine/mcpfine/internal/lazy"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/launcher/sandbox"
)

// failureError is an error that carries the record's description of the failure along with the underlying error.
type failureError struct {
	*record.Failure
	cause error
}

func (f failureError) Unwrap() error { return f.cause }

// describe converts an error to a failure with advice. The failure belongs to the given step, unless the error names its own.
func (c *Connector) describe(step string, err error) failureError {
	if known, ok := errors.AsType[failureError](err); ok {
		return known
	}
	cause := err
	if inStep, ok := errors.AsType[*wire.StepError](err); ok {
		step, cause = inStep.Step, inStep.Err
	}
	const maxMessage = 600
	status, output := proc.AsRunError(err)
	message := c.Masker.Head(cause.Error(), maxMessage) + c.advice(step, err)
	failure := &record.Failure{Step: step, Message: message, Status: status}
	c.explain(failure, output)
	return failureError{failure, err}
}

// WithAdvice appends a clause to the message of a connection's failure.
func WithAdvice(err error, advice string) error {
	if known, ok := errors.AsType[failureError](err); ok {
		known.Message += "; " + advice
	}
	return err
}

// isHandshake reports whether a step is the first request of a connection.
func isHandshake(step string) bool { return step == "initialize" || step == "server/discover" }

// advice returns the next step for an error, as a clause to append to its message, or "" if there is none.
func (c *Connector) advice(step string, err error) string {
	if wire.TimedOut(err) {
		if step == "initialize" {
			check := "check that the command starts an MCP server on stdio"
			if c.URL != "" {
				check = "check that the URL is an MCP endpoint"
			}
			return "; " + check + ", raise --timeout if the server is slow to start, " +
				"or use --era modern if it only supports protocol version " + wire.ModernVersion
		}
		return "; raise --timeout if the server needs more time"
	}
	if refusal, ok := errors.AsType[wire.Refusal](err); ok {
		if refusal.IsRejected() {
			return c.adviceOnToken(refusal)
		}
		return adviceOnRefusal(step, refusal)
	}
	if _, untrusted := errors.AsType[x509.UnknownAuthorityError](err); untrusted {
		return "; if you trust the server's certificate or its issuer, pass the certificate with --ca FILE"
	}
	if _, unreachable := errors.AsType[*net.OpError](err); unreachable {
		return "; check the URL and that the server is running"
	}
	if _, output := proc.AsRunError(err); output != "" && step == "install" {
		return "; check the package name, the version and your network connection"
	}
	return ""
}

func (c *Connector) adviceOnToken(refusal wire.Refusal) string {
	scopes, lacks := wire.ScopesLacked(refusal.Header)
	named := show.Clip(strings.Join(scopes, " "), 200)
	switch {
	case !lacks:
		return "; run 'mcpfine login URL', or pass a valid token with --header 'Authorization: Bearer TOKEN'"
	case named == "":
		return "; the token is missing a scope, but the server does not say which; " +
			"look it up in the server's documentation, then run 'mcpfine login --scope SCOPE URL'"
	case c.Target.Login == nil || c.Target.Header.Get("Authorization") != "":
		return "; the token is missing the scope " + named + "; pass a token that has it"
	}
	return "; the stored login is missing the scope " + named + "; run 'mcpfine login URL' again to request it"
}

func adviceOnRefusal(step string, refusal wire.Refusal) string {
	switch {
	case refusal.Throttled():
		return fmt.Sprintf("; it asks clients to wait %v, so try again later", refusal.Pause().Round(time.Second))
	case refusal.Failed() || refusal.Status != http.StatusNotFound:
		return ""
	case isHandshake(step):
		return "; check the URL's path, which is often /mcp"
	}
	return "; the server has lost the session; if it is behind a load balancer, enable sticky sessions"
}

// Record stores an error in the result, unless the run was interrupted, which is not the server's fault.
func (c *Connector) Record(ctx context.Context, result *record.Target, step string, err error) {
	if err != nil && ctx.Err() == nil {
		result.Error = c.describe(step, err).Failure
	}
}

// Fail closes the connection and returns the error with the server's exit status, the end of its stderr, and advice.
func (conn *Connection) Fail(err error) error {
	if known, ok := errors.AsType[failureError](err); ok {
		return known
	}
	var status string
	tree := conn.Tree()
	if tree != nil {
		// A server that closed the connection may be about to exit, and its exit status is more useful than the error.
		_, rejected := errors.AsType[wire.Refusal](err)
		if !rejected && (errors.Is(err, wire.ErrClosed) || conn.Process == nil) {
			select {
			case <-tree.Exited():
			case <-time.After(time.Second):
			}
		}
		status = tree.Status()
	}
	var ports []int
	if conn.Process != nil && status == "" && wire.TimedOut(err) {
		ports = conn.Process.ListeningPorts()
	}
	conn.Close()
	f := conn.connector.describe("connect", err)
	exited := status != "" && errors.Is(err, wire.ErrClosed)
	if tree != nil {
		f.Status = status
		conn.connector.explain(f.Failure, tree.Stderr())
	}
	var stdout string
	if stray := conn.Heard().Stray; len(stray) > 0 {
		stdout = conn.connector.Masker.Head(stray[0].Text, sampleBytes)
	}
	if conn.Process != nil && isHandshake(f.Step) {
		output := conn.connector.Masker.Text(tree.Stderr() + "\n" + strings.Join(conn.Heard().Noise, "\n"))
		if diagnosis, needs := diagnose(output, ports, exited); diagnosis != "" {
			f.Message, f.Needs = diagnosis, needs
			return f
		}
	}
	if exited {
		f.Message = "the server exited before replying"
	}
	if stdout != "" {
		f.Message += fmt.Sprintf("; it wrote %q to stdout, which is not an MCP message", stdout)
	}
	if exited {
		f.Message += conn.connector.adviceOnExit(f.Failure)
	}
	if box := conn.connector.Target.Sandbox; conn.Process != nil && box != nil {
		f.Message += sandboxAdvice(box, f, stdout)
	}
	return f
}

// ExitReason closes a connection whose server has exited or closed its stdout. It returns the exit status, and the line of stderr that
// gives the cause, if there is one.
func (conn *Connection) ExitReason() (status, cause string) {
	select {
	case <-conn.Process.Exited():
	case <-time.After(time.Second):
	}
	failure := &record.Failure{Status: cmp.Or(conn.Process.Status(), "stdout was closed")}
	conn.Close()
	conn.connector.explain(failure, conn.Process.Stderr())
	return failure.Status, failure.Cause
}

// adviceOnExit returns the next step for a server that exited instead of replying, or "" if mcpfine has nothing to add to stderr.
func (c *Connector) adviceOnExit(f *record.Failure) string {
	install := c.Target.Install
	switch {
	case install != nil && install.EarlyExitCause != "" && f.Stderr == "":
		return "; " + install.EarlyExitCause
	case !isHandshake(f.Step):
		return ""
	case missingCode().MatchString(f.Cause):
		if install != nil { // mcpfine installed it, so there is no path to check and nothing to build
			return ""
		}
		return "; check the path, and that the server is built and its dependencies are installed"
	case missingVariable().MatchString(f.Cause):
		return "; if it needs an environment variable, set it with --env NAME=VALUE"
	case f.Cause == "" && f.Status == "exit status 0":
		return "; check that the command starts an MCP server on stdio, and that no argument is missing"
	case f.Stderr == "":
		return "; it wrote nothing to stderr, so run the command yourself to see whether it starts"
	}
	return ""
}

var (
	// networkError matches a failed network operation. Words such as "connect" or "socket" are not enough, because they also
	// appear in ordinary log lines and package names.
	networkError = lazy.Regexp(`(?i)\b(ENOTFOUND|EAI_AGAIN|ENETUNREACH|ENETDOWN|EHOSTUNREACH|ECONNREFUSED|ETIMEDOUT)\b|` +
		`getaddrinfo|gaierror|fetch failed|failed to (fetch|download)|error sending request|dial (tcp|udp)|` +
		`network (is )?(unreachable|down|error|request)|no route to host|no such host|dns error|` +
		`name resolution|name or service not known|nodename nor servname|resolve host|` +
		`connect(ion)? ?(error|exception|refused|failed|timeout|timed out)|(failed to|unable to|cannot|can't|could ?n.t) connect|` +
		`(UnknownHost|Socket)Exception|NetworkError|URLError`)
	fileError = lazy.Regexp(`(?i)EXDEV|EROFS|EACCES|EPERM|cross-device|read-only|permission|not permitted`)
)

// sandboxAdvice returns a hint that the sandbox may have caused a failure, or "" if the server reported an unrelated cause.
// stdout is the server's first stray line, because some servers print their errors there.
func sandboxAdvice(box *sandbox.Sandbox, f failureError, stdout string) string {
	if box.ProtectsFiles() && fileError().MatchString(f.Stderr) {
		return "; it ran in the sandbox, where " + box.Limits()
	}
	if box.HasGateway() {
		return ""
	}
	lines := append(strings.Split(f.Stderr, "\n"), stdout)
	gotNoReply := errors.Is(f, wire.ErrClosed) || wire.TimedOut(f)
	isUnexplained := gotNoReply && causeIn(lines) == "" && lastComplaint(lines) == ""
	if isUnexplained || slices.ContainsFunc(append(lines, f.Message), networkError().MatchString) {
		return "; it was started without a network, which it may need"
	}
	return ""
}
