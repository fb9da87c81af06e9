package check

import (
	"cmp"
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

// The probes for every era and transport, and those of the legacy handshake.

func idEchoed(p *prober) error {
	for _, id := range []string{`"mcpfine-` + p.NextID() + `"`, p.NextID()} {
		request := p.NewRequest(p.harmless(), nil)
		request.ID = id
		e := p.send(request)
		switch {
		case e.err != nil:
			return e.err
		case string(e.ID) != id:
			return fmt.Errorf("id %s came back as %s", id, e.ID)
		case (e.Result == nil) == (e.Error == nil):
			return errors.New("the reply has both result and error")
		}
	}
	return nil
}

func unknownMethod(p *prober) error {
	e := p.provoke("unknown method", bench.AbsentMethod, nil)
	if p.era == modern {
		return p.refused(e, http.StatusNotFound, wire.MethodNotFound)
	}
	return p.refused(e, 0, wire.MethodNotFound)
}

func unknownTool(p *prober) error {
	if err := p.needs("tools"); err != nil {
		return err
	}
	e := p.provoke("unknown tool", "tools/call", script.Call{Tool: bench.AbsentTool}.Params())
	if e.OK() {
		return errors.New("expected a JSON-RPC error and got a result")
	}
	return expect(e.Failed(), "expected a JSON-RPC error and got %s", e.brief())
}

func unknownPrompt(p *prober) error {
	if err := p.needs("prompts"); err != nil {
		return err
	}
	return p.refused(p.provoke("unknown prompt", "prompts/get", map[string]any{"name": "mcpfine_no_such_prompt"}), 0, wire.InvalidParams)
}

func unknownResource(p *prober) error {
	if err := p.needs("resources"); err != nil {
		return err
	}
	e := p.provoke("unknown resource", "resources/read", map[string]any{"uri": bench.AbsentResource})
	if e.NeedsInput() || e.Code() == wire.CapabilityMissing {
		return skipped("the server wants more of the client before it reads")
	}
	if template := p.templateFor(bench.AbsentResource); template != "" && e.OK() {
		return skipped("the made-up URI may match the template " + template)
	}
	if p.era == legacy {
		return p.refused(e, 0, wire.ResourceNotFound)
	}
	return p.refused(e, 0, wire.InvalidParams)
}

// templateFor finds a listed template that may match a URI, as far as its first variable.
func (p *prober) templateFor(uri string) string {
	for _, item := range p.lists["resources/templates/list"].items() {
		template := item.Get("uriTemplate").Str()
		if fixed, _, varies := strings.Cut(template, "{"); varies && strings.HasPrefix(uri, fixed) {
			return template
		}
	}
	return ""
}

// provoke makes a request that should fail, and keeps what a model would be told.
func (p *prober) provoke(name, method string, params map[string]any) exchange {
	e := p.ask(method, params)
	p.keepPayload(record.KindProbe, name, e)
	return e
}

func survivesBadJSON(p *prober) error {
	return p.inSecond(func(s *connection.Connection) error {
		request := s.NewRequest(p.harmless(), nil)
		whole := request.Body()
		request.Raw = whole[:len(whole)-1]
		request.ID = "null" // which the reply to a parse error has
		request.Patience = time.Second
		e := p.sendOn(s, request)
		alive := p.sendOn(s, s.NewRequest(p.harmless(), nil))
		p.last = e
		if alive.err != nil {
			return errors.New("the server stopped answering")
		}
		return expect(e.Code() == wire.ParseError || e.Status/100 == 4, "it stayed up, and gave %s", e.brief())
	})
}

func initialize(p *prober) error {
	p.last = exchange{p.Opening(), p.Greeting, nil}
	complete := p.Hello.Get("protocolVersion").Is('"') && p.Hello.Get("capabilities").Is('{') && namesServer(p.Hello.Get("serverInfo"))
	return expect(complete, "protocolVersion, capabilities, or serverInfo with name and version, is missing")
}

func namesServer(info *jsontree.Node) bool {
	return info.Get("name").Is('"') && info.Get("version").Is('"')
}

var revision = lazy.Regexp(`^20\d\d-\d\d-\d\d$`)

func versionNegotiated(p *prober) error {
	return p.inFresh(func(s *connection.Connection) error {
		e := p.sendOn(s, s.NewRequest("initialize", s.InitializeParams("1999-01-01")))
		offered := e.result().Get("protocolVersion").Str()
		declined := e.Code() == wire.InvalidParams || e.Code() == wire.UnsupportedVersion
		return expect(revision().MatchString(offered) || declined, "it answered %s", cmp.Or(offered, e.brief()))
	})
}

func ping(p *prober) error {
	e := p.ask("ping", nil)
	if err := succeeded(e); err != nil {
		return err
	}
	for _, member := range e.result().Items() {
		if member.Key != "_meta" && member.Key != "resultType" {
			return fmt.Errorf("the result holds %s", member.Key)
		}
	}
	return expect(e.result().Is('{'), "the result is no object")
}
