package login

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"github.com/mcpfine/mcpfine/internal/client/origin"
)

// This file implements the three OAuth grants: authorization code, client credentials and refresh token.

// withSameOriginClient makes oauth2 use a client that does not follow redirects to another origin, which would leak the secret.
func withSameOriginClient(ctx context.Context, client *http.Client) context.Context {
	restricted := *client
	restricted.CheckRedirect = func(next *http.Request, via []*http.Request) error {
		const maxRedirects = 3
		if len(via) > maxRedirects || !origin.Same(next.URL, via[0].URL) {
			return http.ErrUseLastResponse
		}
		return nil
	}
	return context.WithValue(ctx, oauth2.HTTPClient, &restricted)
}

// authorizeInBrowser gets a token with the authorization code grant and PKCE. It registers a client first if there is none.
func (s *stored) authorizeInBrowser(ctx context.Context, client *http.Client, found *authority, options Options) error {
	if !slices.Contains(found.CodeChallengeMethodsSupported, "S256") {
		return fmt.Errorf("%s does not support PKCE with S256, which MCP requires for a login", found.Issuer)
	}
	callback, err := listenForRedirect(options.Port)
	if err != nil {
		return err
	}
	defer callback.close()
	if slices.Contains(found.ScopesSupported, "offline_access") { // some servers only issue a refresh token with this scope
		s.Scopes = union(s.Scopes, []string{"offline_access"})
	}
	s.TokenURL, s.AuthStyle = found.TokenEndpoint, authStyle(s.ClientSecret, found.TokenEndpointAuthMethodsSupported...)
	if s.ClientID == "" {
		if err := s.register(ctx, client, found, callback.url); err != nil {
			return fmt.Errorf("%w; pass a registered client with --client-id, or an API key with --header", err)
		}
	}
	config := oauth2.Config{
		ClientID: s.ClientID, ClientSecret: s.ClientSecret, RedirectURL: callback.url, Scopes: s.Scopes,
		Endpoint: oauth2.Endpoint{AuthURL: found.AuthorizationEndpoint, TokenURL: s.TokenURL, AuthStyle: s.AuthStyle},
	}
	verifier, resource := oauth2.GenerateVerifier(), oauth2.SetAuthURLParam("resource", s.ResourceURL)
	page, err := url.Parse(config.AuthCodeURL(rand.Text(), oauth2.S256ChallengeOption(verifier), resource))
	if err != nil || page.Scheme != "https" && page.Scheme != "http" {
		return errors.New("the authorization endpoint is not an http or https URL")
	}
	answer, err := callback.await(ctx, page, options.Visit)
	if err != nil {
		return err
	}
	// RFC 9207: a code from another issuer must not be sent to this one.
	if from := answer.Get("iss"); from != found.Issuer && (from != "" || found.AuthorizationResponseIssParameterSupported) {
		return fmt.Errorf("the authorization response is from the issuer %q instead of %s", from, found.Issuer)
	}
	s.Token, err = config.Exchange(withSameOriginClient(ctx, client), answer.Get("code"), oauth2.VerifierOption(verifier), resource)
	s.Issued = time.Now()
	return err
}

func (s *stored) register(ctx context.Context, client *http.Client, found *authority, redirect string) error {
	if found.RegistrationEndpoint == "" {
		return errors.New(found.Issuer + " does not support dynamic client registration")
	}
	registered, err := oauthex.RegisterClient(ctx, found.RegistrationEndpoint, &oauthex.ClientRegistrationMetadata{
		ClientName:              "mcpfine",
		ApplicationType:         "native",
		RedirectURIs:            []string{redirect},
		GrantTypes:              []string{"authorization_code", "refresh_token"},
		ResponseTypes:           []string{"code"},
		TokenEndpointAuthMethod: "none",
		Scope:                   strings.Join(s.Scopes, " "),
	}, client)
	if err != nil {
		return err
	}
	s.ClientID, s.ClientSecret = registered.ClientID, registered.ClientSecret
	s.AuthStyle = authStyle(s.ClientSecret, registered.TokenEndpointAuthMethod)
	return nil
}

func (s *stored) useClientCredentials(ctx context.Context, client *http.Client, found *authority) error {
	return s.requestToken(ctx, client, clientcredentials.Config{
		TokenURL:       found.TokenEndpoint,
		AuthStyle:      authStyle(s.ClientSecret, found.TokenEndpointAuthMethodsSupported...),
		Scopes:         s.Scopes,
		EndpointParams: url.Values{"resource": {s.ResourceURL}},
	})
}

// refresh renews the token at the endpoint that issued it, even if the server now advertises another one.
func (s *stored) refresh(ctx context.Context, client *http.Client) error {
	used := s.Token.RefreshToken
	// oauth2's own refresh cannot send the resource parameter, which MCP requires.
	err := s.requestToken(ctx, client, clientcredentials.Config{
		TokenURL:       s.TokenURL,
		AuthStyle:      s.AuthStyle,
		EndpointParams: url.Values{"grant_type": {"refresh_token"}, "refresh_token": {used}, "resource": {s.ResourceURL}},
	})
	if err == nil {
		s.Token.RefreshToken = cmp.Or(s.Token.RefreshToken, used)
	}
	return err
}

func (s *stored) requestToken(ctx context.Context, client *http.Client, request clientcredentials.Config) error {
	request.ClientID, request.ClientSecret = s.ClientID, s.ClientSecret
	if s.ClientSecret == "" {
		request.AuthStyle = oauth2.AuthStyleInParams
	}
	token, err := request.Token(withSameOriginClient(ctx, client))
	if err == nil {
		s.Token, s.Issued = token, time.Now()
	}
	return err
}
