// A stateless HTTP server with 60 tools on the TypeScript SDK. With the argument "shared", it builds their schemas only once.
import { createServer } from "node:http";
import { toNodeHandler } from "@modelcontextprotocol/node";
import { createMcpHandler, McpServer } from "@modelcontextprotocol/server";
import { z } from "zod";

const newSchema = () =>
  z.object({
    query: z.string().min(1).describe("What to look for").optional(),
    limit: z.number().int().min(1).max(100).default(20),
    status: z.enum(["open", "closed"]).optional(),
    labels: z.array(z.object({ name: z.string(), color: z.string().optional() })).optional(),
  });
const shared = process.argv.includes("shared") && Array.from({ length: 60 }, newSchema);

function buildServer() {
  const server = new McpServer({ name: "stateless", version: "1" });
  for (let i = 0; i < 60; i++) {
    server.registerTool(`tool_${i}`, { inputSchema: shared ? shared[i] : newSchema() }, () => ({ content: [] }));
  }
  return server;
}

createServer(toNodeHandler(createMcpHandler(buildServer))).listen(Number(process.env.PORT), "127.0.0.1");
