"""Serves the incident server with the variants that the arguments name."""

import sys

from mcp.server import MCPServer

from incident_server.server import create_server


def has(variant: str) -> bool:
    return variant in sys.argv[1:]


def create_variant() -> MCPServer:
    server = create_server()

    def boom() -> None:
        """Fail with an unhandled error."""
        raise ValueError("connect to 10.0.3.7:5432 failed: database incidents_prod, user svc_incidents")

    if has("boom"):
        server.add_tool(boom)
    return server


def main() -> None:
    if has("dirty"):
        print("incident server starting")
    create_variant().run()
