// Package login gets OAuth tokens for a remote server, stores them, and renews them.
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

// Options configures a login.
type Options struct {
	// ClientID identifies a client that is already registered. Without it, mcpfine registers itself.
	ClientID, ClientSecret string
	// ClientCredentials logs in as the client itself, without a user or a browser.
	ClientCredentials bool
	// Issuer, if set, is the only authorization server that may receive the client's id and secret.
	Issuer string
	// Scopes, if set, replace the scopes that the server asks for.
	Scopes []string
	// Port is the port of the redirect URL on 127.0.0.1. The default is any free port.
	Port int
	// Visit is called with the URL where the user must log in. It is required unless ClientCredentials is set.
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
	earlier, err := read(path)
	if err != nil { // there is no earlier login, or it is corrupt and will be replaced
		earlier = &stored{}
	}
	if err := s.logIn(ctx, newClient(roots), options, earlier); err != nil {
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
		if len(earlier.WantedScopes) > 0 { // the new token must keep the old token's scopes
			s.Scopes = union(found.scopes, earlier.Scopes, earlier.WantedScopes)
			s.WantedScopes = earlier.WantedScopes
		}
	}
	if options.ClientCredentials {
		err = s.useClientCredentials(ctx, client, found)
	} else {
		err = s.authorizeInBrowser(ctx, client, found, options)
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
	case !isSecure(address):
		return errors.New("mcpfine does not send tokens unencrypted; use an https URL")
	case o.ClientCredentials && (o.ClientID == "" || o.ClientSecret == ""):
		return errors.New("--client-credentials needs --client-id, and the secret in MCPFINE_CLIENT_SECRET")
	case !o.ClientCredentials && o.Visit == nil:
		return errors.New("the user must be shown the login page; set Visit, or log in with ClientCredentials")
	}
	return nil
}

func newClient(roots *x509.CertPool) *http.Client {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.TLSClientConfig = &tls.Config{RootCAs: roots}
	transport.DisableKeepAlives = true
	return &http.Client{Transport: transport, Timeout: wire.DefaultTimeout}
}

// masked removes secrets from an error, because an authorization server may quote what it was sent.
func (s *stored) masked(err error) error {
	const longest = 600
	return errors.New(secret.NewMasker(append(s.secrets(), secret.InURL(s.URL)...)...).Head(err.Error(), longest))
}
