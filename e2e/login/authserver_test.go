package login

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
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
)

// authServer is a mock authorization server. It also serves the protected resource, as a proxy for the test server.
// Tests change its fields through set.
type authServer struct {
	url  string
	lock sync.Mutex
	// resource and issuer are the values in the metadata. ORIGIN is replaced by this server's origin.
	resource, issuer string
	// lifetime is the tokens' expires_in, if it is not zero.
	lifetime int
	// onToken, if set, sees each token request first, and reports whether it has responded.
	onToken func(http.ResponseWriter, *http.Request) bool
	// neededScope, if set, is the scope that a token must have. Only the latest token is valid.
	neededScope, validToken, grantedScope string
	tokenRequests                         []*http.Request
	tokensAt                              map[string]string
}

func newAuthServer(t *testing.T) *authServer {
	t.Helper()
	t.Setenv("MCPFINE_LOGINS", t.TempDir())
	t.Setenv("MCPFINE_CLIENT_SECRET", "")
	a := &authServer{resource: "ORIGIN/mcp", issuer: "ORIGIN", lifetime: 3600, tokensAt: map[string]string{}}
	a.url = strings.TrimSuffix(e2e.Fronted(t, a.serve), "/mcp")
	return a
}

func (a *authServer) set(change func()) {
	a.lock.Lock()
	defer a.lock.Unlock()
	change()
}

func (a *authServer) serve(v *e2e.Visit) {
	a.lock.Lock()
	onToken := a.onToken
	a.lock.Unlock()
	if v.Request.URL.Path == "/token" && onToken != nil && onToken(v, v.Request) {
		return
	}
	a.lock.Lock()
	defer a.lock.Unlock()
	answer := func(document e2e.Object) {
		text, _ := json.Marshal(document)
		v.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(v, strings.ReplaceAll(string(text), "ORIGIN", a.url))
	}
	a.tokensAt[v.Request.URL.Path] += v.Token()
	switch path, query := v.Request.URL.Path, v.Request.URL.Query(); {
	case strings.HasPrefix(path, "/.well-known/oauth-protected-resource/"):
		answer(e2e.Object{"resource": a.resource, "authorization_servers": []string{a.issuer}, "scopes_supported": []string{"read"}})
	case path == "/.well-known/oauth-authorization-server":
		answer(e2e.Object{
			"issuer": "ORIGIN", "authorization_endpoint": "ORIGIN/oauth/page", "token_endpoint": "ORIGIN/token",
			"registration_endpoint": "ORIGIN/oauth/clients", "code_challenge_methods_supported": []string{"S256"},
			"token_endpoint_auth_methods_supported": []string{"client_secret_basic", "none"},
		})
	case path == "/oauth/clients":
		answer(e2e.Object{"client_id": "registered", "token_endpoint_auth_method": "none"})
	case path == "/oauth/page":
		a.grantedScope = query.Get("scope")
		v.Refuse(http.StatusFound, "Location", query.Get("redirect_uri")+"?code=c&state="+query.Get("state"))
	case path == "/token":
		_ = v.Request.ParseForm()
		a.tokenRequests = append(a.tokenRequests, v.Request)
		a.validToken = fmt.Sprint("token-number-", len(a.tokenRequests))
		token := e2e.Object{"access_token": a.validToken, "token_type": "Bearer", "refresh_token": "refresh-" + a.validToken}
		if a.lifetime > 0 {
			token["expires_in"] = a.lifetime
		}
		answer(token)
	case path == "/moved" && v.Token() != "":
		v.Refuse(http.StatusTemporaryRedirect, "Location", query.Get("to"))
	case !slices.Contains([]string{"/mcp", "/machine", "/moved", "/moved/", "/elsewhere"}, path):
		v.Refuse(http.StatusNotFound)
	case v.Token() == "" || v.Token() != a.validToken:
		v.Refuse(http.StatusUnauthorized, "WWW-Authenticate",
			`Bearer resource_metadata="`+a.url+`/.well-known/oauth-protected-resource/mcp"`)
	case !strings.Contains(a.grantedScope, a.neededScope):
		v.Refuse(http.StatusForbidden, "WWW-Authenticate", `Bearer error="insufficient_scope", scope="`+a.neededScope+`"`)
	default:
		v.Request.URL.Path = "/mcp"
		v.Pass()
	}
}

// receivedTokenRequests returns the token requests so far, except those that onToken handled.
func (a *authServer) receivedTokenRequests() (requests []*http.Request) {
	a.set(func() { requests = slices.Clone(a.tokenRequests) })
	return requests
}

// approve visits the authorization page, which grants the request at once.
func approve(page string) { get(page) }

