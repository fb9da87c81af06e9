package mcpfine

import (
	"context"

	"github.com/mcpfine/mcpfine/internal/client/login"
	"github.com/mcpfine/mcpfine/run/plan"
)

// LoginOptions controls how to log in. Each field corresponds to the flag of the same name, except for these:
//
//	ClientSecret string            the secret of the client that ClientID names
//	Visit        func(url string)  receives the URL of the login page, and must not wait for the user.
//	                               Without it, only ClientCredentials can log in
type LoginOptions = login.Options

// Login gets OAuth tokens for the server at a URL and stores them for this user. Every later measurement of that URL uses them.
// ca optionally names a PEM file of extra certificates to trust. renewable is false if the server sent no refresh token.
func Login(ctx context.Context, url, ca string, options LoginOptions) (renewable bool, err error) {
	roots, err := plan.ReadRoots(ca)
	if err != nil {
		return false, err
	}
	return login.Login(ctx, url, roots, options)
}

// Logout removes the stored tokens for a URL, and reports whether there were any.
func Logout(url string) (bool, error) { return login.Logout(url) }
