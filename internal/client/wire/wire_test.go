package wire

import (
	"bytes"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"pgregory.net/rapid"
)

func TestAReplySurvivesAnyNoiseAroundIt(t *testing.T) {
	const message = `{"jsonrpc":"2.0","id":7,"result":{"a":"}{"}}`
	pieces := rapid.SampledFrom([]string{"{", "}", "x", " ", "\xff", "\x1b[0m", `{"id":7,"result":1}`, "\ufeff", "[1]"})
	noise := rapid.Map(rapid.SliceOfN(pieces, 0, 8), func(parts []string) string { return strings.Join(parts, "") })
	rapid.Check(t, func(t *rapid.T) {
		in, waiter := newInbox(), make(chan *Reply, 1)
		in.waiting["7"] = waiter
		before, after := noise.Draw(t, "before"), noise.Draw(t, "after")
		in.parseLine([]byte(before+message+after+"\n"), time.Now())
		if len(waiter) == 0 || string((<-waiter).Raw) != message {
			t.Fatalf("the reply was lost: %+v", in.heard)
		}
		noisy := strings.TrimSpace(before+after) != ""
		if noted := len(in.heard.Stray) > 0; noted != noisy {
			t.Fatalf("noisy is %v, and the stray output is %+v", noisy, in.heard.Stray)
		}
	})
}

func readEvents(stream io.Reader) (all []string) {
	e := (&httpBase{inbox: newInbox(), maxMessage: 1 << 20}).newEvents(stream)
	for {
		_, data, err := e.next()
		if err != nil {
			return all
		}
		all = append(all, string(data))
	}
}

func TestEventsWithAnyLineEndAndChunking(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := rapid.SliceOf(rapid.StringOfN(rapid.RuneFrom([]rune("a: \n日")), 1, 9, -1)).Draw(t, "data")
		text := "id: 1\ndata:\n\n"
		for _, data := range want {
			text += ": comment\ndata: " + strings.ReplaceAll(data, "\n", "\ndata: ") + "\n\n"
		}
		text = strings.ReplaceAll(text, "\n", rapid.SampledFrom([]string{"\n", "\r", "\r\n"}).Draw(t, "end"))
		if got := readEvents(iotest.OneByteReader(strings.NewReader(text))); !slices.Equal(got, want) {
			t.Fatalf("%q gave %q", text, got)
		}
	})
}

func TestALegacyStreamIsResumed(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		if r.Header.Get("Last-Event-ID") == "first" {
			_, _ = fmt.Fprint(w, "data: {\"jsonrpc\":\"2.0\",\"id\":1,\"result\":{}}\n\n")
		} else {
			_, _ = fmt.Fprint(w, "id: first\nretry: 5\ndata:\n\n")
		}
	}))
	defer server.Close()
	client := NewHTTP(Endpoint{URL: server.URL}, Options{Era: Legacy})
	defer client.Close()
	if _, err := client.Call(t.Context(), "ping", nil); err != nil {
		t.Error(err)
	}
}

func TestHeaderValues(t *testing.T) {
	for value, want := range map[string]string{
		"plain text":  "plain text",
		"日本":          "=?base64?5pel5pys?=",
		" a":          "=?base64?IGE=?=",
		"=?base64??=": "=?base64?PT9iYXNlNjQ/Pz0=?=",
	} {
		if got := headerValue(value); got != want {
			t.Errorf("%q gave %s", value, got)
		}
	}
}

func FuzzStdio(f *testing.F) {
	const reply = `{"jsonrpc":"2.0","id":1,"result":{"tools":[{}],"nextCursor":null}}`
	const request = `{"jsonrpc":"2.0","id":1,"method":"ping"}`
	f.Add([]byte("log " + reply + "\r\n" + request + "\n"))
	f.Fuzz(func(t *testing.T, stdout []byte) {
		reader, writer := net.Pipe()
		client := NewStdio(&bytes.Buffer{}, reader, Options{MaxMessage: 4096})
		waiter := make(chan *Reply, 1)
		client.inbox.waiting["1"] = waiter
		client.Listen()
		_, _ = writer.Write(stdout)
		_ = writer.Close()
		client.Close()
		if len(waiter) > 0 {
			reply := <-waiter
			if _, ok := Decode(reply.Raw); !ok || !bytes.Contains(stdout, reply.Raw) {
				t.Fatalf("delivered %q", reply.Raw)
			}
			_, _, _ = readPage(reply.Result, "tools")
		}
	})
}

func FuzzEvents(f *testing.F) {
	f.Add("\ufeffevent: a\r\nretry: 1\rdata: 1\ndata\n\n: c\ndata:2\r\r")
	f.Fuzz(func(t *testing.T, text string) {
		whole := readEvents(strings.NewReader(text))
		bytewise := readEvents(iotest.OneByteReader(strings.NewReader(text)))
		if !slices.Equal(whole, bytewise) {
			t.Fatalf("%q against %q", whole, bytewise)
		}
	})
}
