// Package login gets a remote server's tokens by OAuth, stores them, and keeps them fresh.
package login

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/auth/extauth"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"

	"github.com/mcpfine/mcpfine/internal/client/wire"
	"github.com/mcpfine/mcpfine/internal/secret"
)

// Options say how to log in.
type Options struct {
	// ClientID names a client that is registered already. Without it, mcpfine registers itself.
	ClientID, ClientSecret string
	// ClientCredentials logs in as that client itself, with no person and no browser.
	ClientCredentials bool
	// Scopes stand in for those that the server asks for.
	Scopes []string
	// Port is that of the redirect to 127.0.0.1. The default is a free one.
	Port int
	// Visit is given the URL at which the person is to log in.
	Visit func(url string)
}

// Login gets tokens for the server at the address, and stores them. It reports whether they can be renewed.
func Login(ctx context.Context, address string, roots *x509.CertPool, options Options) (renewable bool, err error) {
	if err := options.validate(address); err != nil {
		return false, err
	}
	path, err := fileOf(address)
	if err != nil {
		return false, err
	}
	s := &stored{URL: address, ClientID: options.ClientID, ClientSecret: options.ClientSecret}
	if options.ClientCredentials {
		err = s.presentCredentials(ctx, newClient(roots))
	} else {
		err = s.askPerson(ctx, newClient(roots), options)
	}
	if err != nil {
		return false, s.masked(err)
	}
	return s.renewable(), s.write(path)
}

func (o Options) validate(address string) error {
	endpoint, err := url.Parse(address)
	switch {
	case err != nil || endpoint.Host == "":
		return errors.New("give the server's URL, such as https://example.com/mcp")
	case endpoint.Scheme != "https" && (endpoint.Scheme != "http" || !wire.IsLoopback(endpoint)):
		return errors.New("a token must not travel in the clear; give an https URL")
	case o.ClientCredentials && (o.ClientID == "" || o.ClientSecret == ""):
		return errors.New("--client-credentials needs --client-id, and the secret in MCPFINE_CLIENT_SECRET")
	case o.ClientCredentials && len(o.Scopes) > 0:
		return errors.New("--client-credentials asks for the scopes that the server names; leave out --scope")
	}
	return nil
}

func newClient(roots *x509.CertPool) *http.Client {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.TLSClientConfig = &tls.Config{RootCAs: roots}
	transport.DisableKeepAlives = true
	return &http.Client{Transport: transport, Timeout: wire.DefaultTimeout}
}

// masked is needed because an authorization server may quote what it was sent.
func (s *stored) masked(err error) error {
	const longest = 600
	return errors.New(secret.NewMasker(append(s.secrets(), secret.InURL(s.URL)...)...).Head(err.Error(), longest))
}

// authorize provokes the server's challenge, from which the handler finds its way.
func (s *stored) authorize(ctx context.Context, client *http.Client, handler auth.OAuthHandler) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, s.URL, strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"ping"}`))
	if err != nil {
		return err
	}
	request.Header = wire.Endpoint{}.Headers(&wire.Request{})
	response, err := client.Do(request)
	if err != nil {
		return fmt.Errorf("%w; check the URL, and give a private authority's certificate with --ca", err)
	}
	_ = response.Body.Close()
	challenge := &http.Response{StatusCode: http.StatusUnauthorized, Header: response.Header, Body: http.NoBody}
	if err := handler.Authorize(ctx, request, challenge); err != nil {
		return withAdvice(err, response.StatusCode)
	}
	source, _ := handler.TokenSource(ctx)
	s.Token, err = source.Token()
	s.Issued = time.Now()
	return err
}

func withAdvice(err error, status int) error {
	switch {
	case status != http.StatusUnauthorized && status != http.StatusForbidden:
		return fmt.Errorf("the server answers %d without a token, so it may need no log-in or have another URL: %w", status, err)
	case strings.Contains(err.Error(), "regist"):
		return fmt.Errorf("%w; give a registered client with --client-id, or an API key with --header", err)
	}
	return err
}

func (s *stored) client() *oauthex.ClientCredentials {
	client := &oauthex.ClientCredentials{ClientID: s.ClientID}
	if s.ClientSecret != "" {
		client.ClientSecretAuth = &oauthex.ClientSecretAuth{ClientSecret: s.ClientSecret}
	}
	return client
}

func (s *stored) presentCredentials(ctx context.Context, client *http.Client) error {
	handler, err := extauth.NewClientCredentialsHandler(&extauth.ClientCredentialsHandlerConfig{Credentials: s.client(),
		HTTPClient: client})
	if err != nil {
		return err
	}
	return s.authorize(ctx, client, handler)
}

func (s *stored) askPerson(ctx context.Context, client *http.Client, options Options) error {
	back, err := listenForRedirect(options.Port)
	if err != nil {
		return err
	}
	defer back.close()
	config := &auth.AuthorizationCodeHandlerConfig{
		RedirectURL:           back.url,
		RequestRefreshToken:   true,
		AcceptUnadvertisedIss: true, // it must still match
		Client:                client,
		AuthorizationCodeFetcher: func(ctx context.Context, args *auth.AuthorizationArgs) (*auth.AuthorizationResult, error) {
			address, err := url.Parse(args.URL)
			if err != nil || address.Scheme != "https" && address.Scheme != "http" {
				return nil, errors.New("the authorization server's page is no web address")
			}
			s.Resource = address.Query().Get("resource")
			return back.await(ctx, address, options.Visit)
		},
		NewTokenSource: func(_ context.Context, used *oauth2.Config, token *oauth2.Token) (oauth2.TokenSource, error) {
			s.ClientID, s.ClientSecret = used.ClientID, used.ClientSecret
			s.TokenURL, s.AuthStyle = used.Endpoint.TokenURL, used.Endpoint.AuthStyle
			return oauth2.StaticTokenSource(token), nil
		},
	}
	if len(options.Scopes) > 0 {
		config.ScopeFilter = func([]string) []string { return options.Scopes }
	}
	if s.ClientID != "" {
		config.PreregisteredClient = s.client()
	} else {
		config.DynamicClientRegistrationConfig = &auth.DynamicClientRegistrationConfig{Metadata: &oauthex.ClientRegistrationMetadata{
			ClientName:              "mcpfine",
			RedirectURIs:            []string{back.url},
			GrantTypes:              []string{"authorization_code", "refresh_token"},
			ResponseTypes:           []string{"code"},
			TokenEndpointAuthMethod: "none",
			Scope:                   strings.Join(options.Scopes, " "),
		}}
	}
	handler, err := auth.NewAuthorizationCodeHandler(config)
	if err != nil {
		return err
	}
	return s.authorize(ctx, client, handler)
}
