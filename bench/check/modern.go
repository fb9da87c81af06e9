package check

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpfine/mcpfine/internal/client/wire"
	"github.com/mcpfine/mcpfine/internal/jsontree"
	"github.com/mcpfine/mcpfine/launcher/connection"
)

const futureVersion = "2099-01-01"

func discover(p *prober) error {
	e := p.ask("server/discover", nil)
	complete := e.result().Get("supportedVersions").Is('[') && e.result().Get("capabilities").Is('{')
	return cmp.Or(succeeded(e), expect(complete, "supportedVersions or capabilities is missing"))
}

func isListOrDiscover(method string) bool {
	return wire.ListKeys[method] != "" || method == "server/discover"
}

// eachResult judges the successful modern exchanges so far, of which there is always the opening.
func (p *prober) eachResult(check func(method string, result *jsontree.Node) error) error {
	p.remember(p.Opening(), p.Greeting, nil)
	return p.each(func(e exchange) error {
		// A request that a probe made malformed may have been served as a legacy one.
		modernBody := bytes.Contains(e.request.Params, []byte(wire.ModernVersion))
		isModern := modernBody && (!p.overHTTP() || e.request.Header.Get(wire.VersionHeader) != "")
		if !e.OK() || !isModern || e.request.Method == "ping" || e.request.Method == "logging/setLevel" {
			return nil
		}
		return check(e.request.Method, e.result())
	})
}

func resultType(p *prober) error {
	return p.eachResult(func(method string, result *jsontree.Node) error {
		kind := result.Get("resultType").Str()
		known := kind == "input_required" || kind != "" && p.Declares("extensions")
		return expect(kind == "complete" || known && !isListOrDiscover(method), "resultType is %q", kind)
	})
}

func cacheHints(p *prober) error {
	if resources := p.lists["resources/list"].names(); len(resources) > 0 {
		p.ask("resources/read", map[string]any{"uri": resources[0]})
	}
	for method, list := range p.lists {
		for _, page := range list.Pages {
			if cacheScopeOf(page) != cacheScopeOf(list.Pages[0]) {
				p.last = list.evidence
				return fmt.Errorf("%s: cacheScope differs between pages", method)
			}
		}
	}
	return p.eachResult(func(method string, result *jsontree.Node) error {
		if !isListOrDiscover(method) && method != "resources/read" || result.Get("resultType").Str() == "input_required" {
			return nil
		}
		ttl, scope := result.Get("ttlMs"), result.Get("cacheScope").Str()
		if !ttl.Is('0') || scope != "public" && scope != "private" {
			return errors.New("ttlMs or a valid cacheScope is missing")
		}
		if method == "tools/list" {
			p.fact("cache hints", fmt.Sprintf("%s, %s ms", scope, ttl.Text))
		}
		ms, _ := strconv.ParseFloat(ttl.Text, 64)
		return expect(ms >= 0 && ms == math.Trunc(ms), "ttlMs is %s", ttl.Text)
	})
}

func cacheScopeOf(page *wire.Reply) string {
	return exchange{Reply: page}.result().Get("cacheScope").Str()
}

func serverInfo(p *prober) error {
	return p.eachResult(func(_ string, result *jsontree.Node) error {
		return expect(namesServer(result.Get("_meta", wire.Meta+"serverInfo")), "serverInfo with name and version is missing")
	})
}

func noHandshakeNeeded(p *prober) error {
	if err := p.needs("tools"); err != nil {
		return err
	}
	if p.lists["tools/list"].err != nil {
		return skipped("the list fails after server/discover too")
	}
	return p.inFresh(func(s *connection.Connection) error { return succeeded(p.sendOn(s, s.NewRequest("tools/list", nil))) })
}

func clientInfoOptional(p *prober) error {
	return succeeded(p.observe("_meta without clientInfo", p.send(p.withMeta("server/discover", "clientInfo", nil))))
}

func capabilitiesRequired(p *prober) error {
	e := p.observe("_meta without clientCapabilities", p.send(p.withMeta("server/discover", "clientCapabilities", nil)))
	return p.refused(e, http.StatusBadRequest, wire.InvalidParams)
}

