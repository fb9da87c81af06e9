// A server that is configured by the object BUILD, which each test prepends to this file.
const { createInterface } = require("node:readline");

const tool = (name, argument = "query") => ({
  name,
  description: `Runs ${name} on the records of the archive, and returns what it finds there.`,
  inputSchema: { type: "object", properties: { [argument]: { type: "string" } }, required: [argument] },
});
const tools = (BUILD.tools ?? ["search", "fetch", "purge"]).map((name) => tool(name, BUILD.argument));
const held = [];
const load = () => held.push(Buffer.alloc(100e6, 1));
const send = (message) => process.stdout.write(JSON.stringify({ jsonrpc: "2.0", ...message }) + "\n");

if (BUILD.load === "at once") load();
if (BUILD.load === "later") setTimeout(load, 700).unref();
if (BUILD.lateTools) setTimeout(() => tools.push(...Array.from({ length: 200 }, (_, i) => tool(`step_${i}`))), 1000).unref();
for (const line of BUILD.noise ?? []) console.log(line, Date.now());

let calls = 0;
function call({ arguments: given }) {
  if (++calls === 1) for (const until = Date.now() + (BUILD.firstMS ?? 0); Date.now() < until; );
  if (BUILD.leaks) held.push(Buffer.alloc(20_000, 1));
  if (given.file && !require("node:fs").existsSync(given.file)) return { isError: true, content: [{ type: "text", text: "no such file" }] };
  return { content: [{ type: "text", text: JSON.stringify({ rows: Array(BUILD.rows ?? 10).fill({ title: "Disk full" }) }) }] };
}

createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  const answer = {
    initialize: () => ({ protocolVersion: "2025-11-25", capabilities: { tools: {} }, serverInfo: { name: "archive", version: "1" } }),
    "tools/list": () => ({ tools }),
    "tools/call": () => call(params),
    ping: () => (BUILD.badPing ? [] : {}),
  }[method];
  if (id !== undefined) send(answer ? { id, result: answer() } : { id, error: { code: BUILD.unknown ?? -32601, message: "Unknown" } });
});
