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
	// Token returns one that holds for the span. It is called outside timings.
	Token(ctx context.Context, span time.Duration) (string, error)
	// Replace gives a token in place of one that the server has refused, or nothing if it has no other.
	Replace(ctx context.Context, refused string) (string, error)
	// Want is told of scopes that the server has asked for.
	Want(ctx context.Context, scopes []string)
	// Resource is what the tokens were got for.
	Resource() string
	// Secrets lists every token that it has had.
	Secrets() []string
}

// Bearer is the token that one client sends.
type Bearer struct {
	login Login
	token atomic.Pointer[string]
	// hopeless is set once a token that was just got has been refused too.
	hopeless atomic.Bool
}

// NewBearer starts with a token of the log-in's.
func NewBearer(login Login, token string) *Bearer {
	b := &Bearer{login: login}
	b.token.Store(&token)
	return b
}

// Covers reports whether an address is a resource, or lies below it. That is how clients hold a server to its metadata.
func Covers(resource string, address *url.URL) bool {
	parsed, err := url.Parse(resource)
	return err == nil && origin.Same(parsed, address) && strings.HasPrefix(address.Path+"/", strings.TrimSuffix(parsed.Path, "/")+"/")
}

// ScopesLacked names the scopes for want of which a request was refused. lacks is true even if the server names none.
func ScopesLacked(header http.Header) (scopes []string, lacks bool) {
	challenges, _ := oauthex.ParseWWWAuthenticate(header.Values("WWW-Authenticate"))
	for _, challenge := range challenges {
		if challenge.Params["error"] == "insufficient_scope" {
			return strings.Fields(challenge.Params["scope"]), true
		}
	}
	return nil, false
}

// moveToCurrentToken mends a request that was prepared before the token was renewed.
func (w *web) moveToCurrentToken(request *Request) {
	if w.Bearer == nil || request.sentOn != nil {
		return
	}
	if token := *w.Bearer.token.Load(); token != request.headToken {
		request.head, request.headToken = nil, token
	}
}

// send makes one HTTP exchange. If a log-in's token is refused, as one that did not say when it ends will be, it is renewed once.
func (w *web) send(ctx context.Context, address string, request *Request) (*http.Response, error) {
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
	if response.StatusCode == http.StatusForbidden || w.Bearer.hopeless.Load() {
		return response, nil
	}
	renewed, err := w.Bearer.login.Replace(ctx, sent)
	if renewed == "" && err == nil {
		return response, nil
	}
	_ = response.Body.Close()
	if err != nil {
		w.Bearer.hopeless.Store(true)
		return nil, err
	}
	w.Bearer.token.Store(&renewed)
	w.heldUp.Store(true)
	request.head, request.headToken = nil, renewed
	response, err = w.sendOnce(ctx, address, request)
	w.Bearer.hopeless.Store(err == nil && response.StatusCode == http.StatusUnauthorized)
	return response, err
}
