package check

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/internal/client/origin"
	"github.com/mcpfine/mcpfine/internal/client/wire"
	"github.com/mcpfine/mcpfine/internal/jsontree"
	"github.com/mcpfine/mcpfine/launcher/connection"
)

// The rules of authorization are OAuth's. A server may have a scheme of its own, such as a fixed token.
const notOAuth = skipped("nothing shows that the server uses OAuth, whose rule this is")

// metadataRevision is the first that has protected resource metadata.
const metadataRevision = "2025-06-18"

func tokenRequired(p *prober) error {
	replies, err := p.tokenReplies()
	if err != nil {
		return err
	}
	for _, kind := range []string{"none", "garbage", "other-audience", "expired"} {
		e, sent := replies[kind]
		if !sent {
			continue
		}
		if e.Status == http.StatusUnauthorized {
			p.last = e
			continue
		}
		failure := fmt.Errorf("%s: %w", kind, hasStatus(e, http.StatusUnauthorized))
		if e.Status >= http.StatusBadRequest { // it was kept out, so nothing is wrong with the verifying
			failure = withFix{failure, "The token is refused, but with the wrong status. Answer 401, which tells a client to log in."}
		}
		usesOAuth := p.usesOAuth()
		p.last = e
		switch {
		case usesOAuth:
			return failure
		case e.OK():
			return advisory{failure}
		}
		return notOAuth
	}
	return nil
}

func scopeEnforced(p *prober) error {
	replies, err := p.tokenReplies()
	if err != nil {
		return err
	}
	e, sent := replies["no-scope"]
	if !sent {
		return skipped("give --token no-scope=TOKEN")
	}
	if e.Status != http.StatusForbidden && !p.usesOAuth() {
		return notOAuth
	}
	p.last = e
	failure := hasStatus(e, http.StatusForbidden)
	switch {
	case e.TurnedAway():
		return failure
	case e.request == nil || e.request.Method != "tools/call" || bytes.Contains(e.request.Params, []byte(bench.AbsentTool)):
		return skipped("the scope may be needed for a call alone; name such a call with --call")
	case e.Failed() || e.result().Get("isError").Is('t'):
		return advisory{failure} // it was refused, but not so that a client can ask for more
	}
	return failure
}

// usesOAuth looks for a sign of OAuth in the server's challenges and well-known documents.
func (p *prober) usesOAuth() bool {
	for _, e := range p.byToken {
		if challenge := challengeOf(e); challenge["resource_metadata"] != "" || challenge["error"] == "insufficient_scope" {
			return true
		}
	}
	return p.SigningKey != "" || p.fetch(p.metadataPlaces()...) != nil || p.hasOwnIssuer()
}

// hasOwnIssuer reports whether the server is its own authorization server, as all were under 2025-03-26.
func (p *prober) hasOwnIssuer() bool {
	return p.fetch(p.origin()+"/.well-known/oauth-authorization-server").Get("issuer") != nil
}

func (p *prober) ownURL() *url.URL {
	own, _ := url.Parse(p.connector.URL)
	return own
}

func (p *prober) origin() string { return p.ownURL().Scheme + "://" + p.ownURL().Host }

func (p *prober) metadataPlaces() []string {
	wellKnown := p.origin() + "/.well-known/oauth-protected-resource"
	return []string{wellKnown + strings.TrimSuffix(p.ownURL().EscapedPath(), "/"), wellKnown}
}

// fetch gives the first JSON object that one of the places serves to a client without a token.
// A server that answers every path alike may serve an error there, which is no such document.
func (p *prober) fetch(places ...string) (document *jsontree.Node) {
	_ = p.inFresh(func(s *connection.Connection) error {
		for _, place := range places {
			anonymous := http.Header{"Accept": {"application/json"}, "Authorization": nil}
			e := p.sendOn(s, &wire.Request{Verb: http.MethodGet, URL: place, Header: anonymous, Patience: p.patience})
			served, _ := jsontree.Parse(e.Raw)
			if e.Status == http.StatusOK && served.Is('{') && len(served.Only("resource", "authorization_servers", "issuer").Items()) > 0 {
				document = served
				break
			}
		}
		return nil
	})
	return document
}

func resourceMetadata(p *prober) error {
	replies, err := p.tokenReplies()
	if err != nil {
		return err
	}
	places := p.metadataPlaces()
	named := challengeOf(replies["none"])["resource_metadata"]
	if named != "" {
		address, err := url.Parse(named)
		if err != nil || !origin.Same(address, p.ownURL()) {
			return skipped("the metadata is at another origin, where mcpfine does not follow")
		}
		places = []string{named}
	}
	document := p.fetch(places...)
	if document == nil {
		return p.whyNoMetadata(named != "")
	}
	if !document.Get("resource").Is('"') || len(document.Get("authorization_servers").Items()) == 0 {
		return errors.New("resource or authorization_servers is missing")
	}
	if resource := document.Get("resource").Str(); !covers(resource, p.ownURL()) {
		return fmt.Errorf("the metadata is for %s, not for this endpoint, so clients refuse it; behind a proxy, check the public URL",
			resource)
	}
	if named == "" && p.Connection != nil && p.Version == metadataRevision {
		p.last = replies["none"]
		return errors.New("the 401 does not name the metadata in WWW-Authenticate, as " + metadataRevision + " requires")
	}
	return nil
}

func (p *prober) whyNoMetadata(isNamed bool) error {
	evidence := p.last
	defer func() { p.last = evidence }()
	switch {
	case evidence.err != nil:
		return skipped("asking for the metadata got no reply")
	case isNamed:
	case !p.usesOAuth():
		return notOAuth
	case p.Connection == nil:
		return skipped("the rule starts with " + metadataRevision + ", and the server's revision is unknown without a token")
	}
	return errors.New("no metadata was found")
}

// covers reports whether a resource identifier is the endpoint or a path above it, which clients accept too.
func covers(resource string, endpoint *url.URL) bool {
	address, err := url.Parse(resource)
	if err != nil {
		return false
	}
	if origin.IsLoopback(address) && origin.IsLoopback(endpoint) && address.Port() == endpoint.Port() {
		address.Host = endpoint.Host // localhost and 127.0.0.1 are one place
	}
	return wire.Covers(address.String(), endpoint)
}
