package testenv

// NodeServer defines serve, a server of one tool that needs no package, and spin, which works for some milliseconds.
const NodeServer = `
const spin = (ms) => { for (const end = Date.now() + ms; Date.now() < end; ); };
const serve = (answer = () => "") => process.stdin.on("data", (text) => {
  for (const { id, method } of String(text).trim().split("\n").map((line) => JSON.parse(line))) {
    const result = method === "tools/list" ? { tools: [{ name: "ask", inputSchema: { type: "object" } }] }
      : method === "tools/call" ? { content: [{ type: "text", text: answer() }] }
      : { protocolVersion: "2025-06-18", capabilities: { tools: {} }, serverInfo: { name: "s", version: "1" } };
    if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result }));
  }
});
`

// PythonServer defines the same serve in Python.
const PythonServer = `
def serve():
    import json, sys
    for message in map(json.loads, sys.stdin):
        result = {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": {"name": "s", "version": "1"}}
        if message["method"] == "tools/list":
            result = {"tools": [{"name": "ask", "inputSchema": {"type": "object"}}]}
        if message["method"] == "tools/call":
            result = {"content": []}
        if "id" in message:
            print(json.dumps({"jsonrpc": "2.0", "id": message["id"], "result": result}), flush=True)
`

// Each of these works for 200 ms.
const (
	NodeSpin   = `for (const end = Date.now() + 200; Date.now() < end; );`
	PythonSpin = "import time\nend = time.time() + 0.2\nwhile time.time() < end: pass\n"
)

// Each of these takes as long, and leaves the processor to other tests.
const (
	NodeSleep   = `Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 200);`
	PythonSleep = "import time\ntime.sleep(0.2)\n"
)
