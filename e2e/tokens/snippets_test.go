package tokens

import (
	"cmp"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/e2e"
	"github.com/mcpfine/mcpfine/internal/testenv"
	"github.com/mcpfine/mcpfine/launcher"
	"github.com/mcpfine/mcpfine/tokens/advice"
)

// wastefulTools has every kind of waste that an incident server may lack. The tests add these tools to the list before the snippet
// processes it, as if the SDK had listed them.
var wastefulTools = `[{"name": "old", "description": "DEPRECATED: use another.", "inputSchema": {"type": "object"}},
	{"name": "waste_some", "title": "Waste Some", "description": "` + repeatedText + `", "annotations": {"openWorldHint": true},
	"outputSchema": {"type": "object"}, "inputSchema": {"type": "object", "required": [], "additionalProperties": true,
	"$schema": "https://json-schema.org/draft/2020-12/schema", "properties": {
		"page_size": {"title": "Page Size", "$ref": "#/$defs/used"}, "title": {"title": "A heading", "description": "` + repeatedText + `"},
		"maybe": {"anyOf": [{"type": "string"}, {"type": "null"}], "default": null},
		"code": {"type": "integer", "enum": [0` + strings.Repeat(", 1", 30) + `]}},
	"$defs": {"used": {"$ref": "#/$defs/inner"}, "unused": {"$ref": "#/$defs/unused2"}, "unused2": {"type": "null"}, "inner": {}}}}]`

const repeatedText = "A sentence that is long enough to be worth saying only once."

// verifySnippets applies the snippet for the safe savings, and then each optional saving on top of it. It checks that each one saves as
// many tokens as mcpfine predicted.
func verifySnippets(t *testing.T, sdk string, causes int, start func(snippet string) string) {
	t.Helper()
	count := func(savings ...record.Saving) *record.Tools {
		return e2e.Measured(t, 0, "tokens", "--settle", "0", start(advice.Snippet(sdk, "", savings...))).Targets[0].Tools
	}
	before := count()
	safe := slices.DeleteFunc(slices.Clone(before.Savings), func(s record.Saving) bool { return !s.Safe })
	verified, left := 0, before.Tokens
	if advice.Snippet(sdk, "", safe...) != "" {
		verified, left = len(safe), before.Tokens-before.RemovableTokens
		if after := count(safe...); after.Tokens != left || after.ModelTokens != before.ModelTokens-*before.RemovableModelTokens {
			t.Errorf("%d tokens after the safe changes, want %d: %s", after.Tokens, left, singleLine(after))
		}
	}
	for _, choice := range before.Savings {
		if choice.Safe || advice.Snippet(sdk, "", choice) == "" {
			continue
		}
		verified++
		// An edit may reorder keys, which can change the count by a token or two.
		if after := count(append(slices.Clone(safe), choice)...); math.Abs(float64(left-after.Tokens-choice.Tokens)) > 2 {
			t.Errorf("%s saves %d, want %d: %s", choice.Cause, left-after.Tokens, choice.Tokens, singleLine(after))
		}
	}
	if verified != causes {
		t.Errorf("%d causes were verified, want %d", verified, causes)
	}
}

func TestTypeScriptSnippetsSaveWhatTheyPromise(t *testing.T) {
	t.Parallel()
	testenv.Need(t, "node", "npm")
	for name, stdio := range map[string]string{"ts-v1": "sdk/server/stdio.js", "ts-v2": "server/stdio"} {
		installed, dir := e2e.InstalledIncident(t, name), t.TempDir()
		testenv.Check(t, os.Symlink(filepath.Join(installed, "node_modules"), filepath.Join(dir, "node_modules")))
		verifySnippets(t, advice.TypeScriptSDK, 10, func(snippet string) string {
			return "node " + testenv.Write(t, dir, "main.mjs", fmt.Sprintf(`
				import { StdioServerTransport } from "@modelcontextprotocol/%s";
				import { createServer } from "./node_modules/incident-%s/dist/server.js";
				const transport = new StdioServerTransport();
				%s
				await new (slimTools(createServer))().connect(transport);
				const slim = transport.send.bind(transport);
				transport.send = (message) => (message.result?.tools?.push(...%s), slim(message));`,
				stdio, name, cmp.Or(advice.InJavaScript(snippet), "const slimTools = (made) => made;"), wastefulTools))
		})
	}
}

// pythonIncident returns a command that runs the Python incident server with the given replacements in its source.
func pythonIncident(t *testing.T, installed string, replacements ...string) string {
	t.Helper()
	source := strings.NewReplacer(replacements...).Replace(testenv.Read(t, testenv.Root, "servers/python/incident_server/server.py"))
	return filepath.Join(installed, "venv/bin/python") + " " + testenv.Write(t, t.TempDir(), "slim.py", "import json\n"+source+"\nmain()\n")
}

