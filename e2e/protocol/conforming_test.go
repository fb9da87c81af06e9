package protocol

import (
	"fmt"
	"net/http"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/e2e"
	"github.com/mcpfine/mcpfine/internal/testenv"
)

// speaking makes the test server report an earlier protocol revision.
func speaking(revision string, serve func(*e2e.Visit)) func(*e2e.Visit) {
	return func(v *e2e.Visit) {
		if v.Request.Header.Get("Mcp-Protocol-Version") == revision {
			v.Request.Header.Set("Mcp-Protocol-Version", "2025-11-25")
		}
		if v.Method() == "initialize" {
			v.Replace("2025-11-25", revision)
			return
		}
		serve(v)
	}
}

// guard adds authorization in a proxy. The token "good" is valid, and the token "weak" lacks the required scope.
type guard struct {
	// resource is the path that the metadata names. If it is empty, the server uses a fixed token instead of OAuth.
	resource string
	// tokenFor and scopeFor name the only method that needs a token or the scope. If empty, every method does.
	tokenFor, scopeFor string
}

func (g guard) serve(v *e2e.Visit) {
	origin := "http://" + v.Request.Host
	needs := func(method string) bool { return method == "" || method == v.Method() }
	challenge := `Bearer realm="test"`
	if g.resource != "" {
		challenge = `Bearer resource_metadata="` + origin + `/.well-known/mine"`
	}
	isKnown := v.Token() == "good" || v.Token() == "weak" && g.resource != ""
	switch {
	case g.resource != "" && v.Request.URL.Path == "/.well-known/mine":
		_, _ = fmt.Fprintf(v, `{"resource": %q, "authorization_servers": [%q]}`, origin+g.resource, origin)
	case v.Request.URL.Path != "/mcp":
		v.Refuse(http.StatusNotFound)
	case !isKnown && needs(g.tokenFor):
		v.Refuse(http.StatusUnauthorized, "WWW-Authenticate", challenge)
	case v.Token() == "weak" && needs(g.scopeFor):
		v.Refuse(http.StatusForbidden, "WWW-Authenticate", challenge)
	default:
		v.Pass()
	}
}

func rejectingOriginsWith400(v *e2e.Visit) {
	if v.Request.Header.Get("Origin") != "" {
		v.Refuse(http.StatusBadRequest)
	} else {
		v.Pass()
	}
}

// askingTwice requests input twice, and includes a requestState only in the first request.
func askingTwice(v *e2e.Visit) {
	params := v.Message().Get("params")
	const ask = `"result":{"resultType":"input_required","_meta":{},"inputRequests":{%q:{"method":"roots/list"}}%s}`
	switch {
	case params.Get("name").Str() != "add":
		v.Pass()
	case params.Get("inputResponses") == nil:
		v.Reply(fmt.Sprintf(ask, "first", `,"requestState":"1"`))
	case params.Get("inputResponses", "first") != nil:
		v.Reply(fmt.Sprintf(ask, "second", ""))
	case params.Get("requestState") != nil:
		v.Reply(`"error":{"code":-32602,"message":"stale state"}`)
	default:
		v.Pass()
	}
}

func outcomeOf(target *record.Target, id string) string {
	check := target.Checks[slices.IndexFunc(target.Checks, func(c record.Check) bool { return c.ID == id })]
	if check.Outcome == record.Fail {
		return "fail " + check.Level
	}
	return check.Outcome
}

