package testenv

// NodeServer defines two functions: serve runs a one-tool server without dependencies, and spin keeps the CPU busy for ms.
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

// PythonServer defines the same serve function in Python.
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

// These snippets keep the CPU busy for 200 ms.
const (
	NodeSpin   = `for (const end = Date.now() + 200; Date.now() < end; );`
	PythonSpin = "import time\nend = time.time() + 0.2\nwhile time.time() < end: pass\n"
)

// These snippets sleep for 200 ms, which leaves the CPU to other tests.
const (
	NodeSleep   = `Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 200);`
	PythonSleep = "import time\ntime.sleep(0.2)\n"
)
