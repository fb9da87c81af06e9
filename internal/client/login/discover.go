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

// authority describes the authorization server that issues an MCP server's tokens.
type authority struct {
	*oauthex.AuthServerMeta
	// resource is the resource indicator for token requests, and scopes are the scopes that the MCP server asks for.
	resource string
	scopes   []string
	// status is the HTTP status that the MCP server returns for a request without a token.
	status int
}

// discover sends a request without a token, and follows the server's challenge to its authorization server.
func discover(ctx context.Context, client *http.Client, address string) (*authority, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"ping"}`))
	if err != nil {
		return nil, err
	}
	request.Header = wire.Endpoint{}.Headers(&wire.Request{})
	response, err := client.Do(request)
	if err != nil {
		return nil, fmt.Errorf("%w; check the URL, and if the server uses a private certificate authority, pass it with --ca FILE", err)
	}
	_ = response.Body.Close()
	a := &authority{status: response.StatusCode}
	issuer, err := a.readResource(ctx, client, request.URL, response.Header)
	if err != nil {
		return nil, err
	}
	a.AuthServerMeta, err = auth.GetAuthServerMetadata(ctx, issuer, client)
	if err != nil {
		return nil, fmt.Errorf("cannot use the metadata of the authorization server %s: %w", issuer, err)
	}
	if a.AuthServerMeta == nil { // protocol version 2025-03-26 defines these default endpoints
		base := strings.TrimSuffix(issuer, "/")
		a.AuthServerMeta = &oauthex.AuthServerMeta{
			Issuer: issuer, AuthorizationEndpoint: base + "/authorize", TokenEndpoint: base + "/token",
			RegistrationEndpoint: base + "/register", CodeChallengeMethodsSupported: []string{"S256"},
		}
	}
	if !isSecure(a.TokenEndpoint) {
		return nil, fmt.Errorf("the token endpoint %s does not use https, and mcpfine does not send secrets unencrypted", a.TokenEndpoint)
	}
	return a, nil
}

// readResource reads the protected resource metadata and returns the issuer. A server without metadata is its own issuer.
func (a *authority) readResource(ctx context.Context, client *http.Client, server *url.URL, header http.Header) (issuer string, err error) {
	origin := server.Scheme + "://" + server.Host
	wellKnown := origin + "/.well-known/oauth-protected-resource"
	ownLocation := wellKnown + strings.TrimSuffix(server.EscapedPath(), "/")
	locations := []string{ownLocation, wellKnown + server.RequestURI(), wellKnown}
	challenges, _ := oauthex.ParseWWWAuthenticate(header.Values("WWW-Authenticate"))
	for _, challenge := range challenges {
		if named := challenge.Params["resource_metadata"]; named != "" {
			locations = slices.Insert(locations, 0, named)
		}
		a.scopes = append(a.scopes, strings.Fields(challenge.Params["scope"])...)
	}
	a.resource = origin + server.RequestURI()
	for _, location := range slices.Compact(locations) {
		metadata := fetchResource(ctx, client, location)
		switch {
		case ctx.Err() != nil:
			return "", context.Cause(ctx)
		case metadata == nil:
			continue
		case !wire.Covers(metadata.Resource, server):
			return "", fmt.Errorf("the server's metadata describes %s instead of %s, so the token would be for another server; "+
				"use the first URL if it is the right one, or fix the metadata", metadata.Resource, origin+server.Path)
		}
		a.resource = metadata.Resource
		if len(a.scopes) == 0 {
			a.scopes = metadata.ScopesSupported
		}
		return cmp.Or(cmp.Or(metadata.AuthorizationServers...), origin), nil
	}
	return origin, nil
}

// fetchResource returns the protected resource metadata at a URL, or nil if there is none. The go-sdk's function for this is too
// strict: it also rejects metadata whose resource is not spelled exactly like the server's URL.
func fetchResource(ctx context.Context, client *http.Client, location string) *oauthex.ProtectedResourceMetadata {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, location, nil)
	if err != nil || !isSecure(location) {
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

// isSecure reports whether an address uses https or is on loopback, so that traffic to it cannot be read in transit.
func isSecure(address string) bool {
	parsed, err := url.Parse(address)
	return err == nil && (parsed.Scheme == "https" || parsed.Scheme == "http" && origin.IsLoopback(parsed))
}

// checkIssuer returns an error if the authorization server is not the one that the credentials are bound to. "" allows any.
func (a *authority) checkIssuer(bound string) error {
	if bound == "" || strings.TrimSuffix(bound, "/") == strings.TrimSuffix(a.Issuer, "/") {
		return nil
	}
	return fmt.Errorf("the server now uses the issuer %s, but your credentials are bound to %s, so mcpfine did not send them; "+
		"if you trust the change, run 'mcpfine logout URL' first", a.Issuer, bound)
}

// authStyle returns how the client authenticates to the token endpoint. A client without a secret only sends its id.
func authStyle(secret string, methods ...string) oauth2.AuthStyle {
	switch {
	case secret == "" || slices.Contains(methods, "client_secret_post"):
		return oauth2.AuthStyleInParams
	case slices.Contains(methods, "client_secret_basic"):
		return oauth2.AuthStyleInHeader
	}
	return oauth2.AuthStyleAutoDetect
}

// explain adds a hint to a login error if the server did not ask for a token in the first place.
func (a *authority) explain(err error) error {
	if a.status != http.StatusUnauthorized && a.status != http.StatusForbidden {
		return fmt.Errorf("the server answers HTTP %d to a request without a token, "+
			"so it may not need a login, or the URL may be wrong: %w", a.status, err)
	}
	return err
}
