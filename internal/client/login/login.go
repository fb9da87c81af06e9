// Package login gets a remote server's tokens by OAuth, stores them, and keeps them fresh.
package login

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net/http"
	"net/url"
	"slices"

	"github.com/mcpfine/mcpfine/internal/client/wire"
	"github.com/mcpfine/mcpfine/internal/secret"
)

// Options say how to log in.
type Options struct {
	// ClientID names a client that is registered already. Without it, mcpfine registers itself.
	ClientID, ClientSecret string
	// ClientCredentials logs in as that client itself, with no person and no browser.
	ClientCredentials bool
	// Issuer, if set, is the only authorization server to which that client's id and secret may go.
	Issuer string
	// Scopes stand in for those that the server asks for.
	Scopes []string
	// Port is that of the redirect to 127.0.0.1. The default is a free one.
	Port int
	// Visit is given the URL at which the person is to log in. It is needed unless ClientCredentials is set.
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
	earlier, _ := read(path) // one that is damaged is replaced
	if err := s.logIn(ctx, newClient(roots), options, cmp.Or(earlier, &stored{})); err != nil {
		return false, s.masked(err)
	}
	return s.renewable(), s.write(path)
}

func (s *stored) logIn(ctx context.Context, client *http.Client, options Options, earlier *stored) error {
	found, err := discover(ctx, client, s.URL)
	if err != nil {
		return err
	}
	bound := options.Issuer
	if s.ClientSecret != "" && s.ClientSecret == earlier.ClientSecret {
		bound = cmp.Or(bound, earlier.Issuer)
	}
	if err := found.checkIssuer(bound); err != nil {
		return err
	}
	s.Issuer, s.ResourceURL, s.Scopes = found.Issuer, found.resource, options.Scopes
	if len(s.Scopes) == 0 {
		s.Scopes = found.scopes
		if len(earlier.WantedScopes) > 0 { // a new token must not lose what the old one could do
			s.Scopes = union(found.scopes, earlier.Scopes, earlier.WantedScopes)
			s.WantedScopes = earlier.WantedScopes
		}
	}
	if options.ClientCredentials {
		err = s.presentCredentials(ctx, client, found)
	} else {
		err = s.askPerson(ctx, client, found, options)
	}
	if err != nil {
		return found.explain(err)
	}
	return nil
}

func union(lists ...[]string) (all []string) {
	for _, word := range slices.Concat(lists...) {
		if !slices.Contains(all, word) {
			all = append(all, word)
		}
	}
	return all
}

func (o Options) validate(address string) error {
	endpoint, err := url.Parse(address)
	switch {
	case err != nil || endpoint.Host == "":
		return errors.New("give the server's URL, such as https://example.com/mcp")
	case !isPrivate(address):
		return errors.New("a token must not travel in the clear; give an https URL")
	case o.ClientCredentials && (o.ClientID == "" || o.ClientSecret == ""):
		return errors.New("--client-credentials needs --client-id, and the secret in MCPFINE_CLIENT_SECRET")
	case !o.ClientCredentials && o.Visit == nil:
		return errors.New("a person must be shown the log-in page; set Visit, or log in with ClientCredentials")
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
