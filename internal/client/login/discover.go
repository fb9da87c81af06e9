package login

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"

	"github.com/mcpfine/mcpfine/internal/client/origin"
	"github.com/mcpfine/mcpfine/internal/client/wire"
	"github.com/mcpfine/mcpfine/internal/jsontree"
)

// authority is what a server says of who gives its tokens.
type authority struct {
	*oauthex.AuthServerMeta
	// resource is the name under which a token is asked for, and scopes are those that the server names.
	resource string
	scopes   []string
	// status is how the server answers without a token.
	status int
}

// discover provokes the server's challenge, and follows that to its authorization server.
func discover(ctx context.Context, client *http.Client, address string) (*authority, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"ping"}`))
	if err != nil {
		return nil, err
	}
	request.Header = wire.Endpoint{}.Headers(&wire.Request{})
	response, err := client.Do(request)
	if err != nil {
		return nil, fmt.Errorf("%w; check the URL, and give a private authority's certificate with --ca", err)
	}
	_ = response.Body.Close()
	a := &authority{status: response.StatusCode}
	issuer, err := a.readResource(ctx, client, request.URL, response.Header)
	if err != nil {
		return nil, err
	}
	a.AuthServerMeta, err = auth.GetAuthServerMetadata(ctx, issuer, client)
	if err != nil {
		return nil, fmt.Errorf("the metadata of %s cannot be used: %w", issuer, err)
	}
	if a.AuthServerMeta == nil { // the places that 2025-03-26 gives a server without metadata
		base := strings.TrimSuffix(issuer, "/")
		a.AuthServerMeta = &oauthex.AuthServerMeta{
			Issuer: issuer, AuthorizationEndpoint: base + "/authorize", TokenEndpoint: base + "/token",
			RegistrationEndpoint: base + "/register", CodeChallengeMethodsSupported: []string{"S256"},
		}
	}
	if !isPrivate(a.TokenEndpoint) {
		return nil, fmt.Errorf("the token endpoint %s is not https, and no secret may travel in the clear", a.TokenEndpoint)
	}
	return a, nil
}

// readResource finds the server's own metadata. A server that has none is its own authorization server.
func (a *authority) readResource(ctx context.Context, client *http.Client, server *url.URL, header http.Header) (issuer string, err error) {
	origin := server.Scheme + "://" + server.Host
	wellKnown := origin + "/.well-known/oauth-protected-resource"
	ownPlace := wellKnown + strings.TrimSuffix(server.EscapedPath(), "/")
	places := []string{ownPlace, wellKnown + server.RequestURI(), wellKnown}
	challenges, _ := oauthex.ParseWWWAuthenticate(header.Values("WWW-Authenticate"))
	for _, challenge := range challenges {
		if named := challenge.Params["resource_metadata"]; named != "" {
			places = slices.Insert(places, 0, named)
		}
		a.scopes = append(a.scopes, strings.Fields(challenge.Params["scope"])...)
	}
	a.resource = origin + server.RequestURI()
	for _, place := range slices.Compact(places) {
		metadata := fetchResource(ctx, client, place)
		switch {
		case ctx.Err() != nil:
			return "", context.Cause(ctx)
		case metadata == nil:
			continue
		case !wire.Covers(metadata.Resource, server):
			return "", fmt.Errorf("the server's metadata is for %s, and not for %s, so a token would be another server's; "+
				"give that URL if it is the right one, or mend the metadata", metadata.Resource, origin+server.Path)
		}
		a.resource = metadata.Resource
		if len(a.scopes) == 0 {
			a.scopes = metadata.ScopesSupported
		}
		return cmp.Or(cmp.Or(metadata.AuthorizationServers...), origin), nil
	}
	return origin, nil
}

// fetchResource is nil where there is no such document. The go-sdk's own would also drop one whose resource is not spelt as the URL is.
func fetchResource(ctx context.Context, client *http.Client, place string) *oauthex.ProtectedResourceMetadata {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, place, nil)
	if err != nil || !isPrivate(place) {
		return nil
	}
	response, err := client.Do(request)
	if err != nil {
		return nil
	}
	defer response.Body.Close()
	var metadata oauthex.ProtectedResourceMetadata
	document, _ := io.ReadAll(io.LimitReader(response.Body, 1<<20))
	if jsontree.Unmarshal(document, &metadata) != nil || response.StatusCode != http.StatusOK || metadata.Resource == "" {
		return nil
	}
	return &metadata
}

// isPrivate reports whether what is sent to an address cannot be read on its way.
func isPrivate(address string) bool {
	parsed, err := url.Parse(address)
	return err == nil && (parsed.Scheme == "https" || parsed.Scheme == "http" && origin.IsLoopback(parsed))
}

// checkIssuer refuses an authorization server that is not the one for which credentials were got. An empty one binds nothing.
func (a *authority) checkIssuer(bound string) error {
	if bound == "" || strings.TrimSuffix(bound, "/") == strings.TrimSuffix(a.Issuer, "/") {
		return nil
	}
	return fmt.Errorf("the server now names the issuer %s, but the credentials are bound to %s, so nothing was sent; "+
		"if you trust the change, run 'mcpfine logout URL' first", a.Issuer, bound)
}

// authStyle says how a client shows who it is. One without a secret only gives its id.
func authStyle(secret string, methods ...string) oauth2.AuthStyle {
	switch {
	case secret == "" || slices.Contains(methods, "client_secret_post"):
		return oauth2.AuthStyleInParams
	case slices.Contains(methods, "client_secret_basic"):
		return oauth2.AuthStyleInHeader
	}
	return oauth2.AuthStyleAutoDetect
}

// explain adds the next step to a log-in that has failed.
func (a *authority) explain(err error) error {
	if a.status != http.StatusUnauthorized && a.status != http.StatusForbidden {
		return fmt.Errorf("the server answers %d without a token, so it may need no log-in or have another URL: %w", a.status, err)
	}
	return err
}
