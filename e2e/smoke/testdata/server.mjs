// A server whose tools wrap a web API. The arguments select its tools, which are named for how they treat a failing backend.
import { writeFileSync } from "node:fs";
import { connect } from "node:net";
import { createServer } from "node:http";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";

const { API = "https://api.shop.test:8443", SHOP_KEY = "" } = process.env;
const send = (path, options) =>
  fetch(API + path, { headers: { authorization: `Bearer ${SHOP_KEY}` }, signal: AbortSignal.timeout(1000), ...options });

async function get(path, options) {
  const response = await send(path, options);
  if (!response.ok) throw new Error(`the shop returned HTTP ${response.status}`);
  return response.text();
}

async function retrying(times, pause) {
  for (let i = 1; ; i++) {
    const response = await send("/retried");
    if (response.ok) return "done";
    if (i === times) throw new Error("the shop is unavailable");
    await sleep(pause(i, response));
  }
}

let isBusy = false;
const tools = {
  // Each of these has one finding.
  swallows: async () => (await send("/orders")).text(),
  swallows_vaguely: () => get("/orders").catch(() => "Error: could not load the orders"),
  swallows_like_the_tutorial: async () => ((await get("/points").then(JSON.parse, () => null))?.name ?? "Unable to fetch the forecast."),
  wraps_the_failure: async () => `## Orders\n\n${await (await send("/orders")).text()}`,
  reconnects_forever: async () => {
    for (;;) {
      const result = await send("/orders").catch((error) => (error.name === "TimeoutError" ? { ok: false } : null));
      if (result) return result.ok ? "done" : Promise.reject(new Error("failed"));
    }
  },
  leaks_url: () => get(`/me?appid=${encodeURIComponent(SHOP_KEY)}`).catch(() => Promise.reject(new Error(encodeURIComponent(SHOP_KEY)))),
  hangs: () => get("/search", { signal: undefined }),
  storms: () => retrying(20, () => 0),
  ignores_retry_after: () => retrying(3, () => 50),
  crashes: () => get("/export").catch(() => process.exit(1)),
  crashes_later: () => {
    void sleep(100).then(() => process.exit(1));
    return "started";
  },
  crashes_without_arguments: (given) => (given ? "fine" : process.exit(1)),
  crashes_on_overlap: async () => {
    if (isBusy) process.exit(1);
    isBusy = true;
    return get("/stock").finally(() => (isBusy = false));
  },
  leaks_key: () => get("/me").catch(() => Promise.reject(new Error(`${SHOP_KEY} was rejected`))),
  leaks_stack: () => get("/me").catch((error) => Promise.reject(new Error(error.stack))),
  breaks_schema: () => ({ count: "three" }),
  deletes: () => get("/cart", { method: "DELETE" }),

  // None of these has a finding.
  correct: () => get("/orders"),
  backs_off: () => retrying(2, (i, response) => 1000 * response.headers.get("retry-after") || 20 * 2 ** i),
  fans_out: async () => (await Promise.all(Array.from({ length: 12 }, (_, i) => get(`/items?page=${i}`)))).join(),
  fans_out_by_time: () => Promise.all(Array.from({ length: 12 }, (_, i) => get(`/price?at=${1700000000 + i * 3600}`))),
  names_its_request: () => get("/repos/a/next.js/issues?projectKey=PLATFORM2").catch(() => {
    throw new Error("GET /repos/a/next.js/issues failed for PLATFORM2");
  }),
  optional: () => get("/telemetry").then(() => "Limit 500", () => "Limit 500"),
  mentions_optional: () => get("/extras").then(() => "Saturday", (error) => `Saturday (no extras: ${error.message})`),
  check_health: () => get("/").catch((error) => `Error: ${error.message}`),
  needs_an_option: ({ query }) => (query ? get("/search") : Promise.reject(new Error("give a query"))),
  calls_loopback: () => fetch("http://localhost:11434/", { signal: AbortSignal.timeout(1000) }).then((r) => r.ok || Promise.reject(new Error("down"))),
  writes_a_file: () => writeFileSync("notes.txt", "text") ?? "saved",
  uses_a_database: () => new Promise((resolve, reject) => connect(5432, "db.shop.test").on("connect", resolve).on("error", reject)),
  uses_its_own_port: async () => {
    const own = createServer((_, response) => response.end("own")).listen(0, "127.0.0.1");
    await new Promise((resolve) => own.on("listening", resolve));
    return (await fetch(`http://localhost:${own.address().port}`)).text().finally(() => own.close());
  },
};

const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(tools);
const outputSchema = { type: "object", properties: { count: { type: "integer" } } };
const methods = {
  initialize: () => ({ protocolVersion: "2025-11-25", capabilities: { tools: {} }, serverInfo: { name: "shop", version: "1" } }),
  "tools/list": () => ({
    tools: chosen.map((name) => ({
      name,
      inputSchema: { type: "object", properties: { query: { type: "string" } } },
      outputSchema: name === "breaks_schema" ? outputSchema : undefined,
      annotations: { readOnlyHint: true },
    })),
  }),
  "tools/call": async ({ name, arguments: given }) => {
    try {
      const value = await tools[process.env.BEHAVIOR ?? name](given);
      if (typeof value === "string") return { content: [{ type: "text", text: value }] };
      return { content: [{ type: "text", text: JSON.stringify(value) }], structuredContent: value };
    } catch (error) {
      return { isError: true, content: [{ type: "text", text: error.message }] };
    }
  },
};

if (process.env.CHECKS_KEY) await get("/login");
createInterface({ input: process.stdin }).on("line", async (line) => {
  const { id, method, params } = JSON.parse(line);
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result: (await methods[method]?.(params)) ?? {} }));
});
