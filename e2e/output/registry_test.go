package output

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/e2e"
	"github.com/mcpfine/mcpfine/internal/testenv"
)

// serveRegistry serves a mock registry in pages of 100. It answers the third request with thirdStatus and Retry-After, and fails
// the test if the next request comes too early.
func serveRegistry(t *testing.T, servers []json.RawMessage, thirdStatus int) string {
	var requests int
	var notBefore time.Time
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if time.Now().Before(notBefore) || r.URL.Query().Get("version") != "latest" {
			t.Errorf("the request is too early, or is not for the latest versions: %s", r.URL)
		}
		requests++
		if requests == 3 {
			notBefore = time.Now().Add(time.Second)
			w.Header().Set("Retry-After", "1")
			w.WriteHeader(thirdStatus)
			return
		}
		from, _ := strconv.Atoi(strings.TrimPrefix(r.URL.Query().Get("cursor"), "a/b+c:"))
		to, cursor := min(from+100, len(servers)), ""
		if to < len(servers) {
			cursor = fmt.Sprint("a/b+c:", to)
		}
		_ = json.NewEncoder(w).Encode(map[string]any{"servers": servers[from:to], "metadata": map[string]string{"nextCursor": cursor}})
	}))
	t.Cleanup(web.Close)
	return web.URL
}

func tallies(r *record.Registry) string {
	return fmt.Sprint(r.Complete, r.Servers, r.ByInstall, r.PackagesByRegistry, r.PackagesByTransport, r.RemotesByTransport)
}

func TestTheSharedRegistrySample(t *testing.T) {
	testenv.Slow(t)
	const want = "true 965 map[both:23 neither:33 packages only:482 remotes only:427] map[mcpb:41 npm:307 nuget:8 oci:78 pypi:144] " +
		"map[sse:10 stdio:539 streamable-http:29] map[sse:112 streamable-http:459]"
	sample := testenv.Shared(t, "data", "registry-sample.json")
	var page struct{ Servers []json.RawMessage }
	testenv.Check(t, json.Unmarshal([]byte(testenv.Read(t, sample)), &page))
	for _, args := range [][]string{{"--from", sample},
		{"--pause", "0", "--url", serveRegistry(t, page.Servers, http.StatusTooManyRequests)}} {
		if got := tallies(e2e.Measured(t, 0, "registry", args...).Registry); got != want {
			t.Errorf("%v returned %s", args, got)
		}
	}
}

func TestACrawlIsCompleteOrSaysThatItIsNot(t *testing.T) {
	testenv.Slow(t)
	const superseded = `{"server":{"name":"s0"},"_meta":{"io.modelcontextprotocol.registry/official":{"isLatest":false}}}`
	servers := []json.RawMessage{[]byte(superseded)}
	for i := range 250 {
		servers = append(servers, fmt.Appendf(nil,
			`{"server":{"name":"s%d","repository":{},"remotes":null,"packages":[{"registryType":"npm"}]}}`, i))
	}
	saved := filepath.Join(t.TempDir(), "crawl.jsonl")
	const want = "true 250 map[both:0 neither:0 packages only:250 remotes only:0] map[npm:250] map[(not stated):250] map[]"
	live := e2e.Measured(t, 0, "registry", "--pause", "0", "--save", saved, "--url", serveRegistry(t, servers, http.StatusTooManyRequests))
	if again := e2e.Measured(t, 0, "registry", "--from", saved); tallies(live.Registry) != want || tallies(again.Registry) != want {
		t.Error(tallies(live.Registry), tallies(again.Registry))
	}
	e2e.Run(t, 3, "registry", "--pause", "0", "--save", saved, "--url", serveRegistry(t, servers, http.StatusForbidden)).
		Shows("page 3: HTTP 403", "(incomplete crawl)", "199 servers so far")
	e2e.Run(t, 0, "registry", "--from", saved)
	e2e.Run(t, 3, "registry", "--from", saved+".partial").Shows("refers to a next page that was not saved")
}
