package registry

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/mcpfine/mcpfine/internal/testenv"
)

func crawlOf(t *testing.T, handler http.HandlerFunc) Crawl {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	address, err := url.Parse(server.URL)
	testenv.Check(t, err)
	return Crawl{URL: address, Timeout: time.Minute, Announce: func(string) {}}
}

func TestCrawlFollowsCursorsAndSavesOnePagePerLine(t *testing.T) {
	first, second := page("a b&c", named("a")), page("", named("b"))
	pages := map[string]string{
		"/v0.1/servers?limit=100&version=latest":                strings.ReplaceAll(first, ":", ":\n  "),
		"/v0.1/servers?cursor=a+b%26c&limit=100&version=latest": second,
	}
	crawl := crawlOf(t, func(w http.ResponseWriter, r *http.Request) { _, _ = io.WriteString(w, pages[r.RequestURI]) })
	var saved strings.Builder
	crawl.Save = &saved
	if got := crawl.Run(t.Context()); !got.Complete || got.Pages != 2 || got.Servers != 2 {
		t.Errorf("%+v", got)
	}
	if diff := cmp.Diff(first+"\n"+second+"\n", saved.String()); diff != "" {
		t.Error(diff)
	}
}

func TestCrawlRetriesOnlyTransientFailures(t *testing.T) {
	for _, c := range []struct {
		name       string
		status     int
		retryAfter string
		failures   int32
		requests   int32
		problem    string
	}{
		{"a short rate limit", http.StatusTooManyRequests, "0", 2, 3, ""},
		{"a long rate limit", http.StatusTooManyRequests, "3600", 1, 1, "asks to wait 1h0m0s"},
		{"a persistent server error", http.StatusBadGateway, "", 99, maxTries, "page 1: HTTP 502 Bad Gateway"},
		{"a wrong URL", http.StatusNotFound, "", 1, 1, "page 1: HTTP 404 Not Found; check --url"},
	} {
		var requests atomic.Int32
		got := crawlOf(t, func(w http.ResponseWriter, _ *http.Request) {
			if requests.Add(1) <= c.failures {
				w.Header().Set("Retry-After", c.retryAfter)
				w.WriteHeader(c.status)
				return
			}
			_, _ = io.WriteString(w, page("", named("a")))
		}).Run(t.Context())
		if requests.Load() != c.requests || got.Complete != (c.problem == "") || !strings.Contains(got.Problem, c.problem) {
			t.Errorf("%s: after %d requests, %+v", c.name, requests.Load(), got)
		}
	}
}

func TestCrawlStopsAtACursorThatRepeats(t *testing.T) {
	crawl := crawlOf(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, page("again", named("a"))) })
	got := crawl.Run(t.Context())
	if got.Complete || got.Problem != "the registry's pagination does not end" || got.Pages != 2 || got.Servers != 1 {
		t.Errorf("%+v", got)
	}
}

func TestCrawlRejectsAPageThatIsTooLarge(t *testing.T) {
	var requests atomic.Int32
	got := crawlOf(t, func(w http.ResponseWriter, _ *http.Request) {
		requests.Add(1)
		_, _ = w.Write(make([]byte, maxPageBytes+1))
	}).Run(t.Context())
	if got.Complete || requests.Load() != 1 || !strings.Contains(got.Problem, "page 1: the response is larger than 64 MiB") {
		t.Errorf("after %d requests, %+v", requests.Load(), got)
	}
}
