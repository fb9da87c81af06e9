package smoke

import (
	"fmt"
	"net/http"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpfine/mcpfine/internal/jsontree"
)

// scenario is one way to call a tool: what the backend does, and what the client sends.
type scenario struct {
	// status is the HTTP status of every response, unless the backend refuses connections or hangs.
	status         int
	refuses, hangs bool
	// failure names what the backend does, as in "returned HTTP 500 as a success". It is empty if the scenario tests something else.
	failure string
	// when completes a sentence about a crash.
	when string
	// params returns the parameters of the calls, which are sent at the same time. The default is one call with the tool's arguments.
	params func(*tool) []map[string]any
	// delay is how long the backend waits before it responds.
	delay time.Duration
}

func failingWith(status int) *scenario {
	name := fmt.Sprint("HTTP ", status)
	return &scenario{status: status, failure: name, when: "when the backend returned " + name}
}

var (
	serverError  = failingWith(http.StatusInternalServerError)
	unauthorized = failingWith(http.StatusUnauthorized)
	rateLimited  = failingWith(http.StatusTooManyRequests)
	refused      = &scenario{refuses: true, failure: "a refused connection", when: "when the backend refused the connection"}
	hanging      = &scenario{hangs: true, failure: "a timeout", when: "when the backend did not answer"}
	// succeeding is the control. Its response is an empty object, which no real service would send. So it only shows which requests
	// a tool sends, and which parts of the tool's result do not depend on the backend.
	succeeding = &scenario{status: http.StatusOK}

	// These use HTTP 401, because tools rarely wait and retry after that.
	withoutArguments = &scenario{status: http.StatusUnauthorized, when: `when a call had no "arguments"`,
		params: func(t *tool) []map[string]any { return []map[string]any{{"name": t.name}} }}
	wrongArguments = &scenario{status: http.StatusUnauthorized, when: "when its arguments had the wrong types",
		params: func(t *tool) []map[string]any { return []map[string]any{t.params(withWrongTypes(t.arguments()))} }}
	overlapping = &scenario{status: http.StatusUnauthorized, when: "when calls overlapped", delay: 20 * time.Millisecond,
		params: func(t *tool) []map[string]any {
			return []map[string]any{t.params(t.arguments()), t.params(t.arguments()), t.params(t.arguments())}
		}}
)

// scenarios lists all scenarios. If several show the same problem, the report describes the first.
var scenarios = []*scenario{
	serverError, unauthorized, rateLimited, refused, hanging, succeeding, withoutArguments, wrongArguments, overlapping,
}

// withWrongTypes replaces each string in an object with a number, and each other value with a string.
func withWrongTypes(arguments jsontext.Value) jsontext.Value {
	object, _ := jsontree.Parse(arguments)
	for i, member := range object.Items() {
		wrong := jsontree.Node{Key: member.Key, Kind: '"', Text: "wrong"}
		if member.Is('"') {
			wrong.Kind, wrong.Text = '0', "7"
		}
		object.Children[i] = &wrong
	}
	return object.Compact()
}

const (
	// marker is in the body of every failed response. A result that contains it has passed the failure on.
	marker = "simulated by mcpfine"
	// retryAfter is the wait that an HTTP 429 asks for.
	retryAfter = 2 * time.Second
)

// failingService answers every request as the current scenario says.
type failingService struct{ current atomic.Pointer[scenario] }

func (f *failingService) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s := f.current.Load()
	if s.hangs || s.refuses {
		<-r.Context().Done()
		panic(http.ErrAbortHandler)
	}
	time.Sleep(s.delay)
	w.Header().Set("Content-Type", "application/json")
	if s.status == http.StatusTooManyRequests {
		w.Header().Set("Retry-After", strconv.Itoa(int(retryAfter.Seconds())))
	}
	w.WriteHeader(s.status)
	body := "{}"
	if s.status != http.StatusOK {
		body = fmt.Sprintf(`{"message":"%s (%s)"}`, http.StatusText(s.status), marker)
	}
	_, _ = w.Write([]byte(body))
}
