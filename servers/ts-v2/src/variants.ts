#!/usr/bin/env node
// Serves the incident server with the variants that the arguments name.
import type { McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { createServer, reply } from "./server.js";

const has = (variant: string): boolean => process.argv.slice(2).includes(variant);

let moduleCalls = 0;

function createVariant(): McpServer {
  const server = createServer();
  if (has("boom")) {
    server.registerTool("boom", { description: "Fail with an unhandled error." }, () => {
      throw new Error("connect to 10.0.3.7:5432 failed: database incidents_prod, user svc_incidents");
    });
  }
  if (has("counter")) {
    let calls = 0;
    server.registerTool("count", { description: "Count calls, on the server object." }, () => reply(++calls));
    server.registerTool("count_in_module", { description: "Count calls, in a module variable." }, () => reply(++moduleCalls));
  }
  if (has("ask")) {
    server.registerTool("ask_roots", { description: "Ask the client for its roots." }, async () =>
      reply((await server.server.listRoots()).roots.length),
    );
  }
  return server;
}

if (has("dirty")) console.log("incident server starting");
if (has("http")) {
  const { serveHttp } = await import("./http.js");
  serveHttp(createVariant, { sessions: has("sessions"), auth: has("auth") });
} else {
  serveStdio(createVariant);
}
