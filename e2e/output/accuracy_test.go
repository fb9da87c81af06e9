package output

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mcpfine/mcpfine/e2e"
	"github.com/mcpfine/mcpfine/internal/testenv"
)

// notesOf returns the notes under the tables of an HTML report, sorted and without duplicates.
func notesOf(t *testing.T, args ...string) []string {
	t.Helper()
	page := e2e.Run(t, 0, append([]string{"report", "--format", "html"}, args...)...).Stdout
	notes := regexp.MustCompile(`<p class="note">[^<]*|<p><b>[^\n]*`).FindAllString(page, -1)
	// The note that explains target names leaves out the names that --label replaces.
	notes = slices.DeleteFunc(notes, func(note string) bool { return strings.Contains(note, "Targets are named server/launcher") })
	return slices.Compact(slices.Sorted(slices.Values(notes)))
}

func TestSortingAndLabelsDoNotChangeTheNotes(t *testing.T) {
	testenv.Slow(t)
	chosen := []string{referenceRun, "--select", "memory/*,near-empty-node/*,ts-v1/*,python/*"}
	want := notesOf(t, chosen...)
	for _, flags := range [][]string{
		{"--sort", "startup", "--reverse"},
		{"--label", "near-empty-node=tiny", "--label", "ts-v1=near-empty-TypeScript"},
	} {
		got := notesOf(t, append(chosen, flags...)...)
		for i := range got {
			got[i] = strings.NewReplacer("tiny", "near-empty-node", "near-empty-TypeScript", "ts-v1").Replace(got[i])
		}
		if diff := cmp.Diff(want, slices.Sorted(slices.Values(got))); diff != "" {
			t.Errorf("%v: %s", flags, diff)
		}
	}
	chart := e2e.Run(t, 0, "report", referenceRun, "--table", "launchers", "--format", "markdown", "--select", "memory/*",
		"--label", "memory/npx-latest=latest", "--label", "memory/npx=pinned")
	chart.Shows("Offline, without a registry lookup: pinned.", "With a registry lookup: latest.")
}

func TestARankSurvivesSortingAndSelecting(t *testing.T) {
	run := e2e.SavedRun(t, "tokens", "--name=small", "--name=large", "--name=middle", e2e.Server(t), e2e.Server(t, "many=9"),
		e2e.Server(t, "many=2"))
	ranking := []string{"report", run, "--table", "ranking"}
	e2e.Run(t, 0, append(ranking, "--sort", "tokens")...).
		Shows("small 3 3 127 middle 2", "large 1", "the largest of the 3 servers in this run", "full JSON")
	e2e.Run(t, 0, append(ranking, "--select", "small,middle")...).Shows("middle 2", "small 3")
	e2e.Run(t, 0, append(ranking, "--sort", "tokens", "--top", "1")...).Shows("the smallest 1 of 3")
}

func TestAdviceOnlyNamesCausesThatWereFound(t *testing.T) {
	const list = `"result":{"tools":[{"name":"a",%s"inputSchema":{"type":"object","required":[]}}]}`
	dir := t.TempDir()
	testenv.Write(t, dir, "package.json", `{"dependencies": {"@modelcontextprotocol/sdk": "1"}}`)
	for execution, blamed := range map[string]bool{"": false, `"execution":{"taskSupport":"forbidden"},`: true} {
		testenv.Need(t, "node")
		tools := strings.TrimPrefix(fmt.Sprintf(list, execution), `"result":`)
		script := strings.Replace(testenv.NodeServer, `{ tools: [{ name: "ask", inputSchema: { type: "object" } }] }`, tools, 1)
		output := e2e.Run(t, 0, "tokens", "--table", "savings", "node "+testenv.Write(t, dir, "server.js", script+"serve();"))
		output.Shows("Remove the keywords that only repeat a default")
		if strings.Contains(output.Stdout, `"execution" key that registerTool adds`) != blamed {
			t.Error(output.Stdout)
		}
	}
}

func TestAnInvalidTokenThatGetsA500IsReportedAsAWrongStatus(t *testing.T) {
	address := e2e.Fronted(t, func(v *e2e.Visit) {
		if v.Token() == "mcpfine-garbage" {
			v.Refuse(http.StatusInternalServerError)
			return
		}
		v.Pass()
	}, "auth")
	output := e2e.Run(t, 1, "check", "--checks", "token-required", "--token", "right=good-token", "--format", "json", address)
	output.Shows("for a request with a malformed token", "Reject a missing or invalid token with HTTP 401").
		Lacks("Verify the token's signature")
}

func TestAnEndpointAtAnotherOriginIsNamed(t *testing.T) {
	address := e2e.Fronted(t, func(v *e2e.Visit) {
		if v.Request.Method != http.MethodGet {
			v.Refuse(http.StatusMethodNotAllowed)
			return
		}
		v.Header().Set("Content-Type", "text/event-stream")
		_, _ = io.WriteString(v, "event: endpoint\ndata: http://127.0.0.1:1/messages?session=1\n\n")
	})
	e2e.Run(t, 3, "tokens", address).Shows("http://127.0.0.1:1/messages", "only sends requests to the stream's own origin")
}

