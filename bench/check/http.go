package check

import (
	"cmp"
	"fmt"
	"mime"
	"net/http"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/script"
	"github.com/mcpfine/mcpfine/internal/client/origin"
	"github.com/mcpfine/mcpfine/internal/client/wire"
	"github.com/mcpfine/mcpfine/internal/jsontree"
	"github.com/mcpfine/mcpfine/internal/lazy"
	"github.com/mcpfine/mcpfine/launcher/connection"
)

func (p *prober) mismatch(e exchange) error {
	if e.Status/100 == 4 && e.JSONRPC == "" {
		return skipped(fmt.Sprintf("a bare HTTP %d may come from a gateway, which need not give the error", e.Status))
	}
	return p.refused(e, http.StatusBadRequest, wire.HeaderMismatch)
}

func metaVersionRequired(p *prober) error {
	e := p.observe("_meta without protocolVersion", p.send(p.withMeta(p.harmless(), "protocolVersion", nil)))
	return p.refused(e, http.StatusBadRequest, wire.InvalidParams, wire.HeaderMismatch)
}

func versionHeaderRequired(p *prober) error {
	request := withHeader(p.NewRequest(p.harmless(), nil), wire.VersionHeader)
	err := p.mismatch(p.observe("no version header", p.send(request)))
	if err != nil && slices.Contains(p.servedRevisions(), "2025-03-26") {
		return skipped("the server also serves 2025-03-26, which has no such header")
	}
	return err
}

func versionHeaderMatches(p *prober) error {
	request := p.withMeta(p.harmless(), "protocolVersion", futureVersion)
	e := p.observe("version header unlike _meta", p.send(request))
	if e.Status == http.StatusBadRequest && e.Code() == wire.UnsupportedVersion {
		// No order of the two checks is prescribed, so the unknown version is put in the header instead.
		e = p.send(withHeader(p.NewRequest(p.harmless(), nil), wire.VersionHeader, futureVersion))
	}
	if e.Status == http.StatusBadRequest && e.Code() == wire.UnsupportedVersion {
		return skipped("the server refuses an unknown version before it compares the two")
	}
	return p.mismatch(e)
}

// headerChecked sends a request without a header, and then with another value in it.
func (p *prober) headerChecked(name, other, method string, params map[string]any) error {
	without := withHeader(p.NewRequest(method, params), name)
	if err := p.mismatch(p.observe("no "+name, p.send(without))); err != nil {
		return fmt.Errorf("without it: %w", err)
	}
	return p.mismatch(p.send(withHeader(p.NewRequest(method, params), name, other)))
}

func methodHeader(p *prober) error {
	return p.headerChecked(wire.MethodHeader, "prompts/list", p.harmless(), nil)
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
	return cmp.Or(e.err, expect(e.Code() != wire.HeaderMismatch, "the encoded name was taken for a mismatch"))
}

var httpToken = lazy.Regexp("^[\\w!#$%&'*+.^`|~-]+$")

func paramHeadersValid(p *prober) error {
	return p.eachTool(func(tool *jsontree.Node) error {
		return validHeaders(tool.Get("inputSchema"), true, false, map[string]bool{})
	})
}

// validHeaders walks a schema. direct is true while the way has led through properties alone.
func validHeaders(schema *jsontree.Node, direct, isProperty bool, taken map[string]bool) error {
	if annotation := schema.Get("x-mcp-header"); annotation != nil {
		name := strings.ToLower(annotation.Str())
		if !httpToken().MatchString(name) || taken[name] || !fitsInHeader(schema) || !direct || !isProperty {
			return fmt.Errorf("x-mcp-header %s is not valid there", annotation.Compact())
		}
		taken[name] = true
	}
	for _, keyword := range schema.Items() {
		switch keyword.Key {
		case "default", "const", "enum", "examples": // these hold data, not schemas
		case "properties":
			for _, property := range keyword.Items() {
				if err := validHeaders(property, direct, true, taken); err != nil {
					return err
				}
			}
		default:
			if err := validHeaders(keyword, false, false, taken); err != nil {
				return err
			}
		}
	}
	return nil
}

