// Package hosts tests mcpfine hosts on real hosts, and checks that the table of known hosts matches their behavior.
package hosts

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcpfine/mcpfine/internal/testenv"
	known "github.com/mcpfine/mcpfine/launcher/hosts"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// hostsToTest returns the hosts to run. An ordinary test run uses two that start quickly, and "make hosts" uses all five.
func hostsToTest(t *testing.T) []string {
	t.Helper()
	testenv.Installs(t)
	testenv.Need(t, "npm")
	if os.Getenv("MCPFINE_TEST_HOSTS") == "all" {
		return known.Runnable()
	}
	return []string{"claude-code", "codex"}
}

func hostFlag(t *testing.T) string { return "--host=" + strings.Join(hostsToTest(t), ",") }

// scripted returns a server with the given tools and instructions. A call returns the argument "text", repeated "times" times, with
// the argument "structured" as its structured content. The server logs each launch and each call.
func scripted(t *testing.T, tools, instructions string) (target, log string) {
	t.Helper()
	dir := t.TempDir()
	testenv.Write(t, dir, "tools.json", tools)
	testenv.Write(t, dir, "instructions", instructions)
	return "node " + testenv.Write(t, dir, "server.js", `const fs = require("fs");
const read = (name) => fs.readFileSync(__dirname + "/" + name, "utf8"), note = (line) => fs.appendFileSync(__dirname + "/log", line + " ");
note("start");
require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  let result = method == "tools/list" ? { tools: JSON.parse(read("tools.json")) } : undefined;
  if (method == "initialize") result = { protocolVersion: "2025-06-18", capabilities: { tools: {} },
    serverInfo: { name: "s", version: "1" }, instructions: read("instructions") };
  if (method == "tools/call") {
    const { text, times = 1, structured } = params.arguments;
    result = { content: [{ type: "text", text: text.repeat(times) }], structuredContent: structured };
    note("call");
  }
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result,
	error: result ? undefined : { code: -32601, message: "" } }));
});`), filepath.Join(dir, "log")
}

const oneTool = `[{"name": "say", "description": "Say something.", "inputSchema": {"type": "object"}}]`
