// Package figures tests cases in which a figure or a verdict could be wrong without anyone noticing.
package figures

import (
	"path/filepath"
	"testing"

	"github.com/mcpfine/mcpfine/e2e"
	"github.com/mcpfine/mcpfine/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

type files = map[string]string

// serve is a Node server. call returns the result of a tools/call, and on sees every message first.
const serve = `module.exports = ({ tools = ["work"], call = () => ({ content: [] }), on = () => {} } = {}) =>
require("readline").createInterface({ input: process.stdin }).on("close", () => process.exit()).on("line", async (line) => {
  const send = (reply) => console.log(JSON.stringify({ jsonrpc: "2.0", ...reply }));
  let message;
  try { message = JSON.parse(line); } catch { return send({ id: null, error: { code: -32700, message: "not JSON" } }); }
  on(message);
  const { id, method, params } = message;
  const results = {
    initialize: () => ({ protocolVersion: "2025-06-18", capabilities: { tools: {} }, serverInfo: { name: "s", version: "1" } }),
    ping: () => ({}),
    "tools/list": () => ({ tools: tools.map((name) => ({ name, description: "Works.", inputSchema: { type: "object" } })) }),
    "tools/call": tools.includes(params?.name) && (() => call(params.arguments)),
  };
  if (id === undefined) return;
  send(results[method] ? { id, result: await results[method]() } : { id, error: { code: -32601, message: "unknown" } });
});`

// server creates a project whose s.cjs starts serve with the given options, which are written in JavaScript.
func server(t *testing.T, options string, more files) {
	t.Helper()
	testenv.Need(t, "node")
	dir := e2e.Project(t, files{"serve.cjs": serve, "s.cjs": `require("./serve.cjs")(` + options + `)`})
	for name, text := range more {
		testenv.Write(t, dir, name, text)
	}
	t.Setenv("MCPFINE_CACHE", t.TempDir())
}

// shapesData has a small server for each runtime. The path is absolute, because the tests change the working directory.
var shapesData, _ = filepath.Abs("../shapes/testdata")
