package login

import (
	"cmp"
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"slices"
	"sync"
	"time"

	"github.com/gofrs/flock"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"
)

// Grant is a stored log-in in use. It is safe for concurrent use.
type Grant struct {
	path  string
	roots *x509.CertPool
	lock  sync.Mutex
	now   *stored
	// seen holds every secret that the log-in has had, since an old token may still be quoted.
	seen []string
}

// Find returns the log-in for a URL, or nil if there is none.
func Find(address string, roots *x509.CertPool) (*Grant, error) {
	path, err := fileOf(address)
	if err != nil {
		return nil, nil //nolint:nilerr // where none could be stored, there is none
	}
	s, err := read(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return &Grant{path: path, roots: roots, now: s, seen: s.secrets()}, nil
}

// Secrets lists what must appear in no output.
func (g *Grant) Secrets() []string {
	g.lock.Lock()
	defer g.lock.Unlock()
	return slices.Clone(g.seen)
}

// Token returns an access token that holds for the span and some time beyond. It may ask the authorization server.
func (g *Grant) Token(span time.Duration) (string, error) {
	g.lock.Lock()
	defer g.lock.Unlock()
	if !g.now.holdsFor(span) && g.now.renewable() {
		if err := g.renew(span); err != nil {
			return "", fmt.Errorf("the log-in could not be renewed (%w); run 'mcpfine login URL' again", err)
		}
	}
	left := time.Until(g.now.Token.Expiry)
	switch {
	case g.now.Token.Expiry.IsZero() || left > span:
		return g.now.Token.AccessToken, nil
	case left <= 0:
		return "", errors.New("the log-in has expired; run 'mcpfine login URL' again")
	}
	return "", fmt.Errorf("the token would expire during the load, in %v; give a shorter --duration", left.Round(time.Second))
}

func (s *stored) renewable() bool { return s.TokenURL == "" || s.Token.RefreshToken != "" }

func (s *stored) holdsFor(span time.Duration) bool {
	margin := min(5*time.Minute, s.Token.Expiry.Sub(s.Issued)/2)
	return s.Token.Expiry.IsZero() || time.Until(s.Token.Expiry) > span+margin
}

// renew locks the file and reads it again: a refresh token may work only once, and another run may have used it.
func (g *Grant) renew(span time.Duration) error {
	file := flock.New(g.path + ".lock")
	if err := file.Lock(); err != nil {
		return err
	}
	defer file.Close()
	s, err := read(g.path)
	if err != nil {
		return err
	}
	g.now, g.seen = s, append(g.seen, s.secrets()...)
	if s.holdsFor(span) {
		return nil
	}
	renewed := *s
	if err := renewed.refresh(context.Background(), newClient(g.roots)); err != nil {
		return s.masked(err)
	}
	g.now, g.seen = &renewed, append(g.seen, renewed.secrets()...)
	return renewed.write(g.path)
}

func (s *stored) refresh(ctx context.Context, client *http.Client) error {
	if s.TokenURL == "" {
		return s.presentCredentials(ctx, client)
	}
	// oauth2's own refresh cannot name the resource, which MCP requires.
	request := clientcredentials.Config{
		ClientID:       s.ClientID,
		ClientSecret:   s.ClientSecret,
		TokenURL:       s.TokenURL,
		AuthStyle:      s.AuthStyle,
		EndpointParams: url.Values{"grant_type": {"refresh_token"}, "refresh_token": {s.Token.RefreshToken}, "resource": {s.Resource}},
	}
	client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse } // the token stays there
	token, err := request.Token(context.WithValue(ctx, oauth2.HTTPClient, client))
	if err != nil {
		return err
	}
	token.RefreshToken = cmp.Or(token.RefreshToken, s.Token.RefreshToken)
	s.Token, s.Issued = token, time.Now()
	return nil
}
