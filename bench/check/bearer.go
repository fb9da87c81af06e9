package check

import (
	"errors"
	"maps"
	"slices"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/check/internal/oauth"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/bench/script"
	"github.com/mcpfine/mcpfine/internal/client/wire"
	"github.com/mcpfine/mcpfine/launcher/connection"
)

// TokenKinds returns the keys that Options.Tokens accepts, in the order in which the tokens are tried.
func TokenKinds() []string {
	return []string{"other-audience", "expired", "no-expiry", "no-scope", "right"}
}

func (c *checker) prepareTokens() {
	if c.SigningKey != "" {
		c.Tokens = oauth.SignTokens(c.SigningKey, c.connector.URL)
	}
	if token := c.Tokens["right"]; token != "" {
		_ = c.connector.Target.AddHeader("Authorization", "Bearer "+token)
	}
	c.connector.Mask(slices.Collect(maps.Values(c.Tokens))...)
}

// depth is how far into a session a token is tried. A server may first require a token or a scope at any depth.
type depth int

const (
	atOpening depth = iota
	atList
	atCall
)

// tokenReplies tries every available token, once per era. For each kind of token it returns the exchange in which the server
// rejected the token, or the last exchange if the token was accepted.
func (p *prober) tokenReplies() (map[string]exchange, error) {
	if p.byToken == nil {
		p.byToken = map[string]exchange{}
		attempts := p.tryTokens()
		if p.seen.Ladder == nil {
			p.seen.Ladder = attempts
		}
	}
	if none := p.byToken["none"]; !none.IsRejected() {
		p.last = none
		if none.err != nil || none.Throttled() {
			return nil, skipped("a request without a token got " + none.summary())
		}
		return nil, skipped("the server accepted every request that was sent without a token")
	}
	return p.byToken, nil
}

// tryTokens finds the depth at which the server requires a token, and then tries each kind of token at that depth.
func (p *prober) tryTokens() (attempts []record.Rung) {
	none, requiredAt := p.tryToken(nil, atCall)
	if !none.IsRejected() {
		requiredAt = atOpening
		none, _ = p.tryToken(nil, requiredAt)
	}
	p.byToken["none"] = none
	if !none.IsRejected() && len(p.Tokens) == 0 {
		return nil
	}
	for _, kind := range slices.Concat([]string{"none", "garbage"}, TokenKinds()) {
		if authorization := p.authorizationOf(kind); authorization != nil && kind == "no-scope" {
			p.byToken[kind], _ = p.tryToken(authorization, atCall)
		} else if authorization != nil {
			p.byToken[kind], _ = p.tryToken(authorization, requiredAt)
		}
		if e, sent := p.byToken[kind]; sent {
			attempts = append(attempts, record.Rung{Token: kind, Status: e.Status, Challenge: oauth.Challenge(e.Header)})
		} else {
			attempts = append(attempts, record.Rung{Token: kind})
		}
	}
	return attempts
}

// authorizationOf returns the Authorization header for a kind of token, or nil if no such token is available.
func (p *prober) authorizationOf(kind string) []string {
	switch token := p.Tokens[kind]; {
	case kind == "garbage":
		return []string{"Bearer mcpfine-garbage"}
	case token != "":
		return []string{"Bearer " + token}
	case kind == "right":
		if token, _ := p.connector.Token(p.ctx); token != "" {
			return []string{"Bearer " + token}
		}
		return p.connector.Target.Header["Authorization"] // nil if the user gave no header, so this kind is not tried
	}
	return nil
}

// tryToken opens a separate session and sends requests until the token is rejected or the depth limit is reached.
func (p *prober) tryToken(authorization []string, limit depth) (exchange, depth) {
	target := *p.connector.Target
	target.Argv, target.Login, target.URL = nil, nil, p.connector.URL
	target.Header = maps.Clone(target.Header)
	delete(target.Header, "Authorization")
	for _, value := range authorization {
		_ = target.AddHeader("Authorization", value)
	}
	s, err := connection.NewConnector(&target).Dial(p.ctx, p.era)
	if err != nil {
		return exchange{Reply: &wire.Reply{}, err: err}, atOpening
	}
	defer p.finish(s)
	withToken := func(request *wire.Request) *wire.Request {
		return withHeader(request, "Authorization", authorization...)
	}

	e := p.openWith(s, withToken(s.Opening()))
	if !e.OK() || limit == atOpening || !s.Declares("tools") {
		return e, atOpening
	}
	e = p.sendOn(s, withToken(s.NewRequest("tools/list", nil)))
	if e.IsRejected() || limit == atList {
		return e, atList
	}
	for _, call := range p.callsForTokens() {
		e = p.sendOn(s, withToken(s.NewRequest("tools/call", call.Params())))
		if e.IsRejected() {
			break
		}
	}
	return e, atCall
}

func (p *prober) openWith(s *connection.Connection, opening *wire.Request) exchange {
	err := s.Open(p.ctx, opening)
	if refusal, ok := errors.AsType[wire.Refusal](err); ok {
		return p.addToHistory(opening, refusal.Reply, nil)
	}
	return p.addToHistory(opening, s.Greeting, err)
}

// callsForTokens returns the named calls that do not depend on an earlier answer, or else a call to a nonexistent tool.
// If there are no credentials, the named calls were already made without a token, so they are not repeated.
func (p *prober) callsForTokens() (calls []script.Call) {
	hasCredentials := func() bool { return len(p.Tokens) > 0 || len(p.authorizationOf("right")) > 0 }
	for _, call := range p.Calls {
		if !script.Refers(call) && hasCredentials() {
			calls = append(calls, call)
		}
	}
	if calls == nil {
		return []script.Call{{Tool: bench.AbsentTool}}
	}
	return calls
}
