package tokens

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mcpfine/mcpfine/e2e"
	"github.com/mcpfine/mcpfine/internal/testenv"
)

func TestTokensCountsEverythingAServerSends(t *testing.T) {
	target := e2e.Measured(t, 0, "tokens", "--call", `echo={"text":"hello world"}`, "--call", `echo={"text":"no","fail":1}`,
		e2e.Server(t)).Targets[0]
	var got []string
	for _, p := range target.Payloads {
		got = append(got, fmt.Sprintf("%s %s: %s, %d tokens, %d bytes", p.Kind, p.Name, p.Outcome, p.Body.Tokens, p.BinaryBytes))
	}
	want := []string{
		"resource test://text: result, 11 tokens, 0 bytes",
		"resource test://blob: result, 0 tokens, 5 bytes",
		"call echo: result, 2 tokens, 0 bytes",
		"call echo: tool error, 1 tokens, 0 bytes",
		"probe unknown tool: protocol error, 10 tokens, 0 bytes",
		"probe unknown resource: protocol error, 3 tokens, 0 bytes",
		"probe unknown method: protocol error, 3 tokens, 0 bytes",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	if target.Instructions.Tokens != 5 || target.Resources.Count != 2 || target.Prompts.Count != 1 || target.Startup != nil {
		t.Errorf("%+v", target)
	}
}

func TestSavedRepliesInEveryShape(t *testing.T) {
	const a, b = `{"name":"add","title":"Add"}`, `{"name": "add", "title": "\u0041dd"}`
	for _, content := range []string{
		`{"jsonrpc":"2.0","id":1,"result":{"tools":[` + a + `,` + b + `]}}`,
		"\ufeff" + `{"tools":[` + a + ",\r\n" + b + `]}`,
		`[` + a + `,` + b + `]`,
		`{"result":{"capabilities":{"tools":{}}}}` + "\n" + `{"result":{"tools":[` + a + `]}}` + "\n" + `{"result":{"tools":[` + b + `]}}`,
	} {
		if tools := e2e.Measured(t, 0, "tokens",
			testenv.Write(t, t.TempDir(), "my tools.json", content)).Targets[0].Tools; tools.Count != 2 ||
			tools.Tokens != 18 {
			t.Errorf("%s: %+v", content, tools)
		}
	}
}

func TestResourceBodyOfTheIncidentServers(t *testing.T) {
	testenv.Installs(t)
	testenv.Need(t, "npm", "python3")
	file := testenv.Write(t, t.TempDir(), "suite.yaml", `
measure: [tokens]
targets:
  - {server: ts-v1, variants: [boom, dirty], calls: [{tool: boom}]}
  - {server: python, variants: [boom, dirty], calls: [{tool: boom}]}`)
	output := e2e.Run(t, 0, "suite", file).Shows("ts-v1+boom+dirty 136 37", "python+boom+dirty 185 62", "10.0.3.7:5432",
		"Error executing tool boom")
	if !strings.Contains(output.Stderr,
		"ts-v1+boom+dirty/node: the server wrote text that is not an MCP message to stdout, starting before the first reply") {
		t.Error(output.Stderr)
	}
}

func TestSlimWritesAToolListThatIsSmallerByTheRemovableTokens(t *testing.T) {
	dir := t.TempDir()
	saved := testenv.Write(t, dir, "tools.json", `[{"name":"add","title":"Add","inputSchema":{"type":"object","$defs":{"x":{}}}}]`)
	before := e2e.Measured(t, 0, "tokens", saved, "--slim", dir+"/slim.json").Targets[0].Tools
	if after := e2e.Measured(t, 0, "tokens", dir+"/slim.json").Targets[0].Tools; before.RemovableTokens == 0 ||
		after.Tokens != before.Tokens-before.RemovableTokens || after.RemovableTokens != 0 {
		t.Errorf("%+v\n%+v", before, after)
	}
	e2e.Run(t, 0, "tokens", saved, "--tool", "add", "--context", "1000", "--price", "2").
		Shows("· · $defs", "inputSchema.$defs in add", "sent up front 1 0.1% $0.00200")
	e2e.Run(t, 2, "tokens", saved, "--tool", "absent").Shows("no tool is named")
}

func TestSubsetsAndEncodings(t *testing.T) {
	config := testenv.Write(t, t.TempDir(), "c.toml",
		fmt.Sprintf("[mcp_servers.s]\ncommand = %q\ndisabled_tools = ['tool_00001']", e2e.Server(t, "many=3")))
	target := e2e.Measured(t, 0, "tokens", "--config", config, "--only", "tool_*,ad").Targets[0]
	if target.Tools.Count != 2 || target.Tools.LeftOut != 4 || e2e.Warned(target) != "filter-unmatched" {
		t.Errorf("%+v", target)
	}
	count := func(flags ...string) int {
		return e2e.Measured(t, 0, "tokens", append(flags,
			e2e.Server(t, "describe=खुली घटनाओं की सूची, खुली घटनाओं की सूची"))...).Targets[0].Tools.Tokens
	}
	if count("--encoding", "cl100k_base") <= count() || count("--plain-tokenizer") != count() {
		t.Error("the encodings do not differ, or the tokenizers do")
	}
}

func TestExceededHostLimitsProduceWarnings(t *testing.T) {
	long := e2e.Server(t, "many=130", "name="+strings.Repeat("n", 50), "describe="+strings.Repeat("word ", 500))
	target := e2e.Measured(t, 0, "tokens", long, "--call", fmt.Sprintf(`echo={"text":%q}`, strings.Repeat("word ", 11000))).Targets[0]
	if got := e2e.Warned(target); got != "host-tool-count host-name-length host-description-length host-result-size refused-tool-count" {
		t.Error(got)
	}
}
