package wire

import (
	"fmt"
	"net/http"

	"github.com/mcpfine/mcpfine/internal/client/origin"
	"github.com/mcpfine/mcpfine/internal/warning"
)

// checkRedirect allows a redirect only if it keeps the request intact and leaks no credentials. Otherwise it explains why not.
func (w *httpBase) checkRedirect(next *http.Request, via []*http.Request) error {
	const maxRedirects = 5
	const ifTrusted = "; if you trust that URL, use it as the target"
	first, status := via[0], next.Response.StatusCode
	next.Header.Del("Referer") // it would leak a key in the URL
	destination := origin.WithoutQuery(next.URL)
	foreign := !origin.Same(first.URL, next.URL)
	hasCredentials := len(w.Header) > 0 || first.URL.User != nil || first.Header.Get("Authorization") != ""
	var problem string
	switch {
	case len(via) > maxRedirects:
		problem = "after too many other redirects; fix the redirect loop"
	case next.Method != first.Method && status != http.StatusMovedPermanently:
		problem = "which drops the request body and may be a sign-in page; pass the credentials that the server needs with --header"
	case next.Method != first.Method:
		problem = "which drops the request body; use that URL as the target if it is the server, or redirect with 307 or 308"
	case foreign && hasCredentials:
		problem = "which is another origin, and mcpfine does not send credentials to other origins" + ifTrusted
	case w.Bearer != nil && Covers(w.Bearer.login.Resource(), first.URL) && !Covers(w.Bearer.login.Resource(), next.URL) &&
		first.Header.Get("Authorization") != "":
		problem = "which is outside the resource that you logged in to; if you trust that URL, log in to it"
	case foreign && origin.IsLoopback(first.URL) != origin.IsLoopback(next.URL):
		problem = "and mcpfine does not follow redirects between this machine and another" + ifTrusted
	default:
		w.noteFault(warning.Redirected,
			fmt.Sprintf("the timings include an HTTP %d redirect on every request; use %s to avoid it", status, destination))
		return nil
	}
	return fmt.Errorf("the server redirects with %d to %s, %s", status, destination, problem)
}
