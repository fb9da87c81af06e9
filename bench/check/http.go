package check

import (
	"cmp"
	"fmt"
	"mime"
	"net/http"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/check/internal/conformance"
	"github.com/mcpfine/mcpfine/bench/script"
	"github.com/mcpfine/mcpfine/internal/client/origin"
	"github.com/mcpfine/mcpfine/internal/client/wire"
	"github.com/mcpfine/mcpfine/internal/jsontree"
	"github.com/mcpfine/mcpfine/launcher/connection"
)

// expectMismatch expects the reply to a request whose headers do not match its body: HTTP 400 with error -32020.
func (p *prober) expectMismatch(e exchange) error {
	if e.Status/100 == 4 && e.JSONRPC == "" {
		return skipped(fmt.Sprintf("the reply is HTTP %d without a JSON-RPC error, which a gateway is allowed to send", e.Status))
	}
	return p.expectError(e, http.StatusBadRequest, wire.HeaderMismatch)
}

func metaVersionRequired(p *prober) error {
	e := p.observe("_meta without protocolVersion", p.send(p.withMeta(p.safeMethod(), "protocolVersion", nil)))
	return p.expectError(e, http.StatusBadRequest, wire.InvalidParams, wire.HeaderMismatch)
}

func versionHeaderRequired(p *prober) error {
	request := withHeader(p.NewRequest(p.safeMethod(), nil), wire.VersionHeader)
	err := p.expectMismatch(p.observe("no version header", p.send(request)))
	if err != nil && slices.Contains(p.servedRevisions(), "2025-03-26") {
		return skipped("the server also supports 2025-03-26, which has no MCP-Protocol-Version header")
	}
	return err
}

func versionHeaderMatches(p *prober) error {
	request := p.withMeta(p.safeMethod(), "protocolVersion", futureVersion)
	e := p.observe("version header unlike _meta", p.send(request))
	if e.Status == http.StatusBadRequest && e.Code() == wire.UnsupportedVersion {
		// The specification lets a server validate the version first, so retry with the unknown version in the header.
		e = p.send(withHeader(p.NewRequest(p.safeMethod(), nil), wire.VersionHeader, futureVersion))
	}
	if e.Status == http.StatusBadRequest && e.Code() == wire.UnsupportedVersion {
		return skipped("the server rejects an unknown version before it compares the header with _meta")
	}
	return p.expectMismatch(e)
}

// headerChecked sends a request without a header, and then with the wrong value in that header. Both must be rejected.
func (p *prober) headerChecked(name, other, method string, params map[string]any) error {
	without := withHeader(p.NewRequest(method, params), name)
	if err := p.expectMismatch(p.observe("no "+name, p.send(without))); err != nil {
		return fmt.Errorf("for a request without %s, %w", name, err)
	}
	return p.expectMismatch(p.send(withHeader(p.NewRequest(method, params), name, other)))
}

func methodHeader(p *prober) error {
	return p.headerChecked(wire.MethodHeader, "prompts/list", p.safeMethod(), nil)
}

func nameHeader(p *prober) error {
	if err := p.needs("tools"); err != nil {
		return err
	}
	return p.headerChecked(wire.NameHeader, bench.AbsentTool+"_either", "tools/call", script.Call{Tool: bench.AbsentTool}.Params())
}

func nameHeaderBase64(p *prober) error {
	if err := p.needs("tools"); err != nil {
		return err
	}
	e := p.ask("tools/call", script.Call{Tool: bench.AbsentTool + "_日本"}.Params())
	return cmp.Or(e.err, expect(e.Code() != wire.HeaderMismatch, "the server rejected a Base64-encoded Mcp-Name as a header mismatch"))
}

func paramHeadersValid(p *prober) error {
	return p.eachTool(func(tool *jsontree.Node) error { return conformance.HeaderAnnotations(tool.Get("inputSchema")) })
}

func paramHeaderMatches(p *prober) error {
	for _, call := range p.Calls {
		request := p.NewRequest("tools/call", call.Params())
		for name, value := range request.Header {
			if !strings.HasPrefix(name, wire.ParamHeader) {
				continue
			}
			other := "1"
			if value[0] == other {
				other = "2"
			}
			return p.expectMismatch(p.send(withHeader(request, name, other)))
		}
	}
	return skipped("no named call has an argument that is annotated with x-mcp-header")
}

