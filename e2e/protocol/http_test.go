package protocol

import (
	"context"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpfine/mcpfine/e2e"
	"github.com/mcpfine/mcpfine/internal/testenv"
)

func TestLegacyAndModernHTTPWithJSONAndEventStreams(t *testing.T) {
	want := e2e.Measured(t, 0, "tokens", e2e.Server(t)).Targets[0].Tools.Tokens
	for _, faults := range [][]string{{"sessions"}, {"sessions", "events"}, {"events"}, {"modern-only"},
		{"modern-only", "events", "paged"}} {
		target := e2e.Measured(t, 0, "tokens", "--call", `echo={"text":"hello world","zone":"日本"}`, e2e.Listening(t, faults...)).Targets[0]
		if modern := faults[0] == "modern-only"; target.Tools.Tokens != want || modern != (target.Protocol.Era == "modern") ||
			target.Payloads[2].Body.Text != "hello world" {
			t.Errorf("%v: %+v", faults, target)
		}
	}
}

func TestAURLIsTimedFromItsConnectionInASeparateTable(t *testing.T) {
	e2e.Run(t, 0, "bench", "--runs", "2", e2e.Listening(t, "sessions"), e2e.Server(t)).
		Shows("Connection time, from connecting to tools/list (median of 2 connections)", "Startup time, from spawn to")
}

func TestASuiteStartsAndStopsAnHTTPCommand(t *testing.T) {
	log := filepath.Join(t.TempDir(), "log")
	run := e2e.Measured(t, 3, "suite", e2e.SuiteFile(t, `
runs: 2
targets:
  - {command: %q, url: "http://127.0.0.1:{port}/mcp"}
  - {command: %q, url: "http://127.0.0.1:{port}/mcp"}
  - {command: %[1]q, url: %[3]q}`, e2e.Server(t, "http", "delay=200", "log="+log), e2e.Server(t, "crash"), e2e.Listening(t)))
	good, crashed, taken := run.Targets[0], run.Targets[1].Error, run.Targets[2].Error
	if good.Startup == nil || crashed.Status != "exit status 3" || taken == nil {
		t.Errorf("%+v\n%v\n%v", good, crashed, taken)
	}
	e2e.NoneAlive(t, log)
}

func TestA401SaysHowToPassAToken(t *testing.T) {
	address := e2e.Listening(t, "auth")
	e2e.Run(t, 3, "tokens", address).Shows("HTTP 401", "--header 'Authorization: Bearer TOKEN'")
	e2e.Run(t, 0, "tokens", address, "--header", "Authorization: Bearer good-token")
}

func TestCredentialsDoNotFollowARedirectToAnotherOrigin(t *testing.T) {
	var reached atomic.Bool
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { reached.Store(true) }))
	defer other.Close()
	redirectTo := func(address string) string {
		s := httptest.NewServer(http.RedirectHandler(address, http.StatusTemporaryRedirect))
		t.Cleanup(s.Close)
		return s.URL
	}
	e2e.Run(t, 3, "tokens", "--header", "X-Key: abcdef", redirectTo(other.URL)).Shows("does not send credentials to other origins")
	if reached.Load() {
		t.Error("the other origin was reached")
	}
	e2e.Run(t, 0, "tokens", redirectTo(e2e.Listening(t)))
}

func TestTheSDKsOwnSSEHandler(t *testing.T) {
	sdk := mcp.NewServer(&mcp.Implementation{Name: "old", Version: "1"}, nil)
	mcp.AddTool(sdk, &mcp.Tool{Name: "nothing"}, func(context.Context, *mcp.CallToolRequest, struct{}) (*mcp.CallToolResult, any, error) {
		return nil, nil, nil
	})
	web := httptest.NewServer(mcp.NewSSEHandler(func(*http.Request) *mcp.Server { return sdk }, nil))
	defer web.Close()
	if target := e2e.Measured(t, 0, "bench", "--runs", "2", web.URL).Targets[0]; target.Protocol.Transport != "sse" ||
		target.Tools.Count != 1 || len(target.Startup.SamplesMS) != 2 {
		t.Errorf("%+v", target)
	}
}

func TestIncidentServersCountTheSameOverHTTP(t *testing.T) {
	t.Parallel()
	testenv.Installs(t)
	testenv.Need(t, "npm", "python3")
	for _, c := range [][2]string{{"go", "legacy"}, {"go", "modern"}, {"ts-v1", "legacy"}, {"ts-v2", "legacy"}, {"ts-v2", "modern"},
		{"python", "legacy"}, {"python", "modern"}} {
		text := "measure: [tools]\nera: %[2]s\ntargets:\n- {server: %[1]s}\n- {server: %[1]s, variants: [http]}\n"
		if c[1] == "legacy" {
			text += "- {server: %[1]s, variants: [http, sessions]}"
		}
		run := e2e.Measured(t, 0, "suite", "--settle", "0", e2e.SuiteFile(t, text, c[0], c[1]))
		for _, target := range run.Targets[1:] {
			if target.Tools.Tokens != run.Targets[0].Tools.Tokens || target.Protocol.Transport != "http" || target.Protocol.Era != c[1] {
				t.Errorf("%v: %s has %d tokens, and %d over stdio", c, target.Name, target.Tools.Tokens, run.Targets[0].Tools.Tokens)
			}
		}
	}
}
