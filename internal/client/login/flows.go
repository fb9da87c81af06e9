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

// The three ways to get a token: a person agrees, a client presents its own credentials, or a refresh token is spent.

// sendingSecrets gives oauth2 a client that follows no redirect to another origin, where the secret would go along.
func sendingSecrets(ctx context.Context, client *http.Client) context.Context {
	careful := *client
	careful.CheckRedirect = func(next *http.Request, via []*http.Request) error {
		const maxRedirects = 3
		if len(via) > maxRedirects || !origin.Same(next.URL, via[0].URL) {
			return http.ErrUseLastResponse
		}
		return nil
	}
	return context.WithValue(ctx, oauth2.HTTPClient, &careful)
}

func (s *stored) askPerson(ctx context.Context, client *http.Client, found *authority, options Options) error {
	if !slices.Contains(found.CodeChallengeMethodsSupported, "S256") {
		return fmt.Errorf("%s does not offer PKCE with S256, without which a client must not log in", found.Issuer)
	}
	back, err := listenForRedirect(options.Port)
	if err != nil {
		return err
	}
	defer back.close()
	if slices.Contains(found.ScopesSupported, "offline_access") { // which some want before they give a refresh token
		s.Scopes = union(s.Scopes, []string{"offline_access"})
	}
	s.TokenURL, s.AuthStyle = found.TokenEndpoint, authStyle(s.ClientSecret, found.TokenEndpointAuthMethodsSupported...)
	if s.ClientID == "" {
		if err := s.register(ctx, client, found, back.url); err != nil {
			return fmt.Errorf("%w; give a registered client with --client-id, or an API key with --header", err)
		}
	}
	config := oauth2.Config{
		ClientID: s.ClientID, ClientSecret: s.ClientSecret, RedirectURL: back.url, Scopes: s.Scopes,
		Endpoint: oauth2.Endpoint{AuthURL: found.AuthorizationEndpoint, TokenURL: s.TokenURL, AuthStyle: s.AuthStyle},
	}
	verifier, resource := oauth2.GenerateVerifier(), oauth2.SetAuthURLParam("resource", s.ResourceURL)
	page, err := url.Parse(config.AuthCodeURL(rand.Text(), oauth2.S256ChallengeOption(verifier), resource))
	if err != nil || page.Scheme != "https" && page.Scheme != "http" {
		return errors.New("the authorization server's page is no web address")
	}
	answer, err := back.await(ctx, page, options.Visit)
	if err != nil {
		return err
	}
	// RFC 9207: a code from another issuer must not be taken to this one.
	if from := answer.Get("iss"); from != found.Issuer && (from != "" || found.AuthorizationResponseIssParameterSupported) {
		return fmt.Errorf("the answer is from the issuer %q, and not from %s", from, found.Issuer)
	}
	s.Token, err = config.Exchange(sendingSecrets(ctx, client), answer.Get("code"), oauth2.VerifierOption(verifier), resource)
	s.Issued = time.Now()
	return err
}

func (s *stored) register(ctx context.Context, client *http.Client, found *authority, redirect string) error {
	if found.RegistrationEndpoint == "" {
		return errors.New(found.Issuer + " does not let clients register themselves")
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

func (s *stored) presentCredentials(ctx context.Context, client *http.Client, found *authority) error {
	return s.ask(ctx, client, clientcredentials.Config{
		TokenURL:       found.TokenEndpoint,
		AuthStyle:      authStyle(s.ClientSecret, found.TokenEndpointAuthMethodsSupported...),
		Scopes:         s.Scopes,
		EndpointParams: url.Values{"resource": {s.ResourceURL}},
	})
}

// refresh goes to the endpoint that gave the token, whatever the server names by now.
func (s *stored) refresh(ctx context.Context, client *http.Client) error {
	spent := s.Token.RefreshToken
	// oauth2's own refresh cannot name the resource, which MCP requires.
	err := s.ask(ctx, client, clientcredentials.Config{
		TokenURL:       s.TokenURL,
		AuthStyle:      s.AuthStyle,
		EndpointParams: url.Values{"grant_type": {"refresh_token"}, "refresh_token": {spent}, "resource": {s.ResourceURL}},
	})
	if err == nil {
		s.Token.RefreshToken = cmp.Or(s.Token.RefreshToken, spent)
	}
	return err
}

func (s *stored) ask(ctx context.Context, client *http.Client, request clientcredentials.Config) error {
	request.ClientID, request.ClientSecret = s.ClientID, s.ClientSecret
	if s.ClientSecret == "" {
		request.AuthStyle = oauth2.AuthStyleInParams
	}
	token, err := request.Token(sendingSecrets(ctx, client))
	if err == nil {
		s.Token, s.Issued = token, time.Now()
	}
	return err
}
