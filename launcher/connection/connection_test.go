package connection

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/client/wire"
	"github.com/mcpfine/mcpfine/internal/testenv"
	"github.com/mcpfine/mcpfine/launcher"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// connectorOf returns a connector for the test server with the given faults. The fault "http" selects HTTP.
func connectorOf(t *testing.T, faults string) *Connector {
	t.Helper()
	target := &launcher.Target{Argv: testenv.Server(t, strings.Fields(faults)...)}
	target.AddEnv("TEST_KEY=hunter2hunter2")
	if slices.Contains(target.Argv, "http") {
		target.URL = "http://127.0.0.1:{port}/mcp"
	}
	connector := NewConnector(target)
	t.Cleanup(connector.Stop)
	return connector
}

func connected(t *testing.T, connector *Connector) *Connection {
	t.Helper()
	testenv.Check(t, connector.Serve(t.Context()))
	conn, err := connector.Connect(t.Context())
	testenv.Check(t, err)
	t.Cleanup(func() { conn.Close() })
	return conn
}

// failureOf serves and connects, expects an error, and returns the failure that is recorded for it.
func failureOf(t *testing.T, connector *Connector) *record.Failure {
	t.Helper()
	err := connector.Serve(t.Context())
	if err == nil {
		var conn *Connection
		conn, err = connector.Connect(t.Context())
		if err == nil {
			conn.Close()
			t.Fatal("it connected")
		}
	}
	var result record.Target
	connector.Record(t.Context(), &result, "connect", err)
	return result.Error
}

func TestConnectDetectsTheProtocolVersion(t *testing.T) {
	for _, c := range []struct{ faults, asked, era, version, transport string }{
		{"", "auto", wire.Legacy, wire.LegacyVersion, launcher.Stdio},
		{"", wire.Modern, wire.Modern, wire.ModernVersion, launcher.Stdio},
		{"modern-only", "auto", wire.Modern, wire.ModernVersion, launcher.Stdio},
		{"http", "auto", wire.Legacy, wire.LegacyVersion, launcher.HTTP},
		{"http modern-only", "auto", wire.Modern, wire.ModernVersion, launcher.HTTP},
	} {
		connector := connectorOf(t, c.faults)
		connector.Target.Client.Era = c.asked
		got := connected(t, connector).Protocol()
		if got.Era != c.era || got.Version != c.version || got.Transport != c.transport {
			t.Errorf("%+v gave %+v", c, got)
		}
	}
}

func TestAnExplicitProtocolVersionHasNoFallback(t *testing.T) {
	connector := connectorOf(t, "modern-only")
	connector.Target.Client.Era = wire.Legacy
	if f := failureOf(t, connector); f.Step != "initialize" || !strings.HasPrefix(f.Message, "the server answered error") {
		t.Errorf("got %+v", f)
	}
}

func TestACrashIsReportedWithItsStatusAndMaskedStderr(t *testing.T) {
	for faults, want := range map[string]string{
		"crash":      "initialize: the server exited before replying (exit status 3): fatal: the key *** was rejected",
		"http crash": "listen: the server exited before it started listening (exit status 3): fatal: the key *** was rejected",
	} {
		f := failureOf(t, connectorOf(t, faults))
		if got, _, _ := strings.Cut(f.Error(), "; started with"); got != want {
			t.Errorf("got %q, want %q", f, want)
		}
		if !strings.Contains(f.Stderr, "was rejected") || strings.Contains(f.Stderr, "hunter2") {
			t.Errorf("%s: stderr is %q", faults, f.Stderr)
		}
	}
}

func TestASilentServerTimesOut(t *testing.T) {
	connector := connectorOf(t, "silent")
	connector.Target.Client.Timeout = 50 * time.Millisecond
	const want = "timeout: no reply in 50ms; check that the command starts an MCP server"
	if f := failureOf(t, connector); f.Step != "initialize" || !strings.HasPrefix(f.Message, want) {
		t.Errorf("got %+v", f)
	}
}

// After a 404, Connect tries the other protocol version and HTTP+SSE. The other statuses say nothing about the version.
func TestOnlyARejectedProtocolVersionIsRetried(t *testing.T) {
	for _, c := range []struct {
		status   int
		requests int32
		ending   string
	}{
		{http.StatusNotFound, 3, "which is often /mcp"},
		{http.StatusUnauthorized, 1, "'Authorization: Bearer TOKEN'"},
		{http.StatusTooManyRequests, 1, "1h0m0s, so try again later"},
		{http.StatusBadGateway, 1, "HTTP 502 Bad Gateway"},
	} {
		var requests atomic.Int32
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			requests.Add(1)
			w.Header().Set("Retry-After", "3600")
			w.WriteHeader(c.status)
		}))
		t.Cleanup(server.Close)
		connector := NewConnector(&launcher.Target{URL: server.URL})
		f := failureOf(t, connector)
		if requests.Load() != c.requests || !strings.HasSuffix(f.Message, c.ending) || connector.Transport() != launcher.HTTP {
			t.Errorf("%+v: %d requests gave %q, over %s", c, requests.Load(), f.Message, connector.Transport())
		}
	}
}

func TestAPortInUseIsNotMeasured(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	testenv.Check(t, err)
	defer listener.Close()
	connector := connectorOf(t, "http")
	connector.Target.URL = "http://" + listener.Addr().String() + "/mcp"
	if f := failureOf(t, connector); f.Step != "spawn" || !strings.Contains(f.Message, "stop the program that is using the port") {
		t.Errorf("got %+v", f)
	}
}

func TestStopEndsWhatServeStarted(t *testing.T) {
	connector := connectorOf(t, "http")
	conn := connected(t, connector)
	tree := conn.Tree()
	conn.Close()
	if status := tree.Status(); status != "" {
		t.Errorf("closing a connection stopped the server: %s", status)
	}
	connector.Stop()
	if tree.Status() == "" {
		t.Error("the server outlived Stop")
	}
}

func TestFinishWarnsAboutToleratedProblems(t *testing.T) {
	for faults, want := range map[string][]string{
		"":             nil,
		"stdout-clean": {"stdout-noise"},
		"exits-on-eof": {"ignores-eof"},
		"child=1":      {"leaves-children"},
	} {
		connector := connectorOf(t, faults)
		if faults == "exits-on-eof" {
			connector.Grace.EOF = 10 * time.Millisecond
		}
		var result record.Target
		connected(t, connector).Finish(&result)
		var got []string
		for _, warning := range result.Warnings {
			got = append(got, warning.ID)
			if strings.Contains(warning.Message, "hunter2") {
				t.Errorf("%q: a secret shows in %q", faults, warning.Message)
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q: got %q, want %q", faults, got, want)
		}
	}
}

func TestAStoppedRunIsNotTheServersFailure(t *testing.T) {
	stopped, stop := context.WithCancel(t.Context())
	stop()
	var result record.Target
	NewConnector(&launcher.Target{}).Record(stopped, &result, "connect", errors.New("interrupted"))
	if result.Error != nil {
		t.Errorf("recorded %+v", result.Error)
	}
}
