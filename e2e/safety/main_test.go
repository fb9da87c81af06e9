// Package safety checks that mcpfine never damages the user's files, reveals a secret, or offers a patch that changes behavior.
package safety

import (
	"slices"
	"testing"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/e2e"
	"github.com/mcpfine/mcpfine/internal/testenv"
	"github.com/mcpfine/mcpfine/launcher/sandbox"
)

func TestMain(m *testing.M) { testenv.Main(m) }

type files = map[string]string

// nodeServer is a module that exports a serve function. Its argument maps tool names to their handlers.
const nodeServer = `module.exports = (tools) => require("readline").createInterface({ input: process.stdin }).on("line", async (line) => {
  const { id, method, params } = JSON.parse(line);
  let result = { protocolVersion: "2025-06-18", capabilities: { tools: {} }, serverInfo: { name: "s", version: "1" } };
  if (method === "tools/list") result = { tools: Object.keys(tools).map((name) => ({ name, inputSchema: { type: "object" } })) };
  if (method === "tools/call") {
    try { result = { content: [{ type: "text", text: String(await tools[params.name]()) }] }; }
    catch (error) { result = { isError: true, content: [{ type: "text", text: error.message }] }; }
  }
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result }));
});`

// pythonServer is the Python equivalent of nodeServer.
const pythonServer = `import json, sys
def serve(**tools):
    for message in map(json.loads, sys.stdin):
        result = {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": {"name": "s", "version": "1"}}
        if message["method"] == "tools/list":
            result = {"tools": [{"name": name, "inputSchema": {"type": "object"}} for name in tools]}
        if message["method"] == "tools/call":
            try:
                result = {"content": [{"type": "text", "text": str(tools[message["params"]["name"]]())}]}
            except Exception as error:
                result = {"isError": True, "content": [{"type": "text", "text": repr(error)}]}
        if "id" in message:
            print(json.dumps({"jsonrpc": "2.0", "id": message["id"], "result": result}), flush=True)
`

func needSandbox(t *testing.T, programs ...string) {
	t.Helper()
	testenv.Slow(t)
	testenv.Need(t, programs...)
	if _, err := sandbox.New(t.Context()); err != nil {
		t.Skip(err)
	}
}

// tried runs why for one round and returns the optimization with that id. One round verifies every optimization and times those that pass.
func tried(t *testing.T, id string, args ...string) record.Remedy {
	t.Helper()
	remedies := e2e.Measured(t, 0, "why", append([]string{"--runs=1"}, args...)...).Targets[0].Why.Remedies
	i := slices.IndexFunc(remedies, func(r record.Remedy) bool { return r.ID == id })
	if i < 0 {
		t.Fatalf("no %s in %+v", id, remedies)
	}
	return remedies[i]
}