// setTimeLeft rewrites the stored token so that it has a lifetime of one hour and expires after left.
func setTimeLeft(t *testing.T, left time.Duration) {
	t.Helper()
	path, _ := storedLogin(t)
	var file map[string]any
	testenv.Check(t, json.Unmarshal([]byte(testenv.Read(t, path)), &file))
	file["issued"], file["token"].(map[string]any)["expiry"] = time.Now().Add(left-time.Hour), time.Now().Add(left)
	text, _ := json.Marshal(file)
	testenv.Check(t, os.WriteFile(path, text, 0o600))
}

func TestASecretIsOnlySentToItsIssuer(t *testing.T) {
	other, a := newAuthServer(t), newAuthServer(t)
	t.Setenv("MCPFINE_CLIENT_SECRET", "the-right-secret")
	login := []string{"login", "--client-id", "ci", "--client-credentials", a.url + "/mcp"}
	e2e.Run(t, 0, login...)
	a.set(func() { a.issuer = other.url })
	setTimeLeft(t, -time.Minute)
	e2e.Run(t, 3, "tokens", a.url+"/mcp").Shows("bound to "+a.url, other.url)
	e2e.Run(t, 2, login...).Shows("mcpfine logout")
	e2e.Run(t, 0, "logout", a.url+"/mcp")
	e2e.Run(t, 2, append(login, "--issuer", a.url)...).Shows("bound to " + a.url)

	a.set(func() {
		a.issuer = a.url
		a.onToken = func(w http.ResponseWriter, r *http.Request) bool {
			http.Redirect(w, r, other.url+"/token", http.StatusTemporaryRedirect)
			return true
		}
	})
	e2e.Run(t, 2, login...)
	if len(other.receivedTokenRequests()) > 0 {
		t.Error("the other issuer was sent the secret")
	}
}

func TestTheResourceMayBeAParentOfTheURL(t *testing.T) {
	a := newAuthServer(t)
	for _, c := range [][2]string{{"ORIGIN", "/mcp"}, {"ORIGIN/", "/mcp"}, {"ORIGIN/mcp/", "/mcp"}, {"ORIGIN/mcp", "/mcp?team=a"}} {
		a.set(func() { a.resource = c[0] })
		logIn(t, 0, approve, a.url+c[1])
		e2e.Run(t, 0, "tokens", a.url+c[1])
		requests := a.receivedTokenRequests()
		if requests[len(requests)-1].Form.Get("resource") != strings.Replace(c[0], "ORIGIN", a.url, 1) {
			t.Error(c, requests[len(requests)-1].Form)
		}
	}
	for _, resource := range []string{a.url + "/mc", a.url + "/mcp/below", "https://elsewhere.invalid/mcp"} {
		a.set(func() { a.resource = resource })
		printedText := logIn(t, 2, approve, a.url+"/mcp")
		if !strings.Contains(printedText, "describes "+resource+" instead of "+a.url+"/mcp") {
			t.Error(printedText)
		}
	}
}

func TestARejectedTokenIsRenewedOnce(t *testing.T) {
	a := newAuthServer(t)
	a.set(func() { a.lifetime = 0 })
	logIn(t, 0, approve, a.url+"/mcp")
	a.set(func() { a.validToken = "another" })
	e2e.Run(t, 0, "tokens", a.url+"/mcp")
	renewals := 0
	a.set(func() {
		a.validToken = "another"
		a.onToken = func(w http.ResponseWriter, _ *http.Request) bool {
			a.set(func() { renewals++ })
			w.Header().Set("Content-Type", "application/json")
			_, _ = io.WriteString(w, `{"access_token": "of-no-use"}`)
			return true
		}
	})
	e2e.Run(t, 3, "tokens", a.url+"/mcp").Shows("401")
	if len(a.receivedTokenRequests()) != 2 || renewals != 1 {
		t.Errorf("%d requests for a token, and then %d", len(a.receivedTokenRequests()), renewals)
	}
}

func TestARenewalThatFailsOrStalls(t *testing.T) {
	a := newAuthServer(t)
	logIn(t, 0, approve, a.url+"/mcp")
	setTimeLeft(t, time.Minute)
	a.set(func() {
		a.onToken = func(w http.ResponseWriter, _ *http.Request) bool {
			w.WriteHeader(http.StatusServiceUnavailable)
			return true
		}
	})
	e2e.Run(t, 0, "tokens", a.url+"/mcp")

	setTimeLeft(t, -time.Minute)
	stalled, hungUp := make(chan struct{}, 9), make(chan bool, 9)
	a.set(func() {
		a.onToken = func(_ http.ResponseWriter, r *http.Request) bool {
			stalled <- struct{}{}
			select {
			case <-r.Context().Done():
				hungUp <- true
			case <-time.After(20 * time.Second):
				hungUp <- false
			}
			return true
		}
	})
	e2e.Run(t, 3, "tokens", "--timeout", "300ms", a.url+"/mcp").Shows("could not be renewed (timeout")
	<-stalled
	command := exec.Command(testenv.Binary(t, "cmd/mcpfine"), "tokens", a.url+"/mcp")
	testenv.Check(t, command.Start())
	<-stalled
	testenv.Check(t, command.Process.Signal(os.Interrupt))
	_ = command.Wait()
	onTimeout, onInterrupt := <-hungUp, <-hungUp
	if !onTimeout || !onInterrupt || command.ProcessState.ExitCode() != 130 {
		t.Error("mcpfine waited for the renewal", command.ProcessState)
	}
}

