package hostrun

import (
	"fmt"
	"maps"
	"math"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/hostrun/internal/model"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/client/wire"
	"github.com/mcpfine/mcpfine/internal/testenv"
	"github.com/mcpfine/mcpfine/launcher/hosts"
	"github.com/mcpfine/mcpfine/tokens"
)

// measureScript measures a server with one tool in a host that is a Node script. In the script, post(path, body) reaches the model and
// the mock server.
func measureScript(t *testing.T, script string, timeout time.Duration) *record.HostRun {
	t.Helper()
	testenv.Need(t, "node")
	node, err := exec.Command("node", "-p", "process.execPath").Output()
	testenv.Check(t, err)
	counter, err := tokens.New(tokens.DefaultEncoding)
	testenv.Check(t, err)
	host := hosts.ByID("opencode")
	host.Program = &hosts.Program{Env: []string{"BASE={base}"}, Args: []string{"--input-type=module", "-e", `
		const post = (path, body) => fetch(process.env.BASE + path, { method: "POST", body: JSON.stringify(body) }).then((r) => r.json());
		const list = () => post("/mcp", { id: 1, method: "tools/list" });
		const ask = (...names) => post("/v1/chat/completions", { tools: names.map((name) => ({ function: { name, parameters: {} } })) });
		` + script}}
	tools := &record.Tools{Listing: record.Listing{Items: []record.Item{{Name: "add", Definition: []byte(`{"name":"add"}`)}}}}
	m := &hostMeasurement{
		maskedServer:  maskedServer{Tools: tools},
		result:        &record.Target{},
		program:       program{Release: hosts.Release{Host: host}, argv: []string{strings.TrimSpace(string(node))}},
		launchOptions: launchOptions{server: "server", timeout: timeout},
		counter:       &sharedCounter{counter: counter},
		baseline:      func() (int, error) { return 1, nil },
		run:           &record.HostRun{},
	}
	m.measure(t.Context())
	m.conclude(t.Context())
	return m.run
}

func TestAHostThatFailsIsNotMeasured(t *testing.T) {
	for script, want := range map[string]string{
		`console.log("please log in"); process.exit(3)`: "the host exited (exit status 3) and printed: please log in",
		`await post("/v9/think", {}).catch(() => {})`:   "the host sent a request to /v9/think",
		`await ask("bash")`:                             "before it listed the server's tools",
		`await list(); await ask("bash")`:               "none of the server's tools",
	} {
		if run := measureScript(t, script, time.Minute); run.FirstTokens != nil || !strings.Contains(run.Error, want) {
			t.Errorf("%s: %+v", script, run)
		}
	}
	if run := measureScript(t, `setInterval(() => {}, 1000)`, 300*time.Millisecond); !strings.Contains(run.Error,
		"sent no request to the model for 300ms") {
		t.Errorf("%+v", run)
	}
}

func TestAHostReachesOnlyTheModelAndInheritsNoVariables(t *testing.T) {
	var reached atomic.Bool
	outside := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { reached.Store(true) }))
	defer outside.Close()
	t.Setenv("MY_OWN", "1")
	run := measureScript(t, fmt.Sprintf(`await fetch(%q).catch(() => {});
		if (process.env.MY_OWN || process.env.HOME == %q) process.exit(9);
		await list(); await ask("bash", "server_add")`, outside.URL, os.Getenv("HOME")), time.Minute)
	if run.Error != "" || run.FirstTokens == nil || reached.Load() == run.Enclosed {
		t.Errorf("%+v; the outside was reached: %v", run, reached.Load())
	}
	if exec.Command("unshare", "--map-root-user", "--net", "true").Run() == nil && !run.Enclosed {
		t.Error("the host was not isolated from the network")
	}
}

func TestToolsAreMatchedAfterAHostRenamesThem(t *testing.T) {
	long := strings.Repeat("list_all_", 8)
	definitions := []definition{{name: "a-b"}, {name: "a_b"}, {name: "x.y"}, {name: long + "cats"}, {name: long + "dogs"}, {name: "gone"}}
	offered := []model.Tool{{Name: "s_list_all_l...all_dogs"}, {Name: "s_a_b"}, {Name: "s_list_all_l...all_cats"}, {Name: "s_x_y"},
		{Name: "s_a-b"}}
	matched := match(definitions, offered, "s_")
	testenv.Equal(t, matched, map[int]model.Tool{0: offered[4], 1: offered[1], 2: offered[3], 3: offered[2], 4: offered[0]})
	var lost losses
	lost.addToolLosses(definitions, matched, "s_")
	testenv.Equal(t, fmt.Sprintln(lost[0].Kind, lost[0].Count, lost[1].Kind, lost[1].Example), "name shortened 2 tool dropped gone\n")
}

func TestTheFormAndTruncationOfAResultAreDetected(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		row := func(word string) (rows []string) {
			for i := range rapid.IntRange(20, 200).Draw(t, word) {
				rows = append(rows, fmt.Sprintf("%s%03d", word, i))
			}
			return rows
		}
		text, structured := strings.Join(row("line"), " "), `{"rows":["`+strings.Join(row("item"), `","`)+`"]}`
		reply := &wire.Reply{Message: wire.Message{Result: fmt.Appendf(nil, `{"content":[{"text":%q}],"structuredContent":%s}`, text,
			structured)}}
		given := map[string]string{record.FormText: text, record.FormStructured: structured, record.FormBoth: text + "\n" + structured}
		form := rapid.SampledFrom(slices.Sorted(maps.Keys(given))).Draw(t, "form")
		whole := arrival(reply, "Output: "+given[form], "", record.FormText)
		inFile := arrival(reply, given[form][:len(given[form])/2]+"... see the file", given[form], record.FormText)
		if whole.Form != form || whole.Cut || inFile.Form != form || !inFile.Cut || math.Abs(inFile.KeptPercent-50) > 10 {
			t.Fatalf("%+v %+v", whole, inFile)
		}
	})
}

// A suite file may request the hosts measurement while --host names a host that mcpfine has limits for but cannot run.
func TestAHostWithoutAProgramIsNeverRun(t *testing.T) {
	testenv.Equal(t, len(releasesOf(&bench.Job{}, bench.Options{Host: "cursor"})), len(hosts.Runnable()))
	testenv.Equal(t, len(releasesOf(&bench.Job{}, bench.Options{Host: "codex"})), 1)
}
