"""The incident server on FastMCP."""

import json
from typing import Annotated, Literal

from fastmcp import FastMCP
from fastmcp.exceptions import ToolError
from pydantic import BaseModel

IncidentId = Annotated[str, "Incident id, such as INC-1"]
Severity = Literal["sev1", "sev2", "sev3"]


class ResolvedIncident(BaseModel):
    id: str
    title: str
    severity: Severity
    cause: str


mcp = FastMCP("incidents", version="1.0.0")
incidents = [
    {"id": "INC-1", "title": "Checkout requests failing", "severity": "sev1"},
    {"id": "INC-2", "title": "Email delivery delayed", "severity": "sev3"},
]


def matching(query: str) -> list[dict[str, str]]:
    return [each for each in incidents if "cause" not in each and query in each["title"]]


@mcp.tool(annotations={"readOnlyHint": True})
def search_incidents(query: Annotated[str, "Text to look for in incident titles"]) -> list[dict[str, str]]:
    """Search open incidents by title."""
    return matching(query)


@mcp.tool(annotations={"destructiveHint": False})
def open_incident(
    title: Annotated[str, "Short summary of what is wrong"],
    severity: Annotated[Severity, "How bad it is; sev1 is the worst"],
) -> dict[str, str]:
    """Open a new incident and return its id."""
    incidents.append({"id": f"INC-{len(incidents) + 1}", "title": title, "severity": severity})
    return {"id": incidents[-1]["id"]}


@mcp.tool(annotations={"destructiveHint": True, "idempotentHint": True})
def resolve_incident(id: IncidentId, cause: Annotated[str, "What caused the incident"]) -> ResolvedIncident:
    """Close an incident and record its cause."""
    for each in incidents:
        if each["id"] == id:
            each["cause"] = cause
            return ResolvedIncident.model_validate(each)
    raise ToolError(f"No incident {id}. Call search_incidents first to find its id.")


@mcp.resource("incidents://open", mime_type="application/json")
def open_incidents() -> str:
    """The open incidents."""
    return json.dumps(matching(""))


@mcp.prompt
def postmortem(id: IncidentId) -> str:
    """Ask for a write-up of one incident."""
    return f"Write a postmortem for incident {id}."


def main() -> None:
    mcp.run()
