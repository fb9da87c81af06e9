// A server whose tools have the usual causes of slow calls. It calls the API in TICKETS_URL. With the argument "chatty", the tool
// "report" sends one more request.
import { execFile, execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { createInterface } from "node:readline";
import { promisify } from "node:util";

const { TICKETS_URL, TICKETS_KEY } = process.env;

async function api(path, options) {
  const response = await fetch(TICKETS_URL + path, { headers: { authorization: `Bearer ${TICKETS_KEY}` }, ...options });
  if (!response.ok) throw new Error(await response.text());
  return response.text();
}

function rankTickets() {
  for (const end = performance.now() + 100; performance.now() < end; );
}

const tools = {
  async report() {
    await api("/me");
    const tickets = await api("/tickets");
    if (process.argv.includes("chatty")) await api("/tickets");
    rankTickets();
    return tickets;
  },
  async details() {
    for (let id = 0; id < 6; id++) await api(`/tickets/T-${id}`, { headers: { connection: "close" } });
    return "done";
  },
  async search({ id }) {
    const body = JSON.stringify({ grant_type: "client_credentials", client_secret: TICKETS_KEY });
    const token = JSON.parse(await api("/oauth/token", { method: "POST", body })).access_token;
    const query = new URLSearchParams({ id, at: new Date().toISOString(), attempt: randomUUID(), api_key: TICKETS_KEY });
    return api(`/search?${query}`, { headers: { "x-custom": token } });
  },
  optional: () => api("/extras").catch(() => "no extras"),
  shell: async () => (await promisify(execFile)("sleep", ["0.05"])).stdout,
  shell_sync: () => execFileSync("sleep", ["0.05"], { encoding: "utf8" }),
};

const methods = {
  initialize: () => ({ protocolVersion: "2025-11-25", capabilities: { tools: {} }, serverInfo: { name: "tickets", version: "1" } }),
  "tools/list": () => ({ tools: Object.keys(tools).map((name) => ({ name, inputSchema: { type: "object" } })) }),
  async "tools/call"({ name, arguments: given }) {
    try {
      return { content: [{ type: "text", text: await tools[name](given) }] };
    } catch (error) {
      return { isError: true, content: [{ type: "text", text: error.message }] };
    }
  },
};

createInterface({ input: process.stdin }).on("line", async (line) => {
  const { id, method, params } = JSON.parse(line);
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result: (await methods[method]?.(params)) ?? {} }));
});