// Each server conforms to the specification, except for the one MUST that its row expects to fail, if any.
func TestUnusualServersAreCheckedByTheRulesThatApplyToThem(t *testing.T) {
	testenv.Slow(t)
	var ticks atomic.Int64
	clockList := e2e.On("resources/list", func(v *e2e.Visit) { v.Replace("test://blob", fmt.Sprint("test://at/", ticks.Add(1))) })
	slowToReject := e2e.On("prompts/get", func(v *e2e.Visit) {
		time.Sleep(3 * time.Second)
		v.Pass()
	})
	output := func(keywords string) func(*e2e.Visit) {
		return e2e.Replacing(`"outputSchema":{`, `"outputSchema":{`+keywords+",")
	}
	tuple := e2e.Replacing(`"a":{`, `"a":{"items":[{}],`)
	noGET := func(v *e2e.Visit) {
		if v.Request.Method == http.MethodGet {
			v.Refuse(http.StatusNotFound)
		} else {
			v.Pass()
		}
	}
	const legacy, modern = "legacy-only", "modern-only"
	for name, c := range map[string]struct {
		front            func(*e2e.Visit)
		faults, id, want string
	}{
		"slow at one request":           {slowToReject, legacy, "unknown-prompt", "pass"},
		"rate-limited":                  {throttling(func(n int64) bool { return n%15 == 0 }, "1"), legacy, "ping", "pass"},
		"sessions that expire":          {e2e.Expiring(6), legacy + " sessions", "get-stream", "pass"},
		"no authorization":              {(*e2e.Visit).Pass, legacy, "token-required", "skip"},
		"a fixed token":                 {guard{}.serve, legacy, "resource-metadata", "skip"},
		"OAuth":                         {guard{resource: "/mcp"}.serve, modern, "resource-metadata", "pass"},
		"OAuth for the whole origin":    {guard{resource: "/"}.serve, legacy, "resource-metadata", "pass"},
		"OAuth for another resource":    {guard{resource: "/mc"}.serve, legacy, "resource-metadata", "fail MUST"},
		"a scope only for calls":        {guard{resource: "/mcp", scopeFor: "tools/call"}.serve, legacy, "scope-enforced", "pass"},
		"a scope for nothing":           {guard{resource: "/mcp", scopeFor: "none"}.serve, legacy, "scope-enforced", "fail MUST"},
		"a token only for calls":        {guard{resource: "/mcp", tokenFor: "tools/call"}.serve, legacy, "token-required", "pass"},
		"400 for an origin, 2025-06-18": {speaking("2025-06-18", rejectingOriginsWith400), legacy, "origin-checked", "pass"},
		"400 for an origin, 2025-11-25": {rejectingOriginsWith400, legacy, "origin-checked", "fail MUST"},
		"no GET under 2024-11-05":       {speaking("2024-11-05", noGET), legacy, "get-stream", "skip"},
		"a tuple under 2025-06-18":      {speaking("2025-06-18", tuple), legacy, "lists-well-formed", "pass"},
		"a tuple under 2020-12":         {tuple, legacy, "lists-well-formed", "fail MUST"},
		"a lookahead that skips a key": {output(`"patternProperties":{"^(?!sum)":{"type":"string"}}`), legacy, "structured-output",
			"pass"},
		"a lookahead that matches a key": {output(`"patternProperties":{"^(?!x)":{"type":"string"}}`), legacy, "structured-output",
			"fail MUST"},
		"a list that changes over time": {clockList, modern, "same-lists", "skip"},
		"two rounds of input":           {askingTwice, modern, "structured-output", "pass"},
		"a list that returns an error": {
			e2e.On("prompts/list", func(v *e2e.Visit) { v.Reply(`"error":{"code":-32603,"message":"down"}`) }), legacy,
			"lists-well-formed", "skip",
		},
		"a 502 from a gateway": {e2e.On("ping", func(v *e2e.Visit) { v.Refuse(http.StatusBadGateway) }), legacy, "ping", "skip"},
		"the longest ttlMs":    {e2e.Replacing(`"ttlMs":0`, `"ttlMs":9223372036854775807`), modern, "cache-hints", "pass"},
		"an optional header parameter": {
			e2e.Replacing(`{"type":"string","x-mcp`, `{"anyOf":[{"type":"string"},{"type":"null"}],"x-mcp`), modern, "param-headers-valid",
			"pass",
		},
		"error null beside a result": {e2e.Replacing(`"result":`, `"error":null,"result":`), legacy, "id-echoed", "fail MUST"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			status := strings.Count(c.want, "MUST")
			target := e2e.Measured(t, status, "check", e2e.Fronted(t, c.front, strings.Fields(c.faults)...), "--call", `add={"a":1,"b":2}`,
				"--token", "right=good", "--token", "no-scope=weak", "--client-capabilities", "roots").Targets[0]
			if got := outcomeOf(target, c.id); got != c.want {
				t.Errorf("%s: %s, want %s", c.id, got, c.want)
			}
			for _, check := range target.Checks {
				if check.Blocking && check.ID != c.id {
					t.Errorf("%+v", check)
				}
			}
		})
	}
}

func TestAPersistentRateLimitIsNeitherAFailureNorAPass(t *testing.T) {
	var pinged atomic.Bool
	address := e2e.Fronted(t, func(v *e2e.Visit) {
		if v.Method() == "ping" || pinged.Load() {
			pinged.Store(true)
			v.Refuse(http.StatusTooManyRequests, "Retry-After", "3600")
			return
		}
		v.Pass()
	}, "legacy-only")
	target := e2e.Measured(t, 3, "check", address).Targets[0]
	failed := slices.ContainsFunc(target.Checks, func(c record.Check) bool { return c.Outcome == record.Fail })
	if failed || outcomeOf(target, "id-echoed") != "pass" || outcomeOf(target, "ping") != "skip" ||
		!strings.Contains(target.Error.Message, "429") {
		t.Errorf("%v %+v", target.Error, target.Checks)
	}
}

func TestAServerThatCannotRunTwiceAtOnceFailsNothing(t *testing.T) {
	testenv.Need(t, "flock")
	target := e2e.Measured(t, 0, "check", "flock --nonblock "+filepath.Join(t.TempDir(), "lock")+" "+e2e.Server(t)).Targets[0]
	if outcomeOf(target, "version-negotiated") != "skip" || outcomeOf(target, "discover") != "pass" {
		t.Errorf("%+v", target.Checks)
	}
}

func TestEveryModeOfTheConformingServer(t *testing.T) {
	testenv.Slow(t)
	modes, err := exec.Command("python3", "-B", testenv.Shared(t, "lawful_server.py")).Output()
	testenv.Check(t, err)
	for line := range strings.Lines(string(modes)) {
		row := strings.Fields(line)
		t.Run(row[0], func(t *testing.T) {
			t.Parallel()
			args := []string{"check", sharedServer(t, "lawful_server.py", row[0]), "--call", "lookup={}",
				"--token", "right=good-secret", "--token", "no-scope=weak-secret"}
			if row[0] == "slow" { // each of its requests takes 3 s
				args = append(args, "--checks", "unknown-method,ping")
			}
			if row[1] == "faulty" {
				e2e.Run(t, 1, args...).Shows("resource-metadata")
			} else {
				e2e.Run(t, 0, args...)
			}
		})
	}
}
