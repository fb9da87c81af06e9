package mcpfine

import (
	"context"

	"github.com/mcpfine/mcpfine/internal/client/login"
	"github.com/mcpfine/mcpfine/run/plan"
)

// LoginOptions say how to log in. Each field is the flag of the same name, but for these:
//
//	ClientSecret string            the secret of the client that ClientID names
//	Visit        func(url string)  is given the page at which a person is to log in; it must not wait for them.
//	                               Without it, only ClientCredentials can log in
type LoginOptions = login.Options

// Login gets OAuth tokens for the server at a URL and stores them for this user. Every later measurement of that URL
// uses them. ca may name a PEM file of further certificates to trust. renewable is false if the log-in ends with its token.
func Login(ctx context.Context, url, ca string, options LoginOptions) (renewable bool, err error) {
	roots, err := plan.ReadRoots(ca)
	if err != nil {
		return false, err
	}
	return login.Login(ctx, url, roots, options)
}

// Logout removes the stored tokens for a URL, and reports whether there were any.
func Logout(url string) (bool, error) { return login.Logout(url) }
