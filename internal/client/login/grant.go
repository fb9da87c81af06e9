package login

import (
	"cmp"
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/gofrs/flock"
	"github.com/golang-jwt/jwt/v5"
	"golang.org/x/sync/semaphore"
)

// Grant is a stored login that is in use. It is safe for concurrent use.
type Grant struct {
	path  string
	roots *x509.CertPool
	// busy is held while the file is updated, which may involve a request. lock only guards the fields after it.
	busy *semaphore.Weighted
	lock sync.Mutex
	now  *stored
	// seen contains every secret that the login has had, because a server may still quote an old token.
	seen []string
	// backoffUntil is set when an early renewal fails, so that later connections do not each wait for another attempt.
	backoffUntil time.Time
}

// Find returns the login for a URL, or nil if there is none.
func Find(address string, roots *x509.CertPool) (*Grant, error) {
	path, err := fileOf(address)
	if err != nil {
		return nil, nil //nolint:nilerr // if no login could have been stored, there is none
	}
	s, err := read(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return &Grant{path: path, roots: roots, busy: semaphore.NewWeighted(1), now: s, seen: s.secrets()}, nil
}

// Secrets returns the values that must be masked in all output.
func (g *Grant) Secrets() []string {
	g.lock.Lock()
	defer g.lock.Unlock()
	return slices.Clone(g.seen)
}

func (g *Grant) current() *stored {
	g.lock.Lock()
	defer g.lock.Unlock()
	return g.now
}

func (g *Grant) use(s *stored) {
	g.lock.Lock()
	defer g.lock.Unlock()
	g.now, g.seen = s, union(g.seen, s.secrets())
}

// Resource returns the resource that the tokens were issued for.
func (g *Grant) Resource() string { return cmp.Or(g.current().ResourceURL, g.current().URL) }

// Token returns an access token that stays valid for span. It renews the token first if it would expire during or soon after span.
func (g *Grant) Token(ctx context.Context, span time.Duration) (string, error) {
	if g.isDue(span) {
		err := g.change(ctx, func(s *stored) error {
			if !s.isFreshFor(span) {
				return s.renew(ctx, newClient(g.roots))
			}
			if s.isUnbound() {
				_, err := s.bind(ctx, newClient(g.roots))
				return err
			}
			return nil
		})
		if err != nil && !g.current().isValidFor(span) {
			return "", notRenewed(err)
		}
		if err != nil {
			g.backOff()
		}
	}
	s := g.current()
	switch left := time.Until(s.Token.Expiry); {
	case s.isValidFor(span):
		return s.Token.AccessToken, nil
	case left <= 0:
		return "", errors.New("your login has expired; run 'mcpfine login URL' again")
	default:
		return "", fmt.Errorf("the token expires in %v, before the load test would end; use a shorter --duration", left.Round(time.Second))
	}
}

func notRenewed(err error) error {
	return fmt.Errorf("your login could not be renewed (%w); run 'mcpfine login URL' again", err)
}

// isDue reports whether the token should be renewed, or the credentials bound to an issuer, before the token is used.
func (g *Grant) isDue(span time.Duration) bool {
	g.lock.Lock()
	defer g.lock.Unlock()
	if g.now.isValidFor(span) && time.Now().Before(g.backoffUntil) {
		return false
	}
	return g.now.isUnbound() || !g.now.isFreshFor(span) && g.now.renewable()
}

func (g *Grant) backOff() {
	g.lock.Lock()
	defer g.lock.Unlock()
	g.backoffUntil = time.Now().Add(time.Minute)
}

// Replace returns a new token for one that the server rejected, or "" if the login cannot be renewed.
func (g *Grant) Replace(ctx context.Context, rejected string) (string, error) {
	if !g.current().renewable() {
		return "", nil
	}
	err := g.change(ctx, func(s *stored) error {
		if s.Token.AccessToken != rejected { // another request or run already renewed it
			return nil
		}
		return s.renew(ctx, newClient(g.roots))
	})
	if err != nil {
		return "", notRenewed(err)
	}
	return g.current().Token.AccessToken, nil
}

// Want stores scopes for the next login to request.
func (g *Grant) Want(ctx context.Context, scopes []string) {
	const most = 100
	wanted := g.current().WantedScopes
	if all := union(wanted, scopes); len(all) > len(wanted) && len(all) <= most {
		_ = g.change(ctx, func(s *stored) error { // best effort: the error message lists the scopes too
			s.WantedScopes = union(s.WantedScopes, scopes)
			return nil
		})
	}
}

// change applies edit to the stored login and saves it. It locks and rereads the file first, because a refresh token may work only
// once, and another run may have used it.
func (g *Grant) change(ctx context.Context, edit func(*stored) error) error {
	if g.busy.Acquire(ctx, 1) != nil {
		return context.Cause(ctx)
	}
	defer g.busy.Release(1)
	file := flock.New(g.path + ".lock")
	if _, err := file.TryLockContext(ctx, 20*time.Millisecond); err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	defer file.Close()
	s, err := read(g.path)
	if err != nil {
		return err
	}
	g.use(s)
	changed := *s
	if err := edit(&changed); err != nil {
		return s.masked(cmp.Or(context.Cause(ctx), err))
	}
	g.use(&changed)
	return changed.write(g.path)
}

func (s *stored) renewable() bool { return s.TokenURL == "" || s.Token.RefreshToken != "" }

func (s *stored) isFreshFor(span time.Duration) bool {
	margin := min(5*time.Minute, s.Token.Expiry.Sub(s.Issued)/2)
	return s.Token.Expiry.IsZero() || time.Until(s.Token.Expiry) > span+margin
}

func (s *stored) isValidFor(span time.Duration) bool {
	return s.Token.Expiry.IsZero() || time.Until(s.Token.Expiry) > span
}

// isUnbound reports whether these are client credentials that were stored without their issuer.
func (s *stored) isUnbound() bool { return s.TokenURL == "" && s.Issuer == "" }

// bind discovers the authorization server, and rejects it unless it is the credentials' issuer. Unbound credentials become bound to
// the issuer named in their token, or else to the first issuer that is discovered.
func (s *stored) bind(ctx context.Context, client *http.Client) (*authority, error) {
	found, err := discover(ctx, client, s.URL)
	if err != nil {
		return nil, err
	}
	var claims jwt.RegisteredClaims
	_, _, _ = jwt.NewParser().ParseUnverified(s.Token.AccessToken, &claims) // it came from the issuer, and may not be a JWT
	if err := found.checkIssuer(cmp.Or(s.Issuer, claims.Issuer)); err != nil {
		return nil, err
	}
	if s.isUnbound() {
		s.Issuer, s.ResourceURL, s.Scopes = found.Issuer, found.resource, found.scopes
	}
	return found, nil
}

func (s *stored) renew(ctx context.Context, client *http.Client) error {
	if s.TokenURL != "" {
		return s.refresh(ctx, client)
	}
	found, err := s.bind(ctx, client)
	if err != nil {
		return err
	}
	return s.useClientCredentials(ctx, client, found)
}
