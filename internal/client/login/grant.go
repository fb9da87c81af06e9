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

// Grant is a stored log-in in use. It is safe for concurrent use.
type Grant struct {
	path  string
	roots *x509.CertPool
	// busy is held while the file is changed, which may take a request, and lock only while the fields below are.
	busy *semaphore.Weighted
	lock sync.Mutex
	now  *stored
	// seen holds every secret that the log-in has had, since an old token may still be quoted.
	seen []string
	// restUntil spares every connection the wait for an early renewal that has just failed.
	restUntil time.Time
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
	return &Grant{path: path, roots: roots, busy: semaphore.NewWeighted(1), now: s, seen: s.secrets()}, nil
}

// Secrets lists what must appear in no output.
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

// Resource is what the tokens were got for.
func (g *Grant) Resource() string { return cmp.Or(g.current().ResourceURL, g.current().URL) }

// Token returns an access token that holds for the span and some time beyond. It may ask the authorization server.
func (g *Grant) Token(ctx context.Context, span time.Duration) (string, error) {
	if g.isDue(span) {
		err := g.change(ctx, func(s *stored) error {
			if !s.holdsFor(span) {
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
			g.rest()
		}
	}
	s := g.current()
	switch left := time.Until(s.Token.Expiry); {
	case s.isValidFor(span):
		return s.Token.AccessToken, nil
	case left <= 0:
		return "", errors.New("the log-in has expired; run 'mcpfine login URL' again")
	default:
		return "", fmt.Errorf("the token would expire during the load, in %v; give a shorter --duration", left.Round(time.Second))
	}
}

func notRenewed(err error) error {
	return fmt.Errorf("the log-in could not be renewed (%w); run 'mcpfine login URL' again", err)
}

// isDue reports whether to ask before a token is used.
func (g *Grant) isDue(span time.Duration) bool {
	g.lock.Lock()
	defer g.lock.Unlock()
	if g.now.isValidFor(span) && time.Now().Before(g.restUntil) {
		return false
	}
	return g.now.isUnbound() || !g.now.holdsFor(span) && g.now.renewable()
}

func (g *Grant) rest() {
	g.lock.Lock()
	defer g.lock.Unlock()
	g.restUntil = time.Now().Add(time.Minute)
}

// Replace gives a token in place of one that the server has refused, or nothing if the log-in cannot be renewed.
func (g *Grant) Replace(ctx context.Context, refused string) (string, error) {
	if !g.current().renewable() {
		return "", nil
	}
	err := g.change(ctx, func(s *stored) error {
		if s.Token.AccessToken != refused { // another request or run was first
			return nil
		}
		return s.renew(ctx, newClient(g.roots))
	})
	if err != nil {
		return "", notRenewed(err)
	}
	return g.current().Token.AccessToken, nil
}

// Want notes scopes for the next log-in to ask for.
func (g *Grant) Want(ctx context.Context, scopes []string) {
	const most = 100
	wanted := g.current().WantedScopes
	if all := union(wanted, scopes); len(all) > len(wanted) && len(all) <= most {
		_ = g.change(ctx, func(s *stored) error { // the message names them too
			s.WantedScopes = union(s.WantedScopes, scopes)
			return nil
		})
	}
}

// change locks the file and reads it again: a refresh token may work only once, and another run may have used it.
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

func (s *stored) holdsFor(span time.Duration) bool {
	margin := min(5*time.Minute, s.Token.Expiry.Sub(s.Issued)/2)
	return s.Token.Expiry.IsZero() || time.Until(s.Token.Expiry) > span+margin
}

func (s *stored) isValidFor(span time.Duration) bool {
	return s.Token.Expiry.IsZero() || time.Until(s.Token.Expiry) > span
}

// isUnbound is true of client credentials that were stored without their issuer.
func (s *stored) isUnbound() bool { return s.TokenURL == "" && s.Issuer == "" }

// bind finds the server's authorization server, and refuses any but that of the credentials. Unbound ones belong to the
// issuer that their token names, or else to the first that is found.
func (s *stored) bind(ctx context.Context, client *http.Client) (*authority, error) {
	found, err := discover(ctx, client, s.URL)
	if err != nil {
		return nil, err
	}
	var claims jwt.RegisteredClaims
	_, _, _ = jwt.NewParser().ParseUnverified(s.Token.AccessToken, &claims) // it came from the issuer, and may be no JWT at all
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
	return s.presentCredentials(ctx, client, found)
}
