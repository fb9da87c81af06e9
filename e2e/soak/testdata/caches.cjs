// A server whose call takes 2 ms. Its first argument selects how it retains memory.
const { fork } = require("node:child_process");
const { randomBytes } = require("node:crypto");
const { once } = require("node:events");
const { Worker, isMainThread, parentPort, workerData } = require("node:worker_threads");

const mode = workerData ?? process.argv[2];
const text = (length) => randomBytes(length / 2).toString("hex");
const cache = new Map();
const retained = [];
let calls = 0;
let helper;

function lru(capacity) {
  cache.set(calls, text(1000));
  cache.delete(calls - capacity);
}

async function ask() {
  (helper.postMessage ?? helper.send).call(helper, 1);
  await once(helper, "message");
}

const work = {
  clean() {},
  leak: () => retained.push(text(10000)),
  "lru-1000": () => lru(1000),
  "lru-10000": () => lru(10000),
  ttl() {
    cache.set(calls, text(1000));
    setTimeout((key) => cache.delete(key), 60000, calls).unref();
  },
  worker() {
    helper ??= new Worker(__filename, { workerData: "helper" });
    return ask();
  },
  "blocked-worker"() {
    helper ??= new Worker("Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0)", { eval: true });
    retained.push(text(10000));
  },
  "late-child"() {
    if (calls < 50) return;
    helper ??= fork(__filename, ["helper"], { stdio: ["ignore", "ignore", "inherit", "ipc"] });
    return ask();
  },
  // Stops the hook from seeing mcpfine's requests, from the 200th call on.
  "broken-hook"() {
    if (calls === 200) require("node:fs").existsSync = () => false;
  },
};

if (mode === "helper") {
  const port = isMainThread ? process : parentPort;
  port.on("message", () => {
    retained.push(text(10000));
    (port.postMessage ?? port.send).call(port, 1);
  });
} else {
  const lines = require("node:readline").createInterface({ input: process.stdin });
  lines.on("close", () => process.exit());
  lines.on("line", async (line) => {
    const { id, method } = JSON.parse(line);
    if (id === undefined) return;
    if (method === "tools/call") {
      calls++;
      await new Promise((done) => setTimeout(done, 2));
      await work[mode]();
    }
    const results = {
      initialize: { protocolVersion: "2025-11-25", capabilities: { tools: {} }, serverInfo: { name: "caches", version: "1" } },
      "tools/list": { tools: [{ name: "work", inputSchema: { type: "object" } }] },
      "tools/call": { content: [] },
    };
    console.log(JSON.stringify({ jsonrpc: "2.0", id, result: results[method] ?? {} }));
  });
}
