import { randomUUID } from "node:crypto";
import { InvalidTokenError } from "@modelcontextprotocol/sdk/server/auth/errors.js";
import { requireBearerAuth } from "@modelcontextprotocol/sdk/server/auth/middleware/bearerAuth.js";
import { getOAuthProtectedResourceMetadataUrl, mcpAuthMetadataRouter } from "@modelcontextprotocol/sdk/server/auth/router.js";
import { createMcpExpressApp } from "@modelcontextprotocol/sdk/server/express.js";
import type { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import type { Express, Request, Response } from "express";
import { metadata, requiredScopes, resource, verify } from "./token.js";

function protect(app: Express): void {
  const verifier = {
    async verifyAccessToken(token: string) {
      const grant = verify(token);
      if (!grant) throw new InvalidTokenError("Invalid token");
      return grant;
    },
  };
  app.use(mcpAuthMetadataRouter(metadata));
  app.use("/mcp", requireBearerAuth({ verifier, requiredScopes, resourceMetadataUrl: getOAuthProtectedResourceMetadataUrl(resource) }));
}

export function serveHttp(create: () => McpServer, options: { sessions: boolean; auth: boolean }): void {
  const app = createMcpExpressApp();
  const sessions = new Map<string, StreamableHTTPServerTransport>();

  async function handle(request: Request, response: Response): Promise<void> {
    const id = options.sessions ? request.header("mcp-session-id") : undefined;
    let transport = id === undefined ? undefined : sessions.get(id);
    if (id !== undefined && !transport) return void response.sendStatus(404);
    if (!transport) {
      const server = create();
      const created: StreamableHTTPServerTransport = new StreamableHTTPServerTransport({
        sessionIdGenerator: options.sessions ? randomUUID : undefined,
        onsessioninitialized: (session) => void sessions.set(session, created),
        onsessionclosed: (session) => void sessions.delete(session),
      });
      if (!options.sessions) response.on("close", () => void server.close());
      await server.connect((transport = created));
    }
    await transport.handleRequest(request, response, request.body);
  }

  if (options.auth) protect(app);
  if (options.sessions) app.all("/mcp", handle);
  else app.post("/mcp", handle);
  app.listen(Number(resource.port), resource.hostname);
}
