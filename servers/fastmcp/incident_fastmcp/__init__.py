"""The incident server on FastMCP."""
