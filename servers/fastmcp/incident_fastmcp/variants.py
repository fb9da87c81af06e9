"""Serves the incident server with the variants that the arguments name."""

import sys

from incident_fastmcp.server import mcp


def boom() -> None:
    """Fail with an unhandled error."""
    raise ValueError("connect to 10.0.3.7:5432 failed: database incidents_prod, user svc_incidents")


def main() -> None:
    if "dirty" in sys.argv[1:]:
        print("incident server starting")
    if "boom" in sys.argv[1:]:
        mcp.tool(boom)
    mcp.run()
