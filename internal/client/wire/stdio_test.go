package wire

import (
	"bufio"
	"bytes"
	"cmp"
	"fmt"
	"io"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"
)

// overPipes returns a stdio client for a mock server that answers each message with the result of respond.
func overPipes(t *testing.T, options Options, respond func(Message) string) *Client {
	serverIn, stdin, _ := os.Pipe()
	stdout, serverOut, _ := os.Pipe()
	go func() {
		defer serverOut.Close()
		for lines := bufio.NewScanner(serverIn); lines.Scan(); {
			request, _ := Decode(bytes.Clone(lines.Bytes()))
			_, _ = io.WriteString(serverOut, respond(request))
		}
	}()
	t.Cleanup(func() { _ = stdin.Close() })
	client := NewStdio(stdin, stdout, options)
	client.Listen()
	return client
}

func TestAPipelineAccountsForEveryRequest(t *testing.T) {
	client := overPipes(t, Options{Timeout: 500 * time.Millisecond}, func(request Message) string {
		formats := map[string]string{
			"usual":  `{"jsonrpc":"2.0","id":%s,"result":"usual"}`,
			"twice":  `{"jsonrpc":"2.0","id":%s,"result":"twice"}` + "\n" + `{"jsonrpc":"2.0","id":%[1]s,"result":"again"}`,
			"noisy":  `log {"jsonrpc":"2.0","id":"%s","result":"noisy"}`,
			"astray": `{"jsonrpc":"2.0","id":900%s,"result":"astray"}`,
		}
		return fmt.Sprintf(formats[request.Method]+"\n", request.ID)
	})
	pipeline, sent, got := Pipeline{InFlight: 16}, 0, map[string]int{}
	for _, method := range []string{"usual", "twice", "noisy", "astray"} {
		pipeline.Requests = append(pipeline.Requests, client.NewRequest(method, nil))
	}
	pipeline.Next = func(time.Time) (int, bool) {
		sent++
		return sent % 4, sent <= 40
	}
	pipeline.Done = func(which int, at time.Time, reply *Reply, err error) {
		switch {
		case TimedOut(err):
			got[pipeline.Requests[which].Method+" timed out"]++
		case err == nil && !reply.At.Before(at):
			got[pipeline.Requests[which].Method+" "+string(reply.Result)]++
		}
	}
	client.Play(t.Context(), pipeline)
	want := map[string]int{`usual "usual"`: 10, `twice "twice"`: 10, `noisy "noisy"`: 10, "astray timed out": 10}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestATimedHandshakeSendsTheUsualMessages(t *testing.T) {
	for before, want := range map[string]string{
		`{"jsonrpc":"2.0","id":%s,"result":{}}`:     "initialize notifications/initialized tools/list",
		`log {"jsonrpc":"2.0","id":%s,"result":{}}`: "initialize notifications/initialized tools/list",
		`{"jsonrpc":"2.0","id":%s,"error":{}}`:      "initialize",
	} {
		heard := make(chan string, 9)
		client := overPipes(t, Options{Era: Legacy}, func(request Message) string {
			heard <- request.Method
			formats := map[string]string{"initialize": before, initialized: "%.0s"}
			return fmt.Sprintf(cmp.Or(formats[request.Method], `{"jsonrpc":"2.0","id":%s,"result":{"tools":[{}]}}`)+"\n", request.ID)
		})
		if client.Open(t.Context(), client.TimedOpening(true)) == nil {
			listing, err := client.List(t.Context(), "tools/list")
			if err != nil || len(listing.Items) != 1 || client.Ready.Before(client.FirstReply) || listing.At().Before(client.Ready) {
				t.Fatalf("%s: %+v, %v", before, listing, err)
			}
		}
		_, _ = client.Call(t.Context(), "last", nil)
		var methods []string
		for len(heard) > 0 {
			methods = append(methods, <-heard)
		}
		if got := strings.Join(methods, " "); got != want+" last" {
			t.Errorf("%s: the server received %s", before, got)
		}
	}
}
