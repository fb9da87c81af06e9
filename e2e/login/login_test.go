package login

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/mcpfine/mcpfine/e2e"
	"github.com/mcpfine/mcpfine/internal/testenv"
	"github.com/mcpfine/mcpfine/launcher"
	"github.com/mcpfine/mcpfine/launcher/connection"
)

// protectedServer uses FastMCP's authorization server, built on the Python SDK. It checks PKCE, and a refresh token works once.
const protectedServer = `
import os, sys
from fastmcp import FastMCP
from fastmcp.server.auth.providers import in_memory
from mcp.server.auth.settings import ClientRegistrationOptions

in_memory.DEFAULT_ACCESS_TOKEN_EXPIRY_SECONDS = 8
port = int(os.environ["PORT"])
auth = in_memory.InMemoryOAuthProvider(
    base_url=f"http://127.0.0.1:{port}", client_registration_options=ClientRegistrationOptions(enabled=True))
mcp = FastMCP("protected", auth=auth)

@mcp.tool
def blab() -> str:
    return "the tokens are " + " ".join([*auth.access_tokens, *auth.refresh_tokens])

mcp.run("http", port=port, show_banner=False)
`

// logIn runs "mcpfine login", calls visit with the URL that it prints, as a user's browser would, and returns its stderr.
func logIn(t *testing.T, wantStatus int, visit func(page string), args ...string) string {
	t.Helper()
	printed, stderr := io.Pipe()
	var printedText strings.Builder
	var reading sync.WaitGroup
	reading.Go(func() {
		for lines := bufio.NewScanner(printed); lines.Scan(); {
			printedText.WriteString(lines.Text() + "\n")
			if page, found := strings.CutPrefix(lines.Text(), "Log in at "); found {
				visit(page)
			}
		}
	})
	command := exec.Command(testenv.Binary(t, "cmd/mcpfine"), append([]string{"login", "--no-browser"}, args...)...)
	command.Stderr = stderr
	_ = command.Run()
	status := command.ProcessState.ExitCode()
	_ = stderr.Close()
	reading.Wait()
	if status != wantStatus {
		t.Fatalf("status %d: %s", status, &printedText)
	}
	return printedText.String()
}

func get(address string) int {
	response, err := http.Get(address)
	if err != nil {
		return 0
	}
	defer response.Body.Close()
	return response.StatusCode
}

type storedToken struct {
	Access  string `json:"access_token"`
	Refresh string `json:"refresh_token"`
	Expiry  time.Time
}

func storedLogin(t *testing.T) (path string, token storedToken) {
	t.Helper()
	files, _ := filepath.Glob(filepath.Join(os.Getenv("MCPFINE_LOGINS"), "*.json"))
	if len(files) != 1 {
		t.Fatal(files)
	}
	var file struct{ Token storedToken }
	testenv.Check(t, json.Unmarshal([]byte(testenv.Read(t, files[0])), &file))
	return files[0], file.Token
}

func TestLoginRefreshAndMeasurement(t *testing.T) {
	t.Setenv("MCPFINE_LOGINS", filepath.Join(t.TempDir(), "logins"))
	python := filepath.Join(e2e.InstalledIncident(t, "fastmcp"), "venv", "bin", "python")
	connector := connection.NewConnector(&launcher.Target{
		Argv: []string{python, "-c", protectedServer}, URL: "http://127.0.0.1:{port}/mcp",
	})
	testenv.Check(t, connector.Serve(t.Context()))
	defer connector.Stop()
	e2e.Run(t, 3, "tokens", connector.URL).Shows("mcpfine login")

	logIn(t, 2, func(page string) {
		authURL, _ := url.Parse(page)
		back := authURL.Query().Get("redirect_uri")
		if status := get(back + "?code=forged&state=other"); status != http.StatusBadRequest {
			t.Errorf("a callback with the wrong state got HTTP %d", status)
		}
		get(back + "?error=access_denied&state=" + authURL.Query().Get("state"))
	}, connector.URL)
	printedText := logIn(t, 0, func(page string) { get(page) }, connector.URL)
	path, first := storedLogin(t)
	for file, mode := range map[string]os.FileMode{path: 0o600, filepath.Dir(path): 0o700} {
		if info, _ := os.Stat(file); info.Mode().Perm() != mode {
			t.Errorf("%s has the mode %v", file, info.Mode())
		}
	}

	time.Sleep(time.Until(first.Expiry))
	output := e2e.Run(t, 0, "session", "--runs", "3", "--call", "blab", "--format", "json", connector.URL).Shows("the tokens are *** ***")
	_, second := storedLogin(t)
	if second.Access == first.Access || second.Refresh == first.Refresh {
		t.Error("the token was not refreshed")
	}
	for _, token := range []string{first.Access, first.Refresh, second.Access, second.Refresh} {
		if strings.Contains(printedText+output.Stdout+output.Stderr, token) {
			t.Errorf("the token %s is in the output", token)
		}
	}
	if target := e2e.Measured(t, 0, "bench", "--runs", "3", connector.URL).Targets[0]; len(target.Startup.SamplesMS) != 3 {
		t.Errorf("%+v", target)
	}
	e2e.Run(t, 0, "check", "--checks", "token-required", "--table", "ladder", connector.URL).Shows("right (valid) 200")
	e2e.Run(t, 3, "load", "--duration", "1m", connector.URL).Shows("before the load test would end")
	e2e.Run(t, 3, "tokens", strings.Replace(connector.URL, "127.0.0.1", "localhost", 1)).Shows("401")

	e2e.Run(t, 0, "logout", connector.URL+"/").Shows("Logged out")
	e2e.Run(t, 0, "logout", connector.URL).Shows("not logged in")
	e2e.Run(t, 3, "tokens", connector.URL).Shows("mcpfine login")
}