func noSessions(p *prober) error {
	if err := p.modernOnly(); err != nil {
		return err
	}
	for _, verb := range []string{http.MethodGet, http.MethodDelete} {
		if err := hasStatus(p.send(p.Bare(verb)), http.StatusMethodNotAllowed); err != nil {
			return fmt.Errorf("for a %s request, %w", verb, err)
		}
	}
	e := p.send(withHeader(p.NewRequest(p.safeMethod(), nil), wire.SessionHeader, "mcpfine-invented-session"))
	return cmp.Or(succeeded(e), expect(e.Header.Get(wire.SessionHeader) == "", "the reply has an Mcp-Session-Id header"))
}

func contentType(p *prober) error {
	e := p.ask(p.safeMethod(), nil)
	kind, _, _ := mime.ParseMediaType(e.Header.Get("Content-Type"))
	return cmp.Or(e.err, expect(kind == "application/json" || kind == "text/event-stream", "the reply's Content-Type is %q", kind))
}

func originChecked(p *prober) error {
	e := p.send(withHeader(p.NewRequest(p.safeMethod(), nil), "Origin", "https://probe.invalid"))
	if e.OK() && !origin.IsLoopback(p.ownURL()) {
		return skipped("the server accepts a foreign Origin, which a public server is allowed to do")
	}
	if p.Version < "2025-11-25" { // earlier versions do not specify the status
		return expect(!e.OK(), "the server accepted a request with a foreign Origin")
	}
	return hasStatus(e, http.StatusForbidden)
}

func notificationAccepted(p *prober) error {
	p.last = exchange{p.Notification("notifications/initialized", nil), p.Acknowledgement, nil}
	if p.last.Status >= http.StatusBadRequest {
		return skipped("the server rejected the notification with " + p.last.summary())
	}
	return cmp.Or(hasStatus(p.last, http.StatusAccepted), expect(len(p.last.Raw) == 0, "the HTTP 202 response has a body"))
}

func badVersionHeader(p *prober) error {
	return hasStatus(p.send(withHeader(p.NewRequest(p.safeMethod(), nil), wire.VersionHeader, "1999-01-01")), http.StatusBadRequest)
}

func (p *prober) get(request *wire.Request) exchange {
	request.Timeout = p.shortTimeout
	return p.send(withHeader(request, "Accept", "text/event-stream"))
}

func getStream(p *prober) error {
	e := p.get(p.Bare(http.MethodGet))
	if e.Status == http.StatusNotFound && p.wasSessionEnded() {
		e = p.get(p.Bare(http.MethodGet))
	}
	endedAgain := e.Status == http.StatusNotFound && p.wasSessionEnded()
	p.last = e
	switch {
	case endedAgain:
		return skipped("the server ends each session before mcpfine can send a GET request")
	case wire.TimedOut(e.err):
		return skipped("the GET request stayed open, but the server sent no response headers")
	case e.Status == http.StatusConflict && len(p.connector.Target.Client.ClientCapabilities) > 0:
		return skipped("the session already has a GET stream open, and the server allows only one")
	}
	streams := e.Status == http.StatusOK && wire.IsEventStream(e.Header)
	return expect(streams || e.Status == http.StatusMethodNotAllowed,
		"for a GET request, the server returned %s instead of an event stream or HTTP 405", e.summary())
}

// wasSessionEnded reports whether the server has ended the session. It sends a request, which makes the client open a new one if so.
func (p *prober) wasSessionEnded() bool {
	before := p.SessionID()
	p.ask(p.safeMethod(), nil)
	return p.SessionID() != before
}

var noSessionIssued = skipped("the server does not issue session ids")

func sessionRequired(p *prober) error {
	if p.SessionID() == "" {
		p.fact(legacySession, "not issued")
		return noSessionIssued
	}
	e := p.send(withHeader(p.NewRequest(p.safeMethod(), nil), wire.SessionHeader))
	p.fact(legacySession, "issued; without it "+e.brief())
	return hasStatus(e, http.StatusBadRequest)
}

func sessionDeleted(p *prober) error {
	if p.SessionID() == "" {
		return noSessionIssued
	}
	return p.inSecondSession(func(s *connection.Connection) error {
		if e := p.sendOn(s, s.Bare(http.MethodDelete)); e.Status/100 != 2 {
			return skipped("the server does not let clients end a session")
		}
		return hasStatus(p.sendOn(s, s.NewRequest(p.safeMethod(), nil)), http.StatusNotFound)
	})
}
