package wire

import (
	"fmt"
	"net/http"

	"github.com/mcpfine/mcpfine/internal/client/origin"
	"github.com/mcpfine/mcpfine/internal/warning"
)

func (w *web) checkRedirect(next *http.Request, via []*http.Request) error {
	const maxRedirects = 5
	const ifTrusted = "; give that URL if you trust it"
	first, status := via[0], next.Response.StatusCode
	next.Header.Del("Referer") // it would carry a key in the URL along
	destination := origin.WithoutQuery(next.URL)
	foreign := !origin.Same(first.URL, next.URL)
	hasCredentials := len(w.Header) > 0 || first.URL.User != nil || first.Header.Get("Authorization") != ""
	var problem string
	switch {
	case len(via) > maxRedirects:
		problem = "after too many others; mend the loop"
	case next.Method != first.Method && status != http.StatusMovedPermanently:
		problem = "as a sign-in page does, which drops the request; pass the credentials that it wants with --header"
	case next.Method != first.Method:
		problem = "which drops the request; give that URL if it is the server's, or else mend the redirect"
	case foreign && hasCredentials:
		problem = "another origin, where credentials do not follow" + ifTrusted
	case w.Bearer != nil && Covers(w.Bearer.login.Resource(), first.URL) && !Covers(w.Bearer.login.Resource(), next.URL) &&
		first.Header.Get("Authorization") != "":
		problem = "which is outside the resource that the log-in is for; log in to that URL if you trust it"
	case foreign && origin.IsLoopback(first.URL) != origin.IsLoopback(next.URL):
		problem = "across the edge of this machine" + ifTrusted
	default:
		w.forgive(warning.Redirected, fmt.Sprintf("each request pays for a %d redirect, which is in the times; use %s", status,
			destination))
		return nil
	}
	return fmt.Errorf("the server redirects with %d to %s, %s", status, destination, problem)
}
