// Package oauth signs the tokens for the authorization checks, and reads what a server says about its authorization.
package oauth

import (
	"maps"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/mcpfine/mcpfine/internal/client/origin"
	"github.com/mcpfine/mcpfine/internal/client/wire"
	"github.com/mcpfine/mcpfine/internal/lazy"
)

// SignTokens signs a token of each kind. Each is the valid token with one claim changed, or removed if the change is nil.
func SignTokens(key, audience string) map[string]string {
	changes := map[string]jwt.MapClaims{
		"other-audience": {"aud": "https://other.invalid/mcp"},
		"expired":        {"exp": time.Now().Add(-time.Hour).Unix()},
		"no-expiry":      {"exp": nil},
		"no-scope":       {"scope": "other"},
		"right":          {},
	}
	signed := map[string]string{}
	for kind, change := range changes {
		claims := jwt.MapClaims{"aud": audience, "exp": time.Now().Add(time.Hour).Unix(), "scope": "incidents:read incidents:write"}
		maps.Copy(claims, change)
		maps.DeleteFunc(claims, func(_ string, value any) bool { return value == nil })
		signed[kind], _ = jwt.NewWithClaims(jwt.SigningMethodHS256, claims).SignedString([]byte(key))
	}
	return signed
}

var challengeParameter = lazy.Regexp(`(\w+)=(?:"((?:[^"\\]|\\.)*)"|([^\s,]+))`)

// Challenge returns the parameters of a reply's WWW-Authenticate header.
func Challenge(header http.Header) map[string]string {
	challenge := map[string]string{}
	for _, match := range challengeParameter().FindAllStringSubmatch(strings.Join(header.Values("WWW-Authenticate"), ", "), -1) {
		challenge[strings.ToLower(match[1])] = match[2] + match[3]
	}
	return challenge
}

// Covers reports whether a resource identifier is the endpoint or one of its parent paths. Clients accept both.
func Covers(resource string, endpoint *url.URL) bool {
	address, err := url.Parse(resource)
	if err != nil {
		return false
	}
	if origin.IsLoopback(address) && origin.IsLoopback(endpoint) && address.Port() == endpoint.Port() {
		address.Host = endpoint.Host // localhost and 127.0.0.1 are the same host
	}
	return wire.Covers(address.String(), endpoint)
}
