package release

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/mcpfine/mcpfine/e2e"
	"github.com/mcpfine/mcpfine/internal/testenv"
)

// adjustable is a server for both the legacy and the modern protocol. Its placeholder takes JavaScript that may change the reply,
// depending on the method and the client.
const adjustable = `let client;
require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params } = JSON.parse(line), tool = (name, more) => ({ name, inputSchema: { type: "object" }, ...more });
  const modern = params?._meta?.["io.modelcontextprotocol/clientCapabilities"];
  client = modern ?? params?.capabilities ?? client;
  let result = { protocolVersion: params?.protocolVersion, supportedVersions: ["2026-07-28"], serverInfo: { name: "s", version: "1" },
    capabilities: { tools: {}, prompts: {}, logging: {} }, prompts: [{ name: "greet" }], tools: [tool("search")],
    content: [{ type: "text", text: "Found 1" }, { type: "text", text: "[]" }] };
  %s;
  const reply = result ? { result } : { error: { code: -32601, message: "no" } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...reply }));
});`

func adjusted(t *testing.T, script string) string {
	testenv.Need(t, "node")
	return "node " + testenv.Write(t, t.TempDir(), "s.cjs", fmt.Sprintf(adjustable, script))
}

func TestEverythingThatAClientDependsOnIsCompared(t *testing.T) {
	const forCapable = `if (client.elicitation) result.tools.push(tool("confirm"))`
	for want, scripts := range map[string][2]string{
		"method prompts/list now fails":    {"", `if (method == "prompts/list") result = null`},
		"method initialize now fails":      {"", `if (method == "initialize") result = null`},
		"method server/discover now fails": {"", `if (modern) result = null`},
		"protocol 2024-11-05 is no longer supported": {"",
			`if (result.protocolVersion < "2025") result.protocolVersion = "2025-11-25"`},
		"capability logging was removed":                                      {"", `delete result.capabilities.logging`},
		"changed from text to JSON text":                                      {"", `result.content.reverse()`},
		"confirm was removed in the legacy protocol with client capabilities": {forCapable, ""},
	} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			e2e.Run(t, 1, "compare", "--measure=tools,calls", "--call=search", "--settle=0", "--fail-on-breaking", "--format=markdown",
				adjusted(t, scripts[0]), adjusted(t, scripts[1])).Shows(want)
		})
	}
}

func TestADestructiveToolThatOnlySomeClientsSeeIsInTheComment(t *testing.T) {
	head := adjusted(t, `if (modern?.elicitation) result.tools.push(tool("purge", { annotations: { destructiveHint: true } }))`)
	e2e.Run(t, 0, "compare", "--measure=tools", "--format=markdown", adjusted(t, ""), head).
		Shows("**Added 1 tool:** purge (destructive; only in the modern protocol with client capabilities)")
}

func TestAServerThatCannotRunTwiceAtOnceHasNoFalseBreakingChanges(t *testing.T) {
	lock := strings.ReplaceAll(testenv.Write(t, t.TempDir(), "lock", ""), `\`, "/")
	testenv.Need(t, "flock")
	head := "flock --nonblock " + lock + " " + adjusted(t, "")
	run := e2e.Measured(t, 0, "compare", "--measure=tools", "--fail-on-breaking", "--strict", adjusted(t, ""), head)
	testenv.Equal(t, len(run.Targets[1].Offers), 4)
}

// toolList saves a tool list and returns its path. Each tool is given as the JSON members of its definition.
func toolList(t *testing.T, tools ...string) string {
	return e2e.SavedTools(t, `{"tools": [{`+strings.Join(tools, "}, {")+`}]}`)
}

func TestTheCommentShowsHintsDefaultsAndChangedWords(t *testing.T) {
	const tool = `"name": "clean", "description": %q, "annotations": {%s"destructiveHint": false},
		"inputSchema": {"type": "object", "properties": {"dry_run": {"type": "boolean", "default": %v}}}`
	base := toolList(t, fmt.Sprintf(tool, "Deletes old files. Ask the user first, since this cannot be undone.", `"readOnlyHint": true, `,
		true))
	head := toolList(t, fmt.Sprintf(tool, "Deletes old files.", "", false))
	comment := e2e.Run(t, 0, "compare", "--format=markdown", base, head).Shows("readOnlyHint went from true to unset",
		"went from true to false", "no longer says “Ask the user first, since this cannot be undone.”", "text was removed").Stdout
	if strings.Contains(comment, "improvement") {
		t.Error(comment)
	}
}

func TestTheCommentFitsHoweverMuchHasChanged(t *testing.T) {
	var base, head []string
	for i := range 60 {
		const tool = `"name": "%s%d", "description": "Version %d.",
			"inputSchema": {"type": "object", "properties": {"a%[2]d": {"type": %[4]q}}}`
		base = append(base, fmt.Sprintf(tool, "old", i, 1, "number"))
		head = append(head, fmt.Sprintf(tool, "old", i, i, "integer"), fmt.Sprintf(tool, "new", i, i+100, "string"))
	}
	comment := e2e.Run(t, 1, "compare", "--format=markdown", toolList(t, base...), toolList(t, head...)).
		Shows("Added 60 tools", "new59", "Not shown").Stdout
	if lines := strings.Count(comment, "\n"); lines > 38 {
		t.Errorf("it has %d lines, and the Action adds two:\n%s", lines, comment)
	}
}

func TestAHeadThatWouldNewlyBeRejectedFailsByDefault(t *testing.T) {
	base, head := toolList(t, `"name": "a", "inputSchema": {"type": "object"}`), toolList(t, `"name": "a", "inputSchema": {}`)
	e2e.Run(t, 1, "compare", base, head).
		Shows("Failed: a provider or client would reject head's tools", "newly rejected", "--allow-breaking a:refused-root-type")
	e2e.Run(t, 0, "compare", "--allow-breaking=a:refused-root-type", base, head)
	e2e.Run(t, 0, "compare", head, head)
}

func TestBreakingChangesDecideTheHeadlineAndCanBeAcceptedByName(t *testing.T) {
	const tool = `"name": "find", "inputSchema": {"type": "object", "properties": {
		"limit": {"type": "integer", "maximum": %d}, "page": {"type": "integer", "maximum": %[1]d},
		"id": {"type": "string", "pattern": %q}}}`
	sides := []string{toolList(t, fmt.Sprintf(tool, 90, "^[a-f]+$")), toolList(t, fmt.Sprintf(tool, 50, "^[a-z]+$"))}
	compare := func(status int, flags string) string {
		return e2e.Measured(t, status, "compare", append(strings.Fields(flags), sides...)...).Verdict.Headline
	}
	const gate = "--fail-on-breaking --allow-breaking=find:limit "
	testenv.Equal(t, compare(0, ""), "Needs review: 2 breaking changes (no threshold exceeded)")
	compare(1, gate)
	testenv.Equal(t, compare(0, gate+"--allow-breaking=find:page"),
		"Needs review: 1 possibly breaking change (no threshold exceeded)")
	compare(1, gate+"--allow-breaking=find:page --strict")
	testenv.Equal(t, compare(0, "--fail-on-breaking --strict --allow-breaking=find"), "Passed: no regressions found")
	example := e2e.Measured(t, 0, "compare", sides...).Gate.Comparisons[0].Breaking[0].Example
	var arguments map[string]int
	testenv.Check(t, json.Unmarshal(example, &arguments))
	testenv.Equal(t, arguments, map[string]int{"limit": 51})
}