// fitsInHeader reports whether a schema allows nothing but a string, an integer, a boolean or null, as far as it says.
func fitsInHeader(schema *jsontree.Node) bool {
	for _, kind := range append([]*jsontree.Node{schema.Get("type")}, schema.Get("type").Items()...) {
		if slices.Contains([]string{"number", "object", "array"}, kind.Str()) {
			return false
		}
	}
	for _, choice := range slices.Concat(schema.Get("anyOf").Items(), schema.Get("oneOf").Items()) {
		if !fitsInHeader(choice) {
			return false
		}
	}
	return true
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
			return p.mismatch(p.send(withHeader(request, name, other)))
		}
	}
	return skipped("no named call has an argument with x-mcp-header")
}

func noSessions(p *prober) error {
	if err := p.modernOnly(); err != nil {
		return err
	}
	for _, verb := range []string{http.MethodGet, http.MethodDelete} {
		if err := hasStatus(p.send(p.Bare(verb)), http.StatusMethodNotAllowed); err != nil {
			return fmt.Errorf("%s: %w", verb, err)
		}
	}
	e := p.send(withHeader(p.NewRequest(p.harmless(), nil), wire.SessionHeader, "mcpfine-invented-session"))
	return cmp.Or(succeeded(e), expect(e.Header.Get(wire.SessionHeader) == "", "the reply has a session id"))
}

func contentType(p *prober) error {
	e := p.ask(p.harmless(), nil)
	kind, _, _ := mime.ParseMediaType(e.Header.Get("Content-Type"))
	return cmp.Or(e.err, expect(kind == "application/json" || kind == "text/event-stream", "the content type is %q", kind))
}

func originChecked(p *prober) error {
	e := p.send(withHeader(p.NewRequest(p.harmless(), nil), "Origin", "https://probe.invalid"))
	if e.OK() && !origin.IsLoopback(p.ownURL()) {
		return skipped("it accepts a foreign origin, as a public server may")
	}
	if p.Version < "2025-11-25" { // no earlier revision names a status
		return expect(!e.OK(), "a foreign origin was served")
	}
	return hasStatus(e, http.StatusForbidden)
}

func notificationAccepted(p *prober) error {
	p.last = exchange{p.Notification("notifications/initialized", nil), p.Acknowledgement, nil}
	if p.last.Status >= http.StatusBadRequest {
		return skipped("the server did not accept the notification: " + p.last.brief())
	}
	return cmp.Or(hasStatus(p.last, http.StatusAccepted), expect(len(p.last.Raw) == 0, "the 202 has a body"))
}

func badVersionHeader(p *prober) error {
	return hasStatus(p.send(withHeader(p.NewRequest(p.harmless(), nil), wire.VersionHeader, "1999-01-01")), http.StatusBadRequest)
}

func (p *prober) get(request *wire.Request) exchange {
	request.Patience = p.patience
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
		return skipped("the server ends each session before a GET can be tried")
	case wire.TimedOut(e.err):
		return skipped("GET stayed open without sending headers")
	case e.Status == http.StatusConflict && len(p.connector.Target.Client.ClientCapabilities) > 0:
		return skipped("the session's one GET stream is open already")
	}
	streams := e.Status == http.StatusOK && wire.IsEventStream(e.Header)
	return expect(streams || e.Status == http.StatusMethodNotAllowed, "expected a stream or 405 and got %s", e.brief())
}

// wasSessionEnded makes a request, for which the client opens a new session if the server has ended the old one.
func (p *prober) wasSessionEnded() bool {
	before := p.SessionID()
	p.ask(p.harmless(), nil)
	return p.SessionID() != before
}

var noSessionIssued = skipped("the server issues no session id")

func sessionRequired(p *prober) error {
	if p.SessionID() == "" {
		p.fact(legacySession, "not issued")
		return noSessionIssued
	}
	e := p.send(withHeader(p.NewRequest(p.harmless(), nil), wire.SessionHeader))
	p.fact(legacySession, "issued; without it "+e.brief())
	return hasStatus(e, http.StatusBadRequest)
}

func sessionDeleted(p *prober) error {
	if p.SessionID() == "" {
		return noSessionIssued
	}
	return p.inSecond(func(s *connection.Connection) error {
		if e := p.sendOn(s, s.Bare(http.MethodDelete)); e.Status/100 != 2 {
			return skipped("the server does not let clients end a session")
		}
		return hasStatus(p.sendOn(s, s.NewRequest(p.harmless(), nil)), http.StatusNotFound)
	})
}