// behindClientCredentials puts a proxy with a slow token endpoint in front of the test server. Its tokens expire after a second.
func behindClientCredentials(t *testing.T, delay time.Duration) (address string, issued func() int) {
	t.Helper()
	behind, _ := url.Parse(e2e.Listening(t))
	behind.Path = ""
	var lock sync.Mutex
	tokens := 0
	issued = func() int {
		lock.Lock()
		defer lock.Unlock()
		return tokens
	}
	mux := http.NewServeMux()
	front := httptest.NewServer(mux)
	t.Cleanup(front.Close)
	mux.HandleFunc("/token", func(w http.ResponseWriter, r *http.Request) {
		_, secret, _ := r.BasicAuth()
		if secret != "the-right-secret" || r.FormValue("grant_type") != "client_credentials" ||
			r.FormValue("resource") != front.URL+"/mcp" {
			http.Error(w, "no client has the secret "+secret+r.FormValue("client_secret"), http.StatusUnauthorized)
			return
		}
		time.Sleep(delay)
		lock.Lock()
		defer lock.Unlock()
		tokens++
		w.Header().Set("Content-Type", "application/json")
		_, _ = fmt.Fprintf(w, `{"access_token":"token-number-%d","token_type":"Bearer","expires_in":1}`, tokens)
	})
	mux.HandleFunc("/mcp", func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != fmt.Sprint("Bearer token-number-", issued()) {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		httputil.NewSingleHostReverseProxy(behind).ServeHTTP(w, r)
	})
	return front.URL + "/mcp", issued
}

func TestClientCredentialsAreRenewedOutsideTheTiming(t *testing.T) {
	const delay = 1500 * time.Millisecond
	t.Setenv("MCPFINE_LOGINS", t.TempDir())
	address, issued := behindClientCredentials(t, delay)
	login := []string{"login", "--client-id", "ci", "--client-credentials", address}
	e2e.Run(t, 2, login...).Shows("MCPFINE_CLIENT_SECRET")
	t.Setenv("MCPFINE_CLIENT_SECRET", "a-wrong-secret")
	e2e.Run(t, 2, login...).Shows("no client has the secret ***")
	t.Setenv("MCPFINE_CLIENT_SECRET", "the-right-secret")
	e2e.Run(t, 0, login...)
	before := issued()
	time.Sleep(time.Second)
	target := e2e.Measured(t, 0, "bench", "--runs", "2", "--settle", "600ms", "--warmup", "0", address).Targets[0]
	if issued() <= before || slices.Max(target.Startup.SamplesMS) >= float64(delay.Milliseconds()) {
		t.Errorf("%d tokens after %d, and %+v", issued(), before, target.Startup)
	}
	e2e.Run(t, 3, "tokens", "--header", "Authorization: Bearer my-own-token", address).Shows("401")

	path, _ := storedLogin(t)
	testenv.Write(t, filepath.Dir(path), filepath.Base(path), "{")
	e2e.Run(t, 3, "tokens", address).Shows("the stored login is corrupt")
}

func TestLoginErrorsNameTheProblem(t *testing.T) {
	// If a check fails to reject a URL, the request goes to this proxy and stays on this machine.
	proxy := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Error("a request was sent to", r.Host) }))
	defer proxy.Close()
	t.Setenv("HTTP_PROXY", proxy.URL)
	t.Setenv("HTTPS_PROXY", proxy.URL)
	e2e.Run(t, 2, "login").Shows("expected the server's URL")
	e2e.Run(t, 2, "login", "example.invalid/mcp").Shows("give the server's URL")
	e2e.Run(t, 2, "login", "http://example.invalid/mcp").Shows("does not send tokens unencrypted")
	open := httptest.NewServer(http.NotFoundHandler())
	defer open.Close()
	e2e.Run(t, 2, "login", "--no-browser", open.URL).Shows("may not need a login")
}
