package servers_test

import (
	"encoding/json"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpfine/mcpfine/internal/testenv"
	"github.com/mcpfine/mcpfine/launcher"
	"github.com/mcpfine/mcpfine/launcher/install"
	"github.com/mcpfine/mcpfine/servers"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func installed(t *testing.T, server, launcherName string) *launcher.Target {
	t.Helper()
	testenv.Installs(t)
	installer := install.New()
	p, err := servers.Package(server)
	testenv.Check(t, err)
	target := installer.Target(t.Context(), p, launcherName)
	if target.Skipped != "" {
		t.Skip(target.Skipped)
	}
	if target.Err != nil {
		t.Fatalf("%#v", target.Err)
	}
	return target
}

func command(target *launcher.Target, before ...string) *exec.Cmd {
	argv := append(before, target.Argv...)
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Env = append(os.Environ(), target.Env...)
	return cmd
}

// canonical normalizes the differences that SDKs are allowed to have: whitespace, key order, and whether a
// one-element list is sent as just that element.
func canonical(text string) string {
	var value any
	if json.Unmarshal([]byte(text), &value) != nil {
		return text
	}
	if list, ok := value.([]any); ok && len(list) == 1 {
		value = list[0]
	}
	data, _ := json.Marshal(value)
	return string(data)
}

// scenario drives a server with the go-sdk's client, and returns its answers by step.
func scenario(t *testing.T, transport mcp.Transport) map[string]string {
	t.Helper()
	ctx := t.Context()
	session, err := mcp.NewClient(&mcp.Implementation{Name: "parity", Version: "1"}, nil).Connect(ctx, transport, nil)
	testenv.Check(t, err)
	defer session.Close()
	answers := map[string]string{}
	list, err := session.ListTools(ctx, nil)
	testenv.Check(t, err)
	for _, tool := range list.Tools {
		answers["tool "+tool.Name] = tool.Description
		if tool.Annotations.ReadOnlyHint {
			answers["read-only"] += tool.Name
		}
	}
	call := func(step, tool, arguments string) {
		result, err := session.CallTool(ctx, &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)})
		testenv.Check(t, err)
		answers[step] = canonical(result.Content[0].(*mcp.TextContent).Text)
		if result.IsError {
			answers[step] = "error: " + strings.TrimPrefix(answers[step], "Error executing tool resolve_incident: ")
		}
	}
	call("open", "open_incident", `{"title":"Disk full","severity":"sev2"}`)
	call("search", "search_incidents", `{"query":"Disk"}`)
	call("resolve", "resolve_incident", `{"id":"INC-1","cause":"Bad deploy"}`)
	call("unknown id", "resolve_incident", `{"id":"INC-9","cause":"None"}`)
	resource, err := session.ReadResource(ctx, &mcp.ReadResourceParams{URI: "incidents://open"})
	testenv.Check(t, err)
	answers["resource"] = canonical(resource.Contents[0].Text)
	prompt, err := session.GetPrompt(ctx, &mcp.GetPromptParams{Name: "postmortem", Arguments: map[string]string{"id": "INC-1"}})
	testenv.Check(t, err)
	answers["prompt"] = prompt.Messages[0].Content.(*mcp.TextContent).Text
	return answers
}

var wantAnswers = map[string]string{
	"tool search_incidents": "Search open incidents by title.",
	"tool open_incident":    "Open a new incident and return its id.",
	"tool resolve_incident": "Close an incident and record its cause.",
	"read-only":             "search_incidents",
	"open":                  `{"id":"INC-3"}`,
	"search":                `{"id":"INC-3","severity":"sev2","title":"Disk full"}`,
	"resolve":               `{"cause":"Bad deploy","id":"INC-1","severity":"sev1","title":"Checkout requests failing"}`,
	"unknown id":            "error: No incident INC-9. Call search_incidents first to find its id.",
	"resource": `[{"id":"INC-2","severity":"sev3","title":"Email delivery delayed"},` +
		`{"id":"INC-3","severity":"sev2","title":"Disk full"}]`,
	"prompt": "Write a postmortem for incident INC-1.",
}

func TestEveryServerAndLauncherGivesTheSameAnswersOffline(t *testing.T) {
	for _, row := range []string{
		"go/binary", "go/go-run", "ts-v1/node", "ts-v1/npx", "ts-v1/bun", "ts-v1/deno", "ts-v2/node", "ts-v2/npx",
		"python/python", "python/uvx", "python/uv-run", "python-bare/python", "rust/binary", "fastmcp/python", "java/java",
	} {
		t.Run(row, func(t *testing.T) {
			if row == "rust/binary" && os.Getenv("MCPFINE_TEST_RUST") == "" {
				t.Skip("it compiles for minutes; set MCPFINE_TEST_RUST")
			}
			server, launcherName, _ := strings.Cut(row, "/")
			transport := &mcp.CommandTransport{Command: command(installed(t, server, launcherName), testenv.Offline()...)}
			if diff := cmp.Diff(wantAnswers, scenario(t, transport)); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestNpmInstallFollowsTheLockFileAndOmitsDevDependencies(t *testing.T) {
	dir := installed(t, "ts-v1", "node").Install.Dir
	var lock struct {
		Packages map[string]struct {
			Version string
			Dev     bool
		}
	}
	testenv.Check(t, json.Unmarshal([]byte(testenv.Read(t, "ts-v1", "package-lock.json")), &lock))
	for path, locked := range lock.Packages {
		var manifest struct{ Version string }
		data, err := os.ReadFile(filepath.Join(dir, path, "package.json"))
		_ = json.Unmarshal(data, &manifest)
		if path != "" && (locked.Dev && err == nil || !locked.Dev && manifest.Version != locked.Version) {
			t.Errorf("%s: installed %q, locked %+v", path, manifest.Version, locked)
		}
	}
}

func TestGoServerUsesTheModulesSDK(t *testing.T) {
	p, _ := servers.Package("go")
	module, err := fs.ReadFile(p.Source, "go.mod.txt")
	testenv.Check(t, err)
	sdk := regexp.MustCompile(`go-sdk v\S+`)
	got := sdk.FindString(string(module))
	want := sdk.FindString(testenv.Read(t, testenv.Root, "go.mod"))
	if got != want || got == "" {
		t.Errorf("go/go.mod.txt has %q and go.mod %q; run update-go-module.sh", got, want)
	}
}

func TestBothSDKClientsCompleteTheScenarioThroughTap(t *testing.T) {
	log := filepath.Join(t.TempDir(), "log")
	tapped := func() *exec.Cmd {
		return command(installed(t, "go", "binary"), testenv.Binary(t, "cmd/mcpfine"), "tap", "--log", log, "--")
	}
	if diff := cmp.Diff(wantAnswers, scenario(t, &mcp.CommandTransport{Command: tapped()})); diff != "" {
		t.Error(diff)
	}
	nodeArgs := []string{"--input-type=module", "-e", testenv.Read(t, "testdata", "client.mjs"), "--"}
	client := exec.Command("node", append(nodeArgs, tapped().Args...)...)
	client.Dir = installed(t, "ts-v1", "node").Install.Dir
	output, err := client.Output()
	testenv.Check(t, err)
	var answers map[string]string
	testenv.Check(t, json.Unmarshal(output, &answers))
	for step, answer := range answers {
		answers[step] = canonical(answer)
	}
	if diff := cmp.Diff(wantAnswers, answers); diff != "" || strings.Count(testenv.Read(t, log), `"method":"tools/call"`) != 8 {
		t.Error(diff, testenv.Read(t, log))
	}
}
