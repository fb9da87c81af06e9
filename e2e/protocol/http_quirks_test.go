package protocol

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/mcpfine/mcpfine/e2e"
	"github.com/mcpfine/mcpfine/internal/testenv"
)

func compressed(open func(io.Writer) io.WriteCloser, text string) string {
	var packed bytes.Buffer
	writer := open(&packed)
	_, _ = io.WriteString(writer, text)
	_ = writer.Close()
	return packed.String()
}

func gzipped(w io.Writer) io.WriteCloser  { return gzip.NewWriter(w) }
func deflated(w io.Writer) io.WriteCloser { return zlib.NewWriter(w) }

func redirecting(v *e2e.Visit) {
	if v.Request.URL.Path == "/mcp" {
		v.Refuse(http.StatusTemporaryRedirect, "Location", "/mcp/")
		return
	}
	v.Request.URL.Path = "/mcp"
	v.Pass()
}

// balancing acts as a load balancer that requires its sticky-session cookie.
func balancing(v *e2e.Visit) {
	_, err := v.Request.Cookie("node")
	if v.Method() == "initialize" {
		http.SetCookie(v, &http.Cookie{Name: "node", Value: "2"})
	} else if err != nil {
		v.Refuse(http.StatusNotFound)
		return
	}
	v.Pass()
}

func leavingTheEventOpen(v *e2e.Visit) {
	if v.Method() != "tools/list" {
		v.Pass()
		return
	}
	v.Rewrite(func(body string) string {
		v.Header().Set("Content-Type", "text/event-stream")
		return "data: " + body + "\n"
	})
	_ = http.NewResponseController(v.ResponseWriter).Flush()
	<-v.Request.Context().Done()
}

// throttling responds with 429 and Retry-After to each request whose number isRejected selects.
func throttling(isRejected func(number int64) bool, wait string) func(*e2e.Visit) {
	var count atomic.Int64
	return func(v *e2e.Visit) {
		if isRejected(count.Add(1)) {
			v.Refuse(http.StatusTooManyRequests, "Retry-After", wait)
			return
		}
		v.Pass()
	}
}

func TestHTTPQuirksDoNotChangeTheTokenCount(t *testing.T) {
	want := e2e.Measured(t, 0, "tokens", e2e.Server(t)).Targets[0].Tools.Tokens
	encoded := func(encoding string, pack func(io.Writer) io.WriteCloser) func(*e2e.Visit) {
		return e2e.OnList(func(v *e2e.Visit, body string) string {
			v.Header().Set("Content-Encoding", encoding)
			if pack == nil {
				return body
			}
			return compressed(pack, body)
		})
	}
	for name, c := range map[string]struct {
		front            func(*e2e.Visit)
		warning, message string
	}{
		"a redirect":             {redirecting, "redirected", "/mcp/"},
		"a balancer's cookie":    {balancing, "", ""},
		"a batch":                {e2e.OnList(func(_ *e2e.Visit, body string) string { return "[" + body + "]" }), "batched-reply", ""},
		"an event left open":     {leavingTheEventOpen, "unended-event", ""},
		"a session that expires": {e2e.Expiring(2), "session-renewed", " time"},
		"deflate":                {encoded("deflate", deflated), "", ""},
		"gzip":                   {encoded("gzip", gzipped), "", ""},
		"a stale gzip header":    {encoded("gzip", nil), "wrong-encoding", "Content-Encoding"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			target := e2e.Measured(t, 0, "tokens", e2e.Fronted(t, c.front, "sessions")).Targets[0]
			if target.Tools.Tokens != want || e2e.Warned(target) != c.warning || !strings.Contains(fmt.Sprint(target.Warnings), c.message) {
				t.Errorf("%d tokens, want %d; %v", target.Tools.Tokens, want, target.Warnings)
			}
		})
	}
}

func TestAKnownCauseIsReportedWithoutWaitingForTheTimeout(t *testing.T) {
	signIn := func(v *e2e.Visit) {
		if v.Request.URL.Path == "/mcp" {
			v.Refuse(http.StatusFound, "Location", "/sign-in")
			return
		}
		v.Refuse(http.StatusOK, "Content-Type", "text/html")
	}
	emptyStream := e2e.OnList(func(v *e2e.Visit, _ string) string {
		v.Header().Set("Content-Type", "text/event-stream")
		return ""
	})
	lostPrefix := func(v *e2e.Visit) {
		if v.Request.Method != http.MethodGet {
			v.Refuse(http.StatusNotFound)
			return
		}
		v.Refuse(http.StatusOK, "Content-Type", "text/event-stream")
		_, _ = io.WriteString(v, "event: endpoint\ndata: /messages?id=1\n\n")
		_ = http.NewResponseController(v.ResponseWriter).Flush()
		<-v.Request.Context().Done()
	}
	for want, front := range map[string]func(*e2e.Visit){
		"/sign-in":                          signIn,
		"/moved":                            func(v *e2e.Visit) { v.Refuse(http.StatusMovedPermanently, "Location", "/moved") },
		"not on the GET stream":             emptyStream,
		"/messages, which answers HTTP 404": lostPrefix,
		"NaN at /result/tools/0/inputSchema/properties/a/default": e2e.Replacing(`"a":{`, `"a":{"default":NaN,`),
	} {
		if result := e2e.Run(t, 3, "tokens", e2e.Fronted(t, front)).Shows(want); strings.Contains(result.Stderr, "--timeout") {
			t.Error(result.Stderr)
		}
	}
}

