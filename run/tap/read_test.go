package tap

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/testenv"
	"github.com/mcpfine/mcpfine/tokens"
)

func started(session, command string) string {
	return fmt.Sprintf(`{"tap":1,"session":%q,"command":%q}`, session, command)
}

// messageLine returns a log line that contains a JSON-RPC message with the given members.
func messageLine(session, from string, ms int, members string) string {
	return fmt.Sprintf(`{"tap":1,"session":%q,"from":%q,"ms":%d,"message":{"jsonrpc":"2.0",%s}}`, session, from, ms, members)
}

func readLines(t *testing.T, lines ...string) (*record.Run, error) {
	t.Helper()
	counter, err := tokens.New(tokens.DefaultEncoding)
	testenv.Check(t, err)
	return Read(testenv.Write(t, t.TempDir(), "log", strings.Join(lines, "\n")), counter)
}

func TestReadMatchesRepliesWithinASession(t *testing.T) {
	const (
		call  = `"method":"tools/call","params":{"name":"echo","arguments":{"password":"x"},"_meta":{}}`
		reply = `"result":{"content":[{"type":"text","text":"hello world"}]}`
	)
	run, err := readLines(t,
		started("a", "server"),
		started("b", "server"),
		started("c", "another server"),
		messageLine("a", fromClient, 10, `"id":1,`+call),
		messageLine("b", fromClient, 20, `"id":1,`+call),
		messageLine("b", fromServer, 23, `"id":1,`+reply),
		messageLine("a", fromServer, 50, `"id":"1",`+reply),
		messageLine("a", fromClient, 60, `"id":2,`+call),
		messageLine("a", fromServer, 61, `"id":2,"error":{"code":-32603,"message":"failed"}`),
		messageLine("a", fromClient, 70, `"id":3,`+call),
	)
	testenv.Check(t, err)
	if len(run.Targets) != 2 {
		t.Fatalf("got %d targets for two commands", len(run.Targets))
	}
	seen := run.Targets[0].Tap
	want := []record.ToolUse{{
		Name:       "echo",
		Calls:      4,
		Errors:     1,
		Unanswered: 1,
		Latency:    record.NewTiming([]float64{3, 40}),
		TokensIn:   4 * 5, // {" password ":" x "}
		TokensOut:  2 + 2 + 1,
	}}
	if diff := cmp.Diff(want, seen.Tools); diff != "" {
		t.Error(diff)
	}
	if got := seen.Received[0]; got.Count != 4 || got.Sample != `{"name":"echo","arguments":{"password":"***"}}` {
		t.Errorf("%+v", got)
	}
}

func TestReadCountsTheLatestCompleteToolList(t *testing.T) {
	run, err := readLines(t,
		messageLine("a", fromClient, 0, `"id":1,"method":"tools/list"`),
		messageLine("a", fromServer, 0, `"id":1,"result":{"tools":[{"name":"replaced"}]}`),
		messageLine("a", fromClient, 0, `"id":2,"method":"tools/list"`),
		messageLine("a", fromServer, 0, `"id":2,"result":{"tools":[{"name":"first"}],"nextCursor":"2"}`),
		messageLine("a", fromClient, 0, `"id":3,"method":"tools/list","params":{"cursor":"2"}`),
		messageLine("a", fromServer, 0, `"id":3,"result":{"tools":[{"name":"second"}]}`),
		messageLine("a", fromClient, 0, `"id":4,"method":"tools/list"`),
		messageLine("a", fromServer, 0, `"id":4,"result":{"tools":[{"name":"unfinished"}],"nextCursor":"2"}`),
	)
	testenv.Check(t, err)
	var names []string
	for _, item := range run.Targets[0].Tools.Items {
		names = append(names, item.Name)
	}
	if diff := cmp.Diff([]string{"first", "second"}, names); diff != "" {
		t.Error(diff)
	}
}

func TestReadRecordsTheNegotiatedProtocolVersion(t *testing.T) {
	const modern = `"params":{"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28"}}`
	run, err := readLines(t,
		messageLine("a", fromClient, 0, `"id":1,"method":"server/discover",`+modern),
		messageLine("a", fromServer, 0, `"id":1,"result":{}`),
		messageLine("a", fromClient, 0, `"id":2,"method":"initialize","params":{"clientInfo":{"name":"host","version":"1"}}`),
		messageLine("a", fromServer, 0, `"id":2,"result":{"protocolVersion":"2025-11-25"}`),
		messageLine("b", fromClient, 0, `"id":1,"method":"tools/list",`+modern),
		messageLine("b", fromServer, 0, `"id":1,"result":{"tools":[]}`),
	)
	testenv.Check(t, err)
	want := []record.Client{
		{Name: "host 1", Era: "legacy", Version: "2025-11-25", Sessions: 1},
		{Name: "(unnamed)", Era: "modern", Version: "2026-07-28", Sessions: 1},
	}
	if diff := cmp.Diff(want, run.Targets[0].Tap.Clients); diff != "" {
		t.Error(diff)
	}
}

func TestReadWarnsAboutUncountedData(t *testing.T) {
	for line, want := range map[string]string{
		`{"tap":1,"session":"a","mess`:                           "log-damaged",
		`{"tap":1,"session":"a","lost_bytes":9}`:                 "log-incomplete",
		`{"tap":1,"session":"a","from":"server","text":"Ready"}`: "stdout-noise",
	} {
		run, err := readLines(t, started("a", "server"), "", line)
		testenv.Check(t, err)
		if got := run.Targets[0].Warnings; len(got) != 1 || got[0].ID != want {
			t.Errorf("%s: got %v, want %s", line, got, want)
		}
	}
}

func TestReadRejectsAnEmptyDamagedOrNewerLog(t *testing.T) {
	for line, want := range map[string]string{
		"":                                  "no entries yet",
		`{"tap":1,"at":"2026-12-25 20:43"}`: "no valid tap log entries",
		`{"tap":2}`:                         "upgrade mcpfine",
	} {
		if _, err := readLines(t, line); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", line, err, want)
		}
	}
}

func TestIsLog(t *testing.T) {
	for text, want := range map[string]bool{
		started("a", "server"):       true,
		`{"session": "a", "tap": 1}`: true,
		`{"targets":[{"tap":1}]}`:    false,
		`{"tools":[]}`:               false,
		"":                           false,
	} {
		if got := IsLog(testenv.Write(t, t.TempDir(), "file", text)); got != want {
			t.Errorf("%q: got %v", text, got)
		}
	}
}