func TestPythonSnippetsSaveWhatTheyPromise(t *testing.T) {
	t.Parallel()
	testenv.Need(t, "python3")
	installed := e2e.InstalledIncident(t, "python")
	verifySnippets(t, advice.PythonSDK, 10, func(snippet string) string {
		classes := fmt.Sprintf("from mcp.types import Tool\nclass MCPServer(MCPServer):\n    async def list_tools(self):\n"+
			"        return await super().list_tools() + [Tool.model_validate(t) for t in json.loads(%q)]\n"+
			"SlimServer = MCPServer\n%s\n", wastefulTools, snippet)
		return pythonIncident(t, installed, "def create_server", classes+"def create_server", "server = MCPServer(", "server = SlimServer(")
	})

	replies := func(replacements ...string) []record.Payload {
		call := `resolve_incident={"id": "INC-1", "cause": "café"}`
		return e2e.Measured(t, 0, "tokens", "--call", call, pythonIncident(t, installed, replacements...)).Targets[0].Payloads[:2]
	}
	before := replies()
	indented, twice := before[0].Savings[0], before[1].Savings[len(before[1].Savings)-1]
	const decorator = "@server.tool(annotations=ToolAnnotations(destructive_hint=True, idempotent_hint=True))"
	after := replies(`return matching("")`, `value = matching(""); `+indented.Snippet, decorator, twice.Snippet)
	if after[0].Body.Tokens != before[0].Body.Tokens-indented.Tokens || twice.Cause != record.Duplicate ||
		after[1].ByKey["structuredContent"] != 0 {
		t.Errorf("%+v\n%+v", before, after)
	}
}

func TestGoSnippetsSaveWhatTheyPromise(t *testing.T) {
	t.Parallel()
	testenv.Slow(t)
	testenv.Need(t, "go")
	dir, main := t.TempDir(), filepath.Join(testenv.Root, "servers/go/cmd/incident/main.go")
	start := func(code string) string {
		source := testenv.Write(t, dir, "main.go", `package main
			import ("context"; "encoding/json"; "slices"; "strings"; "github.com/modelcontextprotocol/go-sdk/mcp"
				"github.com/mcpfine/mcpfine/servers/go/internal/incident")
			var _, _, _ = json.Valid, slices.Max[[]int], strings.Cut
			func main() {
				server := incident.NewServer()
				server.AddTool(&mcp.Tool{Name: "old", Description: "Deprecated.", InputSchema: map[string]any{"type": "object"}}, nil)
				`+code+`
				_ = server.Run(context.Background(), &mcp.StdioTransport{})
			}`)
		overlay := testenv.Write(t, dir, "overlay.json", fmt.Sprintf(`{"Replace": {%q: %q}}`, main, source))
		e2e.Shell(t, launcher.Join([]string{"go", "build", "-overlay", overlay, "-o", filepath.Join(dir, "slim"), filepath.Dir(main)}))
		return filepath.Join(dir, "slim")
	}
	verifySnippets(t, advice.GoSDK, 1, start)

	reply := func(body string) record.Payload {
		tool := `mcp.AddTool(server, &mcp.Tool{Name: "get"},
			func(context.Context, *mcp.CallToolRequest, any) (*mcp.CallToolResult, any, error) {
			value := map[string]string{"html": "<a> & <b>"}
			` + body + "})"
		return e2e.Measured(t, 0, "tokens", "--call", "get", start(tool)).Targets[0].Payloads[1]
	}
	before := reply("return nil, value, nil")
	if after := reply(before.Savings[0].Snippet); len(before.Savings) != 2 || len(after.Savings) != 0 ||
		after.Body.Tokens != before.Body.Tokens-before.Savings[0].Tokens {
		t.Errorf("%+v\n%+v", before, after)
	}
}

func singleLine(tools *record.Tools) string {
	return strings.Join(strings.Fields(fmt.Sprintf("%s", tools.Definitions())), " ")
}

func TestTypeScriptSnippetsForAResult(t *testing.T) {
	testenv.Need(t, "node", "npm")
	dir := t.TempDir()
	testenv.Check(t, os.Symlink(filepath.Join(e2e.InstalledIncident(t, "ts-v1"), "node_modules"), filepath.Join(dir, "node_modules")))
	reply := func(body string) record.Payload {
		script := testenv.Write(t, dir, "main.mjs", `
			import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
			import { createServer } from "./node_modules/incident-ts-v1/dist/server.js";
			const server = createServer(), value = { a: [1, 2] }, content = [{ type: "text", text: JSON.stringify(value, null, 2) }];
			server.registerTool("get", {}, () => { `+body+`
			});
			await server.connect(new StdioServerTransport());`)
		return e2e.Measured(t, 0, "tokens", "--settle", "0", "--call", "get", "node "+script).Targets[0].Payloads[1]
	}
	before := reply("return { content, structuredContent: value };")
	if after := reply(before.Savings[0].Snippet); after.Body.Tokens != before.Body.Tokens-before.Savings[0].Tokens {
		t.Errorf("%+v", after)
	}
	if after := reply(before.Savings[1].Snippet); after.ByKey["structuredContent"] != 0 || len(after.Savings) != 1 {
		t.Errorf("%+v", after)
	}
}
