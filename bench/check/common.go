package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/bench/script"
	"github.com/mcpfine/mcpfine/internal/client/wire"
	"github.com/mcpfine/mcpfine/internal/jsontree"
	"github.com/mcpfine/mcpfine/internal/lazy"
	"github.com/mcpfine/mcpfine/launcher/connection"
)

// This file has the probes that apply to every protocol version and transport, and the probes of the legacy handshake.

func idEchoed(p *prober) error {
	for _, id := range []string{`"mcpfine-` + p.NextID() + `"`, p.NextID()} {
		request := p.NewRequest(p.safeMethod(), nil)
		request.ID = id
		e := p.send(request)
		switch {
		case e.err != nil:
			return e.err
		case string(e.ID) != id:
			return fmt.Errorf("the request had id %s, but the reply has id %s", id, e.ID)
		case (e.Result == nil) == (e.Error == nil):
			return errors.New("the reply does not have exactly one of result and error")
		}
	}
	return nil
}

func unknownMethod(p *prober) error {
	e := p.provokeError("unknown method", bench.AbsentMethod, nil)
	if p.era == modern {
		return p.expectError(e, http.StatusNotFound, wire.MethodNotFound)
	}
	return p.expectError(e, 0, wire.MethodNotFound)
}

func unknownTool(p *prober) error {
	if err := p.needs("tools"); err != nil {
		return err
	}
	e := p.provokeError("unknown tool", "tools/call", script.Call{Tool: bench.AbsentTool}.Params())
	return expect(e.Failed(), "for an unknown tool, the server returned %s instead of a JSON-RPC error", e.summary())
}

func unknownPrompt(p *prober) error {
	if err := p.needs("prompts"); err != nil {
		return err
	}
	e := p.provokeError("unknown prompt", "prompts/get", map[string]any{"name": "mcpfine_no_such_prompt"})
	return p.expectError(e, 0, wire.InvalidParams)
}

func unknownResource(p *prober) error {
	if err := p.needs("resources"); err != nil {
		return err
	}
	e := p.provokeError("unknown resource", "resources/read", map[string]any{"uri": bench.AbsentResource})
	if e.NeedsInput() || e.Code() == wire.CapabilityMissing {
		return skipped("the server needs input or a capability from the client before it reads a resource")
	}
	if template := p.templateFor(bench.AbsentResource); template != "" && e.OK() {
		return skipped("the test URI may match the server's resource template " + template)
	}
	if p.era == modern {
		return p.expectError(e, 0, wire.InvalidParams)
	}
	if err := p.expectError(e, 0, wire.ResourceNotFound); err != nil {
		return withFix{err, "Return error -32002 for an unknown resource."}
	}
	return nil
}

// templateFor returns a listed resource template that may match a URI, or "". It only compares the text before the first variable.
func (p *prober) templateFor(uri string) string {
	for _, item := range p.lists["resources/templates/list"].items() {
		template := item.Get("uriTemplate").Str()
		if fixed, _, varies := strings.Cut(template, "{"); varies && strings.HasPrefix(uri, fixed) {
			return template
		}
	}
	return ""
}

// provokeError sends a request that should fail, and saves the error text that a model would see.
func (p *prober) provokeError(name, method string, params map[string]any) exchange {
	e := p.ask(method, params)
	p.keepPayload(record.KindProbe, name, e)
	return e
}

func survivesBadJSON(p *prober) error {
	return p.inSecondSession(func(s *connection.Connection) error {
		request := s.NewRequest(p.safeMethod(), nil)
		whole := request.Body()
		request.Raw = whole[:len(whole)-1]
		request.ID = "null" // the reply to a parse error has a null id
		request.Timeout = time.Second
		awake, stop := s.WhileAwake(p.ctx, time.Now().Add(2*request.Timeout), false)
		reply, err := s.Do(awake, request)
		if errors.Is(awake.Err(), context.Canceled) && err != nil {
			err = errors.New("the server sent no reply, and waited for more input")
		}
		stop()
		e := p.addToHistory(request, reply, err)
		alive := p.sendOn(s, s.NewRequest(p.safeMethod(), nil))
		p.last = e
		if alive.err != nil {
			return errors.New("the server stopped responding after it received truncated JSON")
		}
		return expect(e.Code() == wire.ParseError || e.Status/100 == 4,
			"for invalid JSON, the server kept running, but sent %s instead of error -32700", e.summary())
	})
}

func initialize(p *prober) error {
	p.last = exchange{p.Opening(), p.Greeting, nil}
	complete := p.HandshakeResult.Get("protocolVersion").Is('"') && p.HandshakeResult.Get("capabilities").Is('{') &&
		namesServer(p.HandshakeResult.Get("serverInfo"))
	return expect(complete, "the initialize result lacks protocolVersion, capabilities, or a serverInfo with name and version")
}

func namesServer(info *jsontree.Node) bool {
	return info.Get("name").Is('"') && info.Get("version").Is('"')
}

var revision = lazy.Regexp(`^20\d\d-\d\d-\d\d$`)

func versionNegotiated(p *prober) error {
	return p.inNewConnection(func(s *connection.Connection) error {
		e := p.sendOn(s, s.NewRequest("initialize", s.InitializeParams("1999-01-01")))
		offered := e.result().Get("protocolVersion").Str()
		declined := e.Code() == wire.InvalidParams || e.Code() == wire.UnsupportedVersion
		return expect(revision().MatchString(offered) || declined,
			"the server returned %s when asked for protocol version 1999-01-01", cmp.Or(offered, e.summary()))
	})
}

func ping(p *prober) error {
	e := p.ask("ping", nil)
	if err := succeeded(e); err != nil {
		return err
	}
	for _, member := range e.result().Items() {
		if member.Key != "_meta" && member.Key != "resultType" {
			return fmt.Errorf("the ping result is not empty: it contains %s", member.Key)
		}
	}
	return expect(e.result().Is('{'), "the ping result is not an object")
}