func TestAReplyThatIsNotUTF8GetsAWarning(t *testing.T) {
	e2e.Run(t, 0, "tokens", e2e.Fronted(t, e2e.Replacing("Add two", "Additionn\xe9 two"))).Shows("not valid UTF-8")
}

func TestABareNaNOverStdioIsNamed(t *testing.T) {
	e2e.Run(t, 3, "tokens", "--", "sh", "-c",
		e2e.Server(t)+` | sed -u 's/"a":{/"a":{"default":NaN,/'`).Shows("it has NaN at /result/tools/0")
}

func TestWaitingForARateLimitIsNotTimed(t *testing.T) {
	t.Parallel()
	address := e2e.Fronted(t, throttling(func(number int64) bool { return number == 9 }, "2"))
	target := e2e.Measured(t, 0, "bench", "--runs", "4", "--warmup", "0", address).Targets[0]
	if e2e.Warned(target) != "rate-limited" || target.Startup.P95MS >= 1500 {
		t.Errorf("%v %+v", target.Warnings, target.Startup)
	}
}

func TestAnUnknownCertificateAuthoritySuggestsTheCAFlag(t *testing.T) {
	front := httptest.NewUnstartedServer(e2e.FrontHandler(t, (*e2e.Visit).Pass))
	front.Config.ErrorLog = log.New(io.Discard, "", 0)
	front.StartTLS()
	t.Cleanup(front.Close)
	certificate := string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: front.Certificate().Raw}))
	e2e.Run(t, 3, "tokens", front.URL+"/mcp").Shows("--ca FILE")
	e2e.Run(t, 0, "tokens", front.URL+"/mcp", "--ca", testenv.Write(t, t.TempDir(), "ca.pem", certificate))
	e2e.Run(t, 2, "tokens", front.URL+"/mcp", "--ca", testenv.Write(t, t.TempDir(), "ca.pem", "no certificate")).Shows("--ca")
}

func TestARequestOnTheGETStreamIsAnswered(t *testing.T) {
	answered := make(chan struct{})
	var once sync.Once
	address := e2e.Fronted(t, func(v *e2e.Visit) {
		switch {
		case v.Request.Method == http.MethodGet:
			v.Refuse(http.StatusOK, "Content-Type", "text/event-stream")
			_, _ = io.WriteString(v, `data: {"jsonrpc":"2.0","id":"r","method":"roots/list"}`+"\n\n")
		case v.Message().Get("result", "roots") != nil:
			once.Do(func() { close(answered) })
			v.Refuse(http.StatusAccepted)
		case v.Method() == "tools/list":
			select {
			case <-answered:
				v.Pass()
			case <-v.Request.Context().Done():
			}
		default:
			v.Pass()
		}
	}, "sessions")
	e2e.Run(t, 0, "tokens", "--client-capabilities", "roots", address)
}

// sharedServer starts a script from MCPFINE_TESTDATA in the given mode, and returns the URL that it prints.
func sharedServer(t *testing.T, script, mode string) string {
	t.Helper()
	command := exec.Command("python3", "-B", testenv.Shared(t, script), mode)
	output, err := command.StdoutPipe()
	testenv.Check(t, err)
	testenv.Check(t, command.Start())
	t.Cleanup(func() {
		_ = command.Process.Kill()
		_ = command.Wait()
	})
	address, err := bufio.NewReader(output).ReadString('\n')
	testenv.Check(t, err)
	return strings.TrimSpace(address)
}

func TestEveryModeOfTheAwkwardHTTPServer(t *testing.T) {
	testenv.Slow(t)
	counted := map[string]string{
		"clean": "", "sticky-cookie": "", "deflate": "", "roots-on-get": "", "old-sse": "", "error-null": "", "session-expires": "",
		"rate-limit": "rate-limited", "sometimes-empty": "list-varies", "redirect-307": "redirected", "unended-open": "unended-event",
		"batch": "batched-reply", "gzip-stale": "wrong-encoding", "gzip-length": "wrong-encoding",
	}
	for mode, warning := range counted {
		t.Run(mode, func(t *testing.T) {
			t.Parallel()
			address := sharedServer(t, "awkward_http.py", mode)
			target := e2e.Measured(t, 0, "bench", "--runs", "4", "--client-capabilities", "roots", address).Targets[0]
			if target.Tools.Count != 3 || target.Tools.Tokens != 134 || e2e.Warned(target) != warning {
				t.Errorf("%d tokens; %v", target.Tools.Tokens, target.Warnings)
			}
		})
	}
	for mode, want := range map[string]string{
		"redirect-301": "301", "login-page": "302", "old-sse-prefix": "prefix", "reply-on-get": "GET stream", "self-signed": "--ca FILE",
		"nan": "NaN",
	} {
		e2e.Run(t, 3, "tokens", sharedServer(t, "awkward_http.py", mode)).Shows(want)
	}
}
