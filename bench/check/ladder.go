package check

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/bench/script"
	"github.com/mcpfine/mcpfine/internal/client/wire"
	"github.com/mcpfine/mcpfine/internal/lazy"
	"github.com/mcpfine/mcpfine/launcher/connection"
)

// TokenKinds lists the tokens that Options.Tokens can hold, in the order of the ladder.
func TokenKinds() []string {
	return []string{"other-audience", "expired", "no-expiry", "no-scope", "right"}
}

func (c *checker) prepareTokens() {
	if c.SigningKey != "" {
		c.Tokens = signTokens(c.SigningKey, c.connector.URL)
	}
	if token := c.Tokens["right"]; token != "" {
		_ = c.connector.Target.AddHeader("Authorization", "Bearer "+token)
	}
	c.connector.Mask(slices.Collect(maps.Values(c.Tokens))...)
}

// signTokens makes a token for each kind: the right one, with one claim changed or, for nil, taken out.
func signTokens(key, audience string) map[string]string {
	changes := map[string]jwt.MapClaims{
		"other-audience": {"aud": "https://other.invalid/mcp"},
		"expired":        {"exp": time.Now().Add(-time.Hour).Unix()},
		"no-expiry":      {"exp": nil},
		"no-scope":       {"scope": "other"},
		"right":          {},
	}
	signed := map[string]string{}
	for kind, change := range changes {
		claims := jwt.MapClaims{"aud": audience, "exp": time.Now().Add(time.Hour).Unix(), "scope": "incidents:read incidents:write"}
		maps.Copy(claims, change)
		maps.DeleteFunc(claims, func(_ string, value any) bool { return value == nil })
		signed[kind], _ = jwt.NewWithClaims(jwt.SigningMethodHS256, claims).SignedString([]byte(key))
	}
	return signed
}

var challengeParameter = lazy.Regexp(`(\w+)=(?:"((?:[^"\\]|\\.)*)"|([^\s,]+))`)

func challengeOf(e exchange) map[string]string {
	challenge := map[string]string{}
	for _, match := range challengeParameter().FindAllStringSubmatch(strings.Join(e.Header.Values("WWW-Authenticate"), ", "), -1) {
		challenge[strings.ToLower(match[1])] = match[2] + match[3]
	}
	return challenge
}

// depth is how far into a session a token is tried. A server may ask for it, or for a scope, at any of these.
type depth int

const (
	atOpening depth = iota
	atList
	atCall
)

// tokenReplies tries each token that there is, once for each era. It gives the exchange at which each was refused, or else its last.
func (p *prober) tokenReplies() (map[string]exchange, error) {
	if p.byToken == nil {
		p.byToken = map[string]exchange{}
		ladder := p.tryTokens()
		if p.seen.Ladder == nil {
			p.seen.Ladder = ladder
		}
	}
	if none := p.byToken["none"]; !none.TurnedAway() {
		p.last = none
		if none.err != nil || none.Throttled() {
			return nil, skipped("a request without a token got " + none.brief())
		}
		return nil, skipped("the server takes every request that was tried without a token")
	}
	return p.byToken, nil
}

func (p *prober) tryTokens() (ladder []record.Rung) {
	none, gate := p.tryToken(nil, atCall)
	if !none.TurnedAway() {
		gate = atOpening
		none, _ = p.tryToken(nil, gate)
	}
	p.byToken["none"] = none
	if !none.TurnedAway() && len(p.Tokens) == 0 {
		return nil
	}
	for _, kind := range slices.Concat([]string{"none", "garbage"}, TokenKinds()) {
		if authorization := p.authorizationOf(kind); authorization != nil && kind == "no-scope" {
			p.byToken[kind], _ = p.tryToken(authorization, atCall)
		} else if authorization != nil {
			p.byToken[kind], _ = p.tryToken(authorization, gate)
		}
		if e, sent := p.byToken[kind]; sent {
			ladder = append(ladder, record.Rung{Token: kind, Status: e.Status, Challenge: challengeOf(e)})
		} else {
			ladder = append(ladder, record.Rung{Token: kind})
		}
	}
	return ladder
}

// authorizationOf is the header for a kind of token, or nil if there is no such token.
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
		return p.connector.Target.Header["Authorization"] // without one, it is not tried
	}
	return nil
}

// tryToken goes into a session of its own until the token is refused, or as far as the limit.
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
	if e.TurnedAway() || limit == atList {
		return e, atList
	}
	for _, call := range p.callsForTokens() {
		e = p.sendOn(s, withToken(s.NewRequest("tools/call", call.Params())))
		if e.TurnedAway() {
			break
		}
	}
	return e, atCall
}

func (p *prober) openWith(s *connection.Connection, opening *wire.Request) exchange {
	err := s.Open(p.ctx, opening)
	if refusal, ok := errors.AsType[wire.Refusal](err); ok {
		return p.remember(opening, refusal.Reply, nil)
	}
	return p.remember(opening, s.Greeting, err)
}

// callsForTokens are the named calls that need no earlier answer, or else a call of no tool.
// Without credentials the named calls have been made already, and are not made twice.
func (p *prober) callsForTokens() (calls []script.Call) {
	for _, call := range p.Calls {
		if !script.Refers(call) && cmp.Or(len(p.Tokens), len(p.authorizationOf("right"))) > 0 {
			calls = append(calls, call)
		}
	}
	if calls == nil {
		return []script.Call{{Tool: bench.AbsentTool}}
	}
	return calls
}
