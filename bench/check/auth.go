package check

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/check/internal/oauth"
	"github.com/mcpfine/mcpfine/internal/client/origin"
	"github.com/mcpfine/mcpfine/internal/client/wire"
	"github.com/mcpfine/mcpfine/internal/jsontree"
	"github.com/mcpfine/mcpfine/launcher/connection"
)

// notOAuth skips an authorization check. The rules come from OAuth, and a server may use its own scheme, such as a fixed token.
const notOAuth = skipped("this rule only applies to OAuth, and the server shows no sign of using OAuth")

// metadataRevision is the first protocol version that has protected resource metadata.
const metadataRevision = "2025-06-18"

// tokenDescriptions names each kind of invalid token in a failure message.
var tokenDescriptions = map[string]string{
	"none":           "no token",
	"garbage":        "a malformed token",
	"other-audience": "a token for another audience",
	"expired":        "an expired token",
}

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
		failure := fmt.Errorf("for a request with %s, %w", tokenDescriptions[kind], hasStatus(e, http.StatusUnauthorized))
		if e.Status >= http.StatusBadRequest { // the request was rejected, so only the status is wrong
			failure = withFix{failure, "Reject a missing or invalid token with HTTP 401, the status that tells a client to log in."}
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
		return skipped("this check needs a token that lacks the scope; pass one with --token no-scope=TOKEN")
	}
	if e.Status != http.StatusForbidden && !p.usesOAuth() {
		return notOAuth
	}
	p.last = e
	failure := hasStatus(e, http.StatusForbidden)
	switch {
	case e.IsRejected():
		return failure
	case e.request == nil || e.request.Method != "tools/call" || bytes.Contains(e.request.Params, []byte(bench.AbsentTool)):
		return skipped("the server may only require the scope for a tool call; name such a call with --call")
	case e.Failed() || e.result().Get("isError").Is('t'):
		return advisory{failure} // the call was rejected, but not in a way that tells a client to request the scope
	}
	return failure
}

// usesOAuth reports whether the server's challenges or well-known documents show that it uses OAuth.
func (p *prober) usesOAuth() bool {
	for _, e := range p.byToken {
		if challenge := oauth.Challenge(e.Header); challenge["resource_metadata"] != "" || challenge["error"] == "insufficient_scope" {
			return true
		}
	}
	return p.SigningKey != "" || p.fetch(p.metadataURLs()...) != nil || p.hasOwnIssuer()
}

// hasOwnIssuer reports whether the server is its own authorization server, as every server was in 2025-03-26.
func (p *prober) hasOwnIssuer() bool {
	return p.fetch(p.origin()+"/.well-known/oauth-authorization-server").Get("issuer") != nil
}

func (p *prober) ownURL() *url.URL {
	own, _ := url.Parse(p.connector.URL)
	return own
}

func (p *prober) origin() string { return p.ownURL().Scheme + "://" + p.ownURL().Host }

func (p *prober) metadataURLs() []string {
	wellKnown := p.origin() + "/.well-known/oauth-protected-resource"
	return []string{wellKnown + strings.TrimSuffix(p.ownURL().EscapedPath(), "/"), wellKnown}
}

// fetch requests each URL without a token and returns the first OAuth metadata document that it finds, or nil.
// It ignores other JSON objects, because some servers return the same error object for every path.
func (p *prober) fetch(urls ...string) (document *jsontree.Node) {
	_ = p.inNewConnection(func(s *connection.Connection) error {
		for _, address := range urls {
			anonymous := http.Header{"Accept": {"application/json"}, "Authorization": nil}
			e := p.sendOn(s, &wire.Request{Verb: http.MethodGet, URL: address, Header: anonymous, Timeout: p.shortTimeout})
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
	urls := p.metadataURLs()
	named := oauth.Challenge(replies["none"].Header)["resource_metadata"]
	if named != "" {
		address, err := url.Parse(named)
		if err != nil || !origin.Same(address, p.ownURL()) {
			return skipped("the metadata is at another origin, and mcpfine does not send requests to other origins")
		}
		urls = []string{named}
	}
	document := p.fetch(urls...)
	if document == nil {
		return p.whyNoMetadata(named != "")
	}
	if !document.Get("resource").Is('"') || len(document.Get("authorization_servers").Items()) == 0 {
		return errors.New("the protected resource metadata has no resource or no authorization_servers")
	}
	if resource := document.Get("resource").Str(); !oauth.Covers(resource, p.ownURL()) {
		return fmt.Errorf("the metadata is for %s, not for this endpoint, so clients reject it; behind a proxy, check the public URL",
			resource)
	}
	if named == "" && p.Connection != nil && p.Version == metadataRevision {
		p.last = replies["none"]
		return errors.New("the 401 response has no resource_metadata in WWW-Authenticate, which " + metadataRevision + " requires")
	}
	return nil
}

// whyNoMetadata decides whether missing metadata is a failure or a skip. isNamed is true if the 401 response gave its URL.
func (p *prober) whyNoMetadata(isNamed bool) error {
	evidence := p.last
	defer func() { p.last = evidence }()
	switch {
	case evidence.err != nil:
		return skipped("the server did not reply to the request for its metadata")
	case isNamed:
	case !p.usesOAuth():
		return notOAuth
	case p.Connection == nil:
		return skipped("this rule starts with " + metadataRevision + ", and the server's protocol version is unknown without a token")
	}
	return errors.New("the server does not publish protected resource metadata")
}
