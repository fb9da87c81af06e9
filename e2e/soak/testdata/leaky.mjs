// A server whose first argument selects how it retains memory.
import { EventEmitter } from "node:events";
import { createInterface } from "node:readline";

const mode = process.argv[2];
const visitsByToken = new Map();
const bus = new EventEmitter().setMaxListeners(0);
const recent = [];
export const exportedLog = [];

class Journal {
  entries = [];
  byId = {};
}
const journal = new Journal();

const keep = {
  clean() {},
  map: (n) => visitsByToken.set(`secret-token-${n}`, { n, note: `visit ${n}` }),
  array: (n) => journal.entries.push({ n, note: `entry ${n}` }),
  object: (n) => (journal.byId[`secret-token-${n}`] = { n, note: `entry ${n}` }),
  exported: (n) => exportedLog.push({ n, note: `entry ${n}` }),
  listener: (n) => bus.on("change", () => n),
  buffer: () => journal.entries.push(Buffer.alloc(5_000_000, 1)),
  cache(n) {
    recent[n % 300] = { n, rows: Array.from({ length: 200 }, (_, i) => `${n}.${i}`) };
  },
};

let calls = 0;
createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method } = JSON.parse(line);
  if (id === undefined) return;
  if (method === "tools/call") keep[mode](++calls);
  const results = {
    initialize: { protocolVersion: "2025-11-25", capabilities: { tools: {} }, serverInfo: { name: "leaky", version: "1" } },
    "tools/list": { tools: [{ name: "work", inputSchema: { type: "object" } }] },
    "tools/call": { content: [{ type: "text", text: "done" }] },
  };
  process.stdout.write(JSON.stringify({ jsonrpc: "2.0", id, result: results[method] ?? {} }) + "\n");
});