func TestFootprintCountsAHardLinkOnceAndSkipsTheRunner(t *testing.T) {
	testenv.Need(t, "node")
	dir := t.TempDir()
	for name, content := range map[string]string{
		"package.json":                     `{"dependencies": {"native": "1"}, "devDependencies": {"runner": "1"}}`,
		"src/index.ts":                     testenv.NodeServer + "serve();",
		"node_modules/native/package.json": `{}`,
		"node_modules/native/program":      strings.Repeat("x", 1000),
		"node_modules/runner/package.json": `{"dependencies": {"heavy": "1"}}`,
		"node_modules/runner/cli.js":       "#!/usr/bin/env node\neval(require('fs').readFileSync(process.argv[2], 'utf8'))",
		"node_modules/heavy/package.json":  `{}` + strings.Repeat(" ", 5000),
	} {
		testenv.Write(t, dir, name, content)
	}
	t.Chdir(dir)
	e2e.Shell(t, "cd node_modules && ln native/program native/again && mkdir .bin && "+
		"ln -s ../runner/cli.js .bin/runner && chmod +x runner/cli.js")
	if f := e2e.Measured(t, 0, "footprint", "node_modules/.bin/runner src/index.ts").Targets[0].Footprint; f.Bytes != 1002 ||
		*f.Packages != 1 {
		t.Errorf("%+v", f)
	}
}

// withEveryText appends text to every string in a record, except for the ids and kinds that link its parts.
func withEveryText(value any, key, text string) any {
	switch value := value.(type) {
	case map[string]any:
		for key, member := range value {
			value[key] = withEveryText(member, key, text)
		}
	case []any:
		for i, member := range value {
			value[i] = withEveryText(member, key, text)
		}
	case string:
		if !regexp.MustCompile(`^(date|id|.*_id|kind|outcome|side|reference|target)$`).MatchString(key) {
			return value + text
		}
	}
	return value
}

func TestTextInAnEditedRecordIsEscaped(t *testing.T) {
	const hostile = " <script>alert(1)</script> \x1b[2J"
	for _, sample := range []string{"compare-2.json", "suite-run-2.json", "history-2.json", "suite-run-1.json", "registry-1.json"} {
		var run any
		testenv.Check(t, json.Unmarshal([]byte(testenv.Read(t, testenv.Root, e2e.Released, sample)), &run))
		edited, _ := json.Marshal(withEveryText(run, "", hostile))
		dir := t.TempDir()
		output := e2e.Run(t, 0, "report", "--detail", "--out", dir, testenv.Write(t, t.TempDir(), "run.json", string(edited)))
		files := e2e.FilesIn(t, dir)
		files["terminal.txt"] = output.Stdout + output.Stderr
		for name, text := range files {
			kind := filepath.Ext(name)
			isMarkup := slices.Contains([]string{".md", ".html", ".svg", ".xml"}, kind)
			text = regexp.MustCompile(`(?m)^    .*`).ReplaceAllString(text, "") // a code block
			if !slices.Contains([]string{".json", ".png", ".pdf", ".pprof"}, kind) && strings.Contains(files[name], "\x1b") ||
				isMarkup && strings.Contains(text, " <script>alert") {
				t.Errorf("%s: %s contains unescaped text", sample, name)
			}
		}
	}
}

func TestAProviderIsOnlyRetriedAfterATemporaryError(t *testing.T) {
	requests := e2e.MockProviders(t, func(w http.ResponseWriter, n int) bool {
		switch {
		case n == 1:
			w.WriteHeader(529)
		case n > 3:
			http.Error(w, `{"error": {"code": "insufficient_quota", "message": "Check your plan."}}`, http.StatusTooManyRequests)
		}
		return n == 1 || n > 3
	})
	tools := e2e.SavedTools(t, e2e.OneTool)
	e2e.Run(t, 0, "tokens", "--model", "anthropic:m", tools)
	e2e.Run(t, 3, "tokens", "--model", "openai:m", tools).Shows("Check your plan.")
	if len(*requests) != 4 {
		t.Errorf("%d requests", len(*requests))
	}
}

func TestAChartWarnsAboutACharacterThatNoFontHas(t *testing.T) {
	run := e2e.SavedRun(t, "tokens", e2e.Server(t))
	chart := []string{"report", run, "--chart", "tools", "--title", "Ours \U00013460", "--format"}
	for _, format := range []string{"png", "pdf"} {
		e2e.Run(t, 0, append(chart, format)...).Shows("no font on this machine contains U+13460")
	}
	if said := e2e.Run(t, 0, append(chart, "svg")...).Stderr; said != "" {
		t.Error(said)
	}
}