func TestAMissingScopeIsNamedAndThenRequested(t *testing.T) {
	a := newAuthServer(t)
	a.set(func() { a.neededScope = "files:write" })
	logIn(t, 0, approve, a.url+"/mcp")
	e2e.Run(t, 3, "tokens", a.url+"/mcp").Shows("is missing the scope files:write")
	logIn(t, 0, approve, a.url+"/mcp")
	e2e.Run(t, 0, "tokens", a.url+"/mcp")
	a.set(func() {
		if a.grantedScope != "read files:write" {
			t.Error(a.grantedScope)
		}
	})
}

func TestAPublicClientDoesNotAuthenticate(t *testing.T) {
	a := newAuthServer(t)
	logIn(t, 0, approve, "--client-id", "public", a.url+"/mcp")
	setTimeLeft(t, -time.Minute)
	e2e.Run(t, 0, "tokens", a.url+"/mcp")
	for _, request := range a.receivedTokenRequests() {
		if request.Header.Get("Authorization") != "" || request.Form.Get("client_id") != "public" || request.Form.Has("client_secret") {
			t.Error(request.Header, request.Form)
		}
	}
}

func TestATokenIsNotSentAfterARedirectOutOfItsResource(t *testing.T) {
	a := newAuthServer(t)
	a.set(func() { a.resource = "ORIGIN/moved" })
	for to, status := range map[string]int{"/moved/": 0, "/elsewhere": 3} {
		logIn(t, 0, approve, a.url+"/moved?to="+to)
		e2e.Run(t, status, "tokens", a.url+"/moved?to="+to).Shows(a.url + to)
	}
	a.set(func() {
		if a.tokensAt["/elsewhere"] != "" {
			t.Error("the token was sent outside its resource")
		}
	})
}

func TestASecretHeaderIsNotSentToSeveralServersOfAConfig(t *testing.T) {
	config := testenv.Write(t, t.TempDir(), "mcp.json",
		fmt.Sprintf(`{"mcpServers": {"a": {"type": "http", "url": %q}, "b": {"type": "http", "url": %q}}}`, e2e.Listening(t),
			e2e.Listening(t)))
	tokens := []string{"tokens", "--config", config, "--header"}
	e2e.Run(t, 2, append(tokens, "Authorization: Bearer of-a-alone")...).Shows("would be sent to 2 different servers", "--server")
	e2e.Run(t, 0, append(tokens, "Authorization: Bearer of-a-alone", "--server", "a")...)
	e2e.Run(t, 0, append(tokens, "X-Team: search")...)
}

// Each sample login is rewritten to use the test's port, and saved where a new login for that URL would be stored.
func TestLoginsSavedByEarlierReleasesStillWork(t *testing.T) {
	const sampleOrigin = "http://127.0.0.1:18976"
	samples := e2e.FilesIn(t, filepath.Join(testenv.Root, e2e.Released, "logins-2"))
	for name, text := range samples {
		other, a := newAuthServer(t), newAuthServer(t)
		var sample struct{ URL string }
		testenv.Check(t, json.Unmarshal([]byte(text), &sample))
		testenv.Write(t, os.Getenv("MCPFINE_LOGINS"), name, text)
		e2e.Run(t, 0, "logout", sample.URL).Shows("Logged out") // shows that the file name is still recognized

		address := strings.Replace(sample.URL, sampleOrigin, a.url, 1)
		a.set(func() { a.resource = address })
		logIn(t, 0, approve, address)
		path, _ := storedLogin(t)
		testenv.Check(t, os.WriteFile(path, []byte(strings.ReplaceAll(text, sampleOrigin, a.url)), 0o600))
		setTimeLeft(t, -time.Minute)
		e2e.Run(t, 0, "tokens", address)

		a.set(func() { a.issuer = other.url })
		setTimeLeft(t, -time.Minute)
		status := 0 // a refresh token is sent to the stored endpoint, whichever issuer the server names
		if strings.Contains(text, "client_secret") {
			status = 3
		}
		e2e.Run(t, status, "tokens", address)
		if len(samples) != 2 || len(other.receivedTokenRequests()) > 0 {
			t.Errorf("%s went to another issuer", name)
		}
	}
}
