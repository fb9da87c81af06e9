#!/usr/bin/env node
// A server that is slower, larger and leaks if a file named "planted" is beside it.
const planted = require("fs").existsSync(`${__dirname}/planted`);
const retained = [Buffer.alloc(planted ? 30e6 : 1, 1)];
if (planted) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 100);
require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method } = JSON.parse(line);
  let result = { protocolVersion: "2025-06-18", capabilities: { tools: {} }, serverInfo: { name: "s", version: "1" } };
  if (method === "tools/list") result = { tools: [{ name: "work", inputSchema: { type: "object" } }] };
  if (method === "tools/call") {
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1);
    if (planted) retained.push(Buffer.alloc(200e3, 1));
    result = { content: [] };
  }
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result }));
});
