"""The incident server on the standard library alone, in the legacy era."""

from __future__ import annotations

import json
import sys

# typing is slow to import, and this server is the floor that the others are measured against.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

    Json = dict[str, Any]

VERSIONS = ["2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"]
RESOURCE = {"uri": "incidents://open", "mimeType": "application/json"}
ID_HELP = "Incident id, such as INC-1"

incidents = [
    {"id": "INC-1", "title": "Checkout requests failing", "severity": "sev1"},
    {"id": "INC-2", "title": "Email delivery delayed", "severity": "sev3"},
]
tools: dict[str, tuple[Json, Callable[..., object]]] = {}


class ProtocolError(Exception):
    """Its arguments are a JSON-RPC code and message."""


class ToolError(Exception):
    """A failure whose text is meant for the model."""


def add_tool(handler: Callable[..., object], annotations: Json, **properties: Json) -> None:
    schema = {"type": "object", "properties": properties, "required": list(properties)}
    definition = {"name": handler.__name__, "description": handler.__doc__, "inputSchema": schema}
    tools[handler.__name__] = ({**definition, "annotations": annotations}, handler)


def string(description: str, **more: object) -> Json:
    return {"type": "string", "description": description, **more}


def compact(value: object) -> str:
    return json.dumps(value, separators=(",", ":"))


def search_incidents(query: str) -> list[dict[str, str]]:
    """Search open incidents by title."""
    return [each for each in incidents if "cause" not in each and query in each["title"]]


def open_incident(title: str, severity: str) -> dict[str, str]:
    """Open a new incident and return its id."""
    if severity not in ("sev1", "sev2", "sev3"):
        raise ToolError("severity must be sev1, sev2 or sev3.")
    incidents.append({"id": f"INC-{len(incidents) + 1}", "title": title, "severity": severity})
    return {"id": incidents[-1]["id"]}


def resolve_incident(id: str, cause: str) -> dict[str, str]:
    """Close an incident and record its cause."""
    for each in incidents:
        if each["id"] == id:
            each["cause"] = cause
            return each
    raise ToolError(f"No incident {id}. Call search_incidents first to find its id.")


add_tool(search_incidents, {"readOnlyHint": True}, query=string("Text to look for in incident titles"))
add_tool(
    open_incident,
    {"destructiveHint": False},
    title=string("Short summary of what is wrong"),
    severity=string("How bad it is; sev1 is the worst", enum=["sev1", "sev2", "sev3"]),
)
add_tool(
    resolve_incident,
    {"destructiveHint": True, "idempotentHint": True},
    id=string(ID_HELP),
    cause=string("What caused the incident"),
)


def call_tool(name: str, arguments: Json) -> Json:
    if name not in tools:
        raise ProtocolError(-32602, f"Unknown tool: {name}")
    try:
        return {"content": [{"type": "text", "text": compact(tools[name][1](**arguments))}]}
    except (ToolError, TypeError) as error:
        return {"content": [{"type": "text", "text": str(error)}], "isError": True}


def answer(method: str, params: Json) -> Json:
    if method == "initialize":
        asked = params.get("protocolVersion")
        return {
            "protocolVersion": asked if asked in VERSIONS else VERSIONS[0],
            "capabilities": {"tools": {}, "resources": {}, "prompts": {}},
            "serverInfo": {"name": "incidents", "version": "1.0.0"},
        }
    if method == "ping":
        return {}
    if method == "tools/list":
        return {"tools": [definition for definition, _ in tools.values()]}
    if method == "tools/call":
        return call_tool(params["name"], params.get("arguments") or {})
    if method == "resources/list":
        return {"resources": [{"name": "open_incidents", "description": "The open incidents.", **RESOURCE}]}
    if method == "resources/templates/list":
        return {"resourceTemplates": []}
    if method == "resources/read":
        if params["uri"] != RESOURCE["uri"]:
            raise ProtocolError(-32002, "Resource not found")
        return {"contents": [{**RESOURCE, "text": compact(search_incidents(""))}]}
    if method == "prompts/list":
        arguments = [{"name": "id", "description": ID_HELP, "required": True}]
        description = "Ask for a write-up of one incident."
        return {"prompts": [{"name": "postmortem", "description": description, "arguments": arguments}]}
    if method == "prompts/get":
        if params["name"] != "postmortem":
            raise ProtocolError(-32602, f"Unknown prompt: {params['name']}")
        text = f"Write a postmortem for incident {params['arguments']['id']}."
        return {"messages": [{"role": "user", "content": {"type": "text", "text": text}}]}
    raise ProtocolError(-32601, "Method not found")


def respond(line: bytes) -> Json | None:
    try:
        request = json.loads(line)
    except ValueError:
        return {"id": None, "error": {"code": -32700, "message": "Parse error"}}
    if "id" not in request or "method" not in request:
        return None
    try:
        return {"id": request["id"], "result": answer(request["method"], request.get("params") or {})}
    except ProtocolError as error:
        code, message = error.args
    except KeyError as error:
        code, message = -32602, f"Missing parameter {error}"
    except Exception:
        code, message = -32603, "Internal error"
    return {"id": request["id"], "error": {"code": code, "message": message}}


def main() -> None:
    for line in sys.stdin.buffer:
        if response := respond(line):
            print(compact({"jsonrpc": "2.0", **response}), flush=True)
