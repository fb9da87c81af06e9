package tokens

import (
	"fmt"
	"strings"
	"testing"

	"github.com/mcpfine/mcpfine/e2e"
	"github.com/mcpfine/mcpfine/internal/testenv"
)

// lister is a server with the tools in tools.json, and one skill.
const lister = `const results = {
  initialize: { protocolVersion: "2025-11-25", serverInfo: { name: "s", version: "1" },
    capabilities: { tools: {}, extensions: { "io.modelcontextprotocol/skills": {} } } },
  "tools/list": { tools: require("./tools.json") },
  "skills/list": { skills: [{ uri: "skill://a/SKILL.md", frontmatter: { name: "triage", description: "Sorts bugs." }, resources: [] }] },
};
require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method } = JSON.parse(line), result = results[method];
  const error = result ? undefined : { code: -32601, message: "" };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result, error }));
});`

func listerProject(t *testing.T) string {
	t.Helper()
	testenv.Need(t, "node")
	var tools []string
	for _, name := range []string{"get_issue", "add_issue", "get_label", "add_label", "get_team", "add_team"} {
		tools = append(tools, fmt.Sprintf(`{"name": %q, "description": "%s", "icons": [{"src": "%s"}], "inputSchema": {"type": "object"}}`,
			name, strings.Repeat("About "+name+" and more of the same words ", 12), strings.Repeat("a1/", 500)))
	}
	return e2e.Project(t, map[string]string{"server.cjs": lister, "package.json": "{}",
		"tools.json": "[\n" + strings.Join(tools, ",\n") + "]"})
}

func TestAGoalGetsAPlanWithSourceLines(t *testing.T) {
	listerProject(t)
	e2e.Run(t, 0, "tokens", "--goal=60%", "node server.cjs").Shows("which meets the goal", "(6 descriptions)", "tools.json:")
	for i := range 8 { // A description is shortened in the middle of this secret.
		e2e.Run(t, 0, "tokens", fmt.Sprintf("--goal=%d%%", 55+3*i), "--secret=more of the same words", "--format=json", "node server.cjs").
			Lacks("more of")
	}
	e2e.Run(t, 0, "tokens", "--goal=100000", "node server.cjs").Shows("already meets the goal")
	e2e.Run(t, 0, "tokens", "--goal=1", "node server.cjs").Shows("cannot reach the goal")
	for _, goal := range []string{"half", "0", "150%", "-5"} {
		e2e.Run(t, 2, "tokens", "--goal="+goal, "node server.cjs").Shows("such as 50%")
	}
	e2e.Run(t, 0, "report", "--goal=20%", e2e.SavedRun(t, "tokens", "node server.cjs")).Shows("Turn off by default")
}

func TestThePrintedConfigLinesTurnTheToolsOff(t *testing.T) {
	dir := listerProject(t)
	for file, config := range map[string]string{
		".codex/config.toml":       "[mcp_servers.mine]\ncommand = 'node'\nargs = ['server.cjs']\n%s",
		".gemini/settings.json":    `{"mcpServers": {"mine": {"command": "node", "args": ["server.cjs"], %s}}}`,
		"opencode.json":            `{"mcp": {"mine": {"type": "local", "command": ["node", "server.cjs"]}}, %s}`,
		".copilot/mcp-config.json": `{"mcpServers": {"mine": {"type": "local", "command": "node", "args": ["server.cjs"], %s}}}`,
	} {
		testenv.Write(t, dir, file, fmt.Sprintf(config, ""))
		_, printed, _ := strings.Cut(e2e.Run(t, 0, "tokens", "--goal=50%", "--config", file).Stdout, ":\n    ")
		lines, _, _ := strings.Cut(printed, "\n\n")
		goal := e2e.Measured(t, 0, "tokens", "--goal=50%", "--config", file).Targets[0].Tools.Goal
		testenv.Write(t, dir, file, fmt.Sprintf(config, lines))
		testenv.Equal(t, e2e.Measured(t, 0, "tokens", "--config", file).Targets[0].Tools.ModelTokens, goal.RemainingTokens)
	}
}

func TestTheBudgetForSentTokensIgnoresIcons(t *testing.T) {
	listerProject(t)
	target := e2e.Measured(t, 0, "tokens", "--max-sent-tokens=1000", "node server.cjs").Targets[0]
	testenv.Equal(t, strings.Join(strings.Fields(string(target.Skills.Items[0].Definition)), ""),
		`{"name":"triage","description":"Sortsbugs."}`)
	e2e.Run(t, 1, "tokens", "--max-tokens=1000", "node server.cjs").Shows("kB of icons")
	e2e.Run(t, 1, "tokens", "--max-sent-tokens=100", "node server.cjs")
}
