#!/usr/bin/env node
// Serves the incident server with the variants that the arguments name.
import type { McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { createServer } from "./server.js";

const has = (variant: string): boolean => process.argv.slice(2).includes(variant);

function createVariant(): McpServer {
  const server = createServer();
  if (has("boom")) {
    server.registerTool("boom", { description: "Fail with an unhandled error." }, () => {
      throw new Error("connect to 10.0.3.7:5432 failed: database incidents_prod, user svc_incidents");
    });
  }
  return server;
}

if (has("dirty")) console.log("incident server starting");
serveStdio(createVariant);
