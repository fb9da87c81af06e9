"""Serves the incident server with the variants that the arguments name."""

import itertools
import os
import sys
from typing import Any

import jwt
from mcp.server import MCPServer
from mcp.server.auth.provider import AccessToken
from mcp.server.auth.settings import AuthSettings
from mcp.server.mcpserver import Context

from incident_server.server import create_server

RESOURCE = f"http://127.0.0.1:{os.environ.get('PORT')}/mcp"
module_calls = itertools.count(1)


def has(variant: str) -> bool:
    return variant in sys.argv[1:]


class Verifier:
    """Checks signature and audience alone, so that the rest is the SDK's doing."""

    async def verify_token(self, token: str) -> "AccessToken | None":
        try:
            claims = jwt.decode(token, os.environ["INCIDENT_KEY"], ["HS256"], {"verify_exp": False}, audience=RESOURCE)
        except jwt.InvalidTokenError:
            return None
        scopes = claims["scope"].split()
        return AccessToken(token=token, client_id="mcpfine", scopes=scopes, expires_at=claims.get("exp"))


def protection() -> dict[str, Any]:
    settings = {
        "issuer_url": "https://issuer.invalid",
        "resource_server_url": RESOURCE,
        "required_scopes": ["incidents:read"],
    }
    return {"token_verifier": Verifier(), "auth": AuthSettings.model_validate(settings)}


def create_variant() -> MCPServer:
    server = create_server(**(protection() if has("auth") else {}))
    calls = itertools.count(1)

    def boom() -> None:
        """Fail with an unhandled error."""
        raise ValueError("connect to 10.0.3.7:5432 failed: database incidents_prod, user svc_incidents")

    def count() -> int:
        """Count calls, on the server object."""
        return next(calls)

    def count_in_module() -> int:
        """Count calls, in a module variable."""
        return next(module_calls)

    async def ask_roots(context: Context) -> int:
        """Ask the client for its roots."""
        return len((await context.session.list_roots()).roots)

    if has("boom"):
        server.add_tool(boom)
    if has("counter"):
        server.add_tool(count)
        server.add_tool(count_in_module)
    if has("ask"):
        server.add_tool(ask_roots)
    return server


def main() -> None:
    if has("dirty"):
        print("incident server starting")
    if has("http"):
        create_variant().run("streamable-http", port=int(os.environ["PORT"]), stateless_http=not has("sessions"))
    else:
        create_variant().run()
