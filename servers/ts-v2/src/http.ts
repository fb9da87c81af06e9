import { randomUUID } from "node:crypto";
import { createServer } from "node:http";
import { toNodeHandler } from "@modelcontextprotocol/node";
import {
  createMcpHandler,
  getOAuthProtectedResourceMetadataUrl,
  type McpServer,
  OAuthError,
  OAuthErrorCode,
  oauthMetadataResponse,
  requireBearerAuth,
  WebStandardStreamableHTTPServerTransport as SessionTransport,
} from "@modelcontextprotocol/server";
import { metadata, requiredScopes, resource, verify } from "./token.js";

type Handler = (request: Request) => Promise<Response>;

function withSessions(create: () => McpServer): Handler {
  const sessions = new Map<string, SessionTransport>();
  return async (request) => {
    const id = request.headers.get("mcp-session-id");
    if (id !== null) return sessions.get(id)?.handleRequest(request) ?? new Response(null, { status: 404 });
    const transport: SessionTransport = new SessionTransport({
      sessionIdGenerator: randomUUID,
      onsessioninitialized: (session) => void sessions.set(session, transport),
      onsessionclosed: (session) => void sessions.delete(session),
    });
    await create().connect(transport);
    return transport.handleRequest(request);
  };
}

function protect(handler: Handler): Handler {
  const authorize = requireBearerAuth({
    requiredScopes,
    resourceMetadataUrl: getOAuthProtectedResourceMetadataUrl(resource),
    verifier: {
      async verifyAccessToken(token) {
        const grant = verify(token);
        if (!grant) throw new OAuthError(OAuthErrorCode.InvalidToken, "Invalid token");
        return grant;
      },
    },
  });
  return async (request) => {
    const answer = oauthMetadataResponse(request, metadata) ?? (await authorize(request));
    return answer instanceof Response ? answer : handler(request);
  };
}

export function serveHttp(create: () => McpServer, options: { sessions: boolean; auth: boolean }): void {
  const handler: Handler = options.sessions ? withSessions(create) : createMcpHandler(create).fetch;
  const listener = toNodeHandler({ fetch: options.auth ? protect(handler) : handler });
  createServer(listener).listen(Number(resource.port), resource.hostname);
}
