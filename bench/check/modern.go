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
	return cmp.Or(succeeded(e), expect(complete, "the server/discover result lacks supportedVersions or capabilities"))
}

func isListOrDiscover(method string) bool {
	return wire.ListKeys[method] != "" || method == "server/discover"
}

// eachResult runs a check on the result of every successful modern exchange so far, which always includes server/discover.
func (p *prober) eachResult(check func(method string, result *jsontree.Node) error) error {
	p.addToHistory(p.Opening(), p.Greeting, nil)
	return p.each(func(e exchange) error {
		// The server may have treated a deliberately malformed request as a legacy request.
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
		return expect(kind == "complete" || known && !isListOrDiscover(method), "resultType is %q instead of \"complete\"", kind)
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
				return fmt.Errorf("for %s, cacheScope differs between pages", method)
			}
		}
	}
	return p.eachResult(func(method string, result *jsontree.Node) error {
		if !isListOrDiscover(method) && method != "resources/read" || result.Get("resultType").Str() == "input_required" {
			return nil
		}
		ttl, scope := result.Get("ttlMs"), result.Get("cacheScope").Str()
		if !ttl.Is('0') || scope != "public" && scope != "private" {
			return errors.New("the result lacks ttlMs or a valid cacheScope")
		}
		if method == "tools/list" {
			p.fact("cache hints", fmt.Sprintf("%s, %s ms", scope, ttl.Text))
		}
		ms, _ := strconv.ParseFloat(ttl.Text, 64)
		return expect(ms >= 0 && ms == math.Trunc(ms), "ttlMs is %s, which is not a non-negative integer", ttl.Text)
	})
}

func cacheScopeOf(page *wire.Reply) string {
	return exchange{Reply: page}.result().Get("cacheScope").Str()
}

func serverInfo(p *prober) error {
	return p.eachResult(func(_ string, result *jsontree.Node) error {
		return expect(namesServer(result.Get("_meta", wire.Meta+"serverInfo")), "_meta lacks a serverInfo with name and version")
	})
}

func noHandshakeNeeded(p *prober) error {
	if err := p.needs("tools"); err != nil {
		return err
	}
	if p.lists["tools/list"].err != nil {
		return skipped("tools/list also fails after server/discover")
	}
	return p.inNewConnection(func(s *connection.Connection) error { return succeeded(p.sendOn(s, s.NewRequest("tools/list", nil))) })
}

func clientInfoOptional(p *prober) error {
	return succeeded(p.observe("_meta without clientInfo", p.send(p.withMeta("server/discover", "clientInfo", nil))))
}

func capabilitiesRequired(p *prober) error {
	e := p.observe("_meta without clientCapabilities", p.send(p.withMeta("server/discover", "clientCapabilities", nil)))
	return p.expectError(e, http.StatusBadRequest, wire.InvalidParams)
}

func futureVersionRefused(p *prober) error {
	request := p.withMeta("server/discover", "protocolVersion", futureVersion)
	if p.overHTTP() {
		withHeader(request, wire.VersionHeader, futureVersion)
	}
	e := p.send(request)
	if err := p.expectError(e, http.StatusBadRequest, wire.UnsupportedVersion); err != nil {
		return err
	}
	failure, _ := jsontree.Parse(e.Error)
	complete := failure.Get("data", "supported").Is('[') && failure.Get("data", "requested").Str() == futureVersion
	return expect(complete, "the error lacks data.supported, or data.requested is not the requested version")
}

func removedMethods(p *prober) error {
	if err := p.expectError(p.ask("ping", nil), http.StatusNotFound, wire.MethodNotFound); err != nil {
		return fmt.Errorf("for ping, %w", err)
	}
	setLevel := p.ask("logging/setLevel", map[string]any{"level": "emergency"})
	if err := p.expectError(setLevel, http.StatusNotFound, wire.MethodNotFound); err != nil {
		return fmt.Errorf("for logging/setLevel, %w", err)
	}
	return nil
}

func quietUnlessAsked(p *prober) error {
	for _, message := range p.outputSoFar().Messages {
		if message.ID != nil || message.Method == "notifications/message" {
			return fmt.Errorf("the server sent %s with %s", message.Method, cmp.Or(string(message.Params), "no params"))
		}
	}
	return nil
}

func noReservedCodes(p *prober) error {
	return p.each(func(e exchange) error {
		code := e.Code()
		return expect(code != wire.ResourceNotFound && (code > -32023 || code < -32099), "the server returned reserved error code %d", code)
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
		return skipped("the server does not declare listChanged")
	}
	request := p.NewRequest("subscriptions/listen", map[string]any{"notifications": filter})
	heard := p.listen(request)
	if len(heard) == 0 {
		return errors.New("the server did not acknowledge subscriptions/listen")
	}
	p.last.Reply = &wire.Reply{Raw: fmt.Appendf(nil, "%s %s", heard[0].Method, heard[0].Params)}
	params, _ := jsontree.Parse(heard[0].Params)
	tag := params.Get("_meta", wire.Meta+"subscriptionId")
	tagged := tag != nil && string(tag.Compact()) == request.ID
	return expect(heard[0].Method == acknowledged && tagged,
		"the subscription's first message is not an acknowledgment with subscriptionId %s", request.ID)
}

// listen keeps a subscription open until it is acknowledged or rejected, and returns the subscription's messages.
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
	reply := <-ended
	if reply == nil {
		reply = &wire.Reply{}
	}
	p.last = exchange{request, reply, nil}
	if !p.overHTTP() {
		_, _ = p.Do(p.ctx, p.Notification("notifications/cancelled", map[string]any{"requestId": jsontext.Value(request.ID)}))
	}
	heard := p.Heard().Messages
	return slices.DeleteFunc(heard[min(before, len(heard)):], func(m wire.Message) bool {
		return m.Method != acknowledged && !bytes.Contains(m.Params, []byte("subscriptionId"))
	})
}

// modernOnly returns a skip unless the server is known to reject the legacy protocol.
func (p *prober) modernOnly() error {
	refusal, _ := errors.AsType[wire.Refusal](p.openErrors[legacy])
	if p.openErrors[legacy] == nil || refusal.Reply != nil && refusal.Throttled() {
		return skipped("this rule only applies to servers that are known to reject the legacy protocol")
	}
	return nil
}

func initializeNamesVersions(p *prober) error {
	if err := p.modernOnly(); err != nil {
		return err
	}
	p.last = exchange{&wire.Request{ID: "1", Method: "initialize"}, &wire.Reply{}, p.openErrors[legacy]}
	if refusal, ok := errors.AsType[wire.Refusal](p.last.err); ok {
		p.last.Reply, p.last.err = refusal.Reply, nil
	}
	return expect(bytes.Contains(p.last.Raw, []byte(wire.ModernVersion)),
		"the server rejected initialize without mentioning %s", wire.ModernVersion)
}
