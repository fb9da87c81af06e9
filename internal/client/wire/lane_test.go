package wire

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

type responder = func(w http.ResponseWriter, r *http.Request, reply string)

// laneTo returns a lane to a server that passes each reply to respond, with counters of its requests and connections.
func laneTo(ctx context.Context, t *testing.T, respond responder) (lane *Lane, requests, connections *atomic.Int64) {
	requests, connections = new(atomic.Int64), new(atomic.Int64)
	var seen sync.Map
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		request, _ := Decode(body)
		if request.Method != "tools/call" {
			return
		}
		if _, isKnown := seen.LoadOrStore(r.RemoteAddr, true); !isKnown {
			connections.Add(1)
		}
		w.Header().Set("Content-Type", "application/json")
		respond(w, r, fmt.Sprintf(`{"result":{"n":%d},"jsonrpc":"2.0","id":%s}`, requests.Add(1), request.ID))
	}))
	client := NewHTTP(Endpoint{URL: server.URL}, Options{Era: Legacy, MinimalHTTP: true, Timeout: 2 * time.Second, MaxMessage: 1 << 20})
	large := map[string]any{"name": "a", "padding": strings.Repeat("x", 5<<20)}
	lane = client.NewLane(ctx, []*Request{client.NewRequest("tools/call", nil), client.NewRequest("tools/call", large)})
	t.Cleanup(server.Close)
	t.Cleanup(client.Close)
	t.Cleanup(lane.Close)
	return lane, requests, connections
}

func stream(w http.ResponseWriter, pieces ...string) {
	w.Header().Set("Content-Type", "text/event-stream")
	for _, piece := range pieces {
		_, _ = io.WriteString(w, piece)
		w.(http.Flusher).Flush()
	}
}

func TestALaneSendsEachRequestOnceWhateverTheResponse(t *testing.T) {
	type writer = http.ResponseWriter
	withHeader := func(name, value string) responder {
		return func(w writer, _ *http.Request, reply string) {
			w.Header().Set(name, value)
			_, _ = io.WriteString(w, reply)
		}
	}
	asEvents := func(format string) responder {
		return func(w writer, _ *http.Request, reply string) {
			stream(w, strings.Split(fmt.Sprintf(format, reply), "|")...)
		}
	}
	for name, c := range map[string]struct {
		respond            responder
		isSimple, mayClose bool
	}{
		"plain":               {withHeader("A", "b"), true, false},
		"chunked":             {withHeader("Transfer-Encoding", "chunked"), true, false},
		"closing":             {withHeader("Connection", "close"), true, true},
		"a cookie":            {withHeader("Set-Cookie", "a=b"), false, true},
		"large headers":       {withHeader("A", strings.Repeat("b", 50_000)), false, false},
		"a false encoding":    {withHeader("Content-Encoding", "gzip"), false, false},
		"another type":        {withHeader("Content-Type", "text/plain"), false, false},
		"an event":            {asEvents("event: message\r\nid: 4\r\ndata: %s\r\n\r\n"), true, false},
		"an event in pieces":  {asEvents("event: message\n|data: %s|\n|\n"), false, false},
		"an event that leads": {asEvents("id: 1\ndata:\n\n|" + `data: {"jsonrpc":"2.0","method":"a"}` + "\n\n|data: %s\n\n"), false, false},
		"an unended event":    {asEvents("data: %s\n"), false, false},
		"an open stream": {func(w writer, r *http.Request, reply string) {
			stream(w, "data: "+reply+"\n\n")
			<-r.Context().Done()
		}, false, true},
	} {
		t.Run(name, func(t *testing.T) {
			lane, requests, connections := laneTo(t.Context(), t, c.respond)
			for n := 1; n <= 4; n++ {
				reply, err := lane.Ask(t.Context(), n/4, time.Now())
				if err != nil || string(reply.Result) != fmt.Sprintf(`{"n":%d}`, n) || reply.At.IsZero() {
					t.Fatalf("request %d: %+v, %v", n, reply, err)
				}
				if c.isSimple && reply != &lane.fastPath.reply {
					t.Error("the fast path was not used")
				}
			}
			if requests.Load() != 4 || connections.Load() > 1 && !c.mayClose {
				t.Errorf("%d requests on %d connections", requests.Load(), connections.Load())
			}
		})
	}
}

func TestALaneRejectsBadReplies(t *testing.T) {
	for want, body := range map[string]func(reply string) string{
		"id of another request": func(reply string) string { return strings.Replace(reply, `"id":`, `"id":9`, 1) },
		"NaN":                   func(reply string) string { return strings.Replace(reply, `"n":`, `"m":NaN,"n":`, 1) },
		"size limit":            func(reply string) string { return reply + strings.Repeat(" ", 2<<20) },
	} {
		lane, _, _ := laneTo(t.Context(), t,
			func(w http.ResponseWriter, _ *http.Request, reply string) { _, _ = io.WriteString(w, body(reply)) })
		if reply, err := lane.Ask(t.Context(), 0, time.Now()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %+v, %v", want, reply, err)
		}
	}
}

func TestALaneEndsAtItsDeadlineAndWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	lane, _, _ := laneTo(ctx, t, func(_ http.ResponseWriter, r *http.Request, _ string) { <-r.Context().Done() })
	if _, err := lane.Ask(ctx, 0, time.Now().Add(-1900*time.Millisecond)); !TimedOut(err) {
		t.Errorf("at the deadline: %v", err)
	}
	time.AfterFunc(20*time.Millisecond, cancel)
	if _, err := lane.Ask(ctx, 0, time.Now().Add(time.Hour)); !errors.Is(err, context.Canceled) {
		t.Errorf("with the context: %v", err)
	}
}
