import { createHmac, timingSafeEqual } from "node:crypto";

export const resource = new URL(`http://127.0.0.1:${process.env.PORT}/mcp`);
export const requiredScopes = ["incidents:read"];

const issuer = "https://issuer.invalid";
export const metadata = {
  resourceServerUrl: resource,
  scopesSupported: ["incidents:read", "incidents:write"],
  oauthMetadata: {
    issuer,
    authorization_endpoint: `${issuer}/authorize`,
    token_endpoint: `${issuer}/token`,
    response_types_supported: ["code"],
  },
};

type Grant = { token: string; clientId: string; scopes: string[]; expiresAt?: number };

// Checks signature and audience alone, so that the rest is the SDK's doing.
export function verify(token: string): Grant | undefined {
  const [header, payload, signature = ""] = token.split(".");
  const expected = createHmac("sha256", process.env.INCIDENT_KEY ?? "").update(`${header}.${payload}`).digest();
  const given = Buffer.from(signature, "base64url");
  if (given.length !== expected.length || !timingSafeEqual(given, expected)) return undefined;
  const claims = JSON.parse(Buffer.from(payload, "base64url").toString());
  if (claims.aud !== resource.href) return undefined;
  return { token, clientId: "mcpfine", scopes: claims.scope.split(" "), expiresAt: claims.exp };
}
