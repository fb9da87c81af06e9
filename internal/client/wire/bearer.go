package wire

import (
	"context"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/oauthex"

	"github.com/mcpfine/mcpfine/internal/client/origin"
)

// Login is a source of bearer tokens for one resource.
type Login interface {
	// Token returns a token that stays valid for the given time. It is never called during a timing.
	Token(ctx context.Context, span time.Duration) (string, error)
	// Replace returns a new token for one that the server rejected, or "" if it cannot get one.
	Replace(ctx context.Context, rejected string) (string, error)
	// Want records scopes that the server asked for.
	Want(ctx context.Context, scopes []string)
	// Resource returns the resource that the tokens were issued for.
	Resource() string
	// Secrets returns every token that the login has had.
	Secrets() []string
}

// Bearer is the token that one client sends.
type Bearer struct {
	login Login
	token atomic.Pointer[string]
	// renewalFailed is set when a renewal fails, or when the server rejects the renewed token too.
	renewalFailed atomic.Bool
}

// NewBearer returns a Bearer that starts with the given token and renews it through the login.
func NewBearer(login Login, token string) *Bearer {
	b := &Bearer{login: login}
	b.token.Store(&token)
	return b
}

// Covers reports whether an address is the resource or a path below it. Clients use this to check a server against its metadata.
func Covers(resource string, address *url.URL) bool {
	parsed, err := url.Parse(resource)
	return err == nil && origin.Same(parsed, address) && strings.HasPrefix(address.Path+"/", strings.TrimSuffix(parsed.Path, "/")+"/")
}

// ScopesLacked reports whether a request was rejected for insufficient scope, and returns the scopes that the server names, if any.
func ScopesLacked(header http.Header) (scopes []string, lacks bool) {
	challenges, _ := oauthex.ParseWWWAuthenticate(header.Values("WWW-Authenticate"))
	for _, challenge := range challenges {
		if challenge.Params["error"] == "insufficient_scope" {
			return strings.Fields(challenge.Params["scope"]), true
		}
	}
	return nil, false
}

// moveToCurrentToken updates a request that was prepared before the token was renewed.
func (w *httpBase) moveToCurrentToken(request *Request) {
	if w.Bearer == nil || request.sentOn != nil {
		return
	}
	if token := *w.Bearer.token.Load(); token != request.headToken {
		request.head, request.headToken = nil, token
	}
}

// send makes one HTTP exchange. If the server rejects the login's token, send renews it and retries once.
// That is the only way to notice the expiry of a token that was issued without a lifetime.
func (w *httpBase) send(ctx context.Context, address string, request *Request) (*http.Response, error) {
	if _, hasItsOwn := request.Header["Authorization"]; w.Bearer == nil || hasItsOwn {
		return w.sendOnce(ctx, address, request)
	}
	w.moveToCurrentToken(request)
	sent := request.headToken
	response, err := w.sendOnce(ctx, address, request)
	if err != nil || response.StatusCode != http.StatusUnauthorized && response.StatusCode != http.StatusForbidden {
		return response, err
	}
	if scopes, lacks := ScopesLacked(response.Header); lacks {
		w.Bearer.login.Want(ctx, scopes)
		return response, nil
	}
	if response.StatusCode == http.StatusForbidden || w.Bearer.renewalFailed.Load() {
		return response, nil
	}
	renewed, err := w.Bearer.login.Replace(ctx, sent)
	if renewed == "" && err == nil {
		return response, nil
	}
	_ = response.Body.Close()
	if err != nil {
		w.Bearer.renewalFailed.Store(true)
		return nil, err
	}
	w.Bearer.token.Store(&renewed)
	w.delayed.Store(true)
	request.head, request.headToken = nil, renewed
	response, err = w.sendOnce(ctx, address, request)
	w.Bearer.renewalFailed.Store(err == nil && response.StatusCode == http.StatusUnauthorized)
	return response, err
}