func futureVersionRefused(p *prober) error {
	request := p.withMeta("server/discover", "protocolVersion", futureVersion)
	if p.overHTTP() {
		withHeader(request, wire.VersionHeader, futureVersion)
	}
	e := p.send(request)
	if err := p.refused(e, http.StatusBadRequest, wire.UnsupportedVersion); err != nil {
		return err
	}
	failure, _ := jsontree.Parse(e.Error)
	complete := failure.Get("data", "supported").Is('[') && failure.Get("data", "requested").Str() == futureVersion
	return expect(complete, "data.supported or data.requested is missing")
}

func removedMethods(p *prober) error {
	if err := p.refused(p.ask("ping", nil), http.StatusNotFound, wire.MethodNotFound); err != nil {
		return fmt.Errorf("ping: %w", err)
	}
	return p.refused(p.ask("logging/setLevel", map[string]any{"level": "emergency"}), http.StatusNotFound, wire.MethodNotFound)
}

func quietUnlessAsked(p *prober) error {
	for _, message := range p.heardSoFar().Messages {
		if message.ID != nil || message.Method == "notifications/message" {
			return fmt.Errorf("it sent %s with %s", message.Method, cmp.Or(string(message.Params), "no params"))
		}
	}
	return nil
}

func noReservedCodes(p *prober) error {
	return p.each(func(e exchange) error {
		code := e.Code()
		return expect(code != wire.ResourceNotFound && (code > -32023 || code < -32099), "it gave %d", code)
	})
}

const acknowledged = "notifications/subscriptions/acknowledged"

func listenAcknowledged(p *prober) error {
	filter := map[string]any{}
	for _, capability := range []string{"tools", "prompts", "resources"} {
		if p.Declares(capability, "listChanged") {
			filter[capability+"ListChanged"] = true
		}
	}
	if len(filter) == 0 {
		return skipped("the server declares no listChanged")
	}
	request := p.NewRequest("subscriptions/listen", map[string]any{"notifications": filter})
	heard := p.listen(request)
	if len(heard) == 0 {
		return errors.New("no acknowledgement came")
	}
	p.last.Reply = &wire.Reply{Raw: fmt.Appendf(nil, "%s %s", heard[0].Method, heard[0].Params)}
	params, _ := jsontree.Parse(heard[0].Params)
	tag := params.Get("_meta", wire.Meta+"subscriptionId")
	tagged := tag != nil && string(tag.Compact()) == request.ID
	return expect(heard[0].Method == acknowledged && tagged, "the first message is no acknowledgement with the id %s", request.ID)
}

// listen holds a subscription open until it is acknowledged or refused, and returns the messages that belong to it.
func (p *prober) listen(request *wire.Request) []wire.Message {
	before := len(p.Heard().Messages)
	listening, cancel := context.WithCancel(p.ctx)
	ended := make(chan *wire.Reply)
	go func() {
		reply, _ := p.Do(listening, request)
		cancel()
		ended <- reply
	}()
	p.Await(listening, acknowledged, 0, p.connector.Timeout())
	cancel()
	p.last = exchange{request, cmp.Or(<-ended, &wire.Reply{}), nil}
	if !p.overHTTP() {
		_, _ = p.Do(p.ctx, p.Notification("notifications/cancelled", map[string]any{"requestId": jsontext.Value(request.ID)}))
	}
	heard := p.Heard().Messages
	return slices.DeleteFunc(heard[min(before, len(heard)):], func(m wire.Message) bool {
		return m.Method != acknowledged && !bytes.Contains(m.Params, []byte("subscriptionId"))
	})
}

func (p *prober) modernOnly() error {
	refusal, _ := errors.AsType[wire.Refusal](p.refusals[legacy])
	if p.refusals[legacy] == nil || refusal.Reply != nil && refusal.Throttled() {
		return skipped("the server is not known to be modern-only")
	}
	return nil
}

func initializeNamesVersions(p *prober) error {
	if err := p.modernOnly(); err != nil {
		return err
	}
	p.last = exchange{&wire.Request{ID: "1", Method: "initialize"}, &wire.Reply{}, p.refusals[legacy]}
	if refusal, ok := errors.AsType[wire.Refusal](p.last.err); ok {
		p.last.Reply, p.last.err = refusal.Reply, nil
	}
	return expect(bytes.Contains(p.last.Raw, []byte(wire.ModernVersion)), "the refusal does not name %s", wire.ModernVersion)
}
