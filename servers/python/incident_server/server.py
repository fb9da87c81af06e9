"""The incident server on the Python SDK."""

from typing import Annotated, Any, Literal

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import BaseModel, Field

IncidentId = Annotated[str, Field(description="Incident id, such as INC-1")]
Severity = Literal["sev1", "sev2", "sev3"]


class ResolvedIncident(BaseModel):
    id: str
    title: str
    severity: Severity
    cause: str


incidents = [
    {"id": "INC-1", "title": "Checkout requests failing", "severity": "sev1"},
    {"id": "INC-2", "title": "Email delivery delayed", "severity": "sev3"},
]


def matching(query: str) -> list[dict[str, str]]:
    return [each for each in incidents if "cause" not in each and query in each["title"]]


def create_server(**settings: Any) -> MCPServer:
    server = MCPServer("incidents", version="1.0.0", **settings)

    @server.tool(annotations=ToolAnnotations(read_only_hint=True))
    def search_incidents(query: Annotated[str, Field(description="Text to look for in incident titles")]) -> Any:
        """Search open incidents by title."""
        return matching(query)

    @server.tool(annotations=ToolAnnotations(destructive_hint=False))
    def open_incident(
        title: Annotated[str, Field(description="Short summary of what is wrong")],
        severity: Annotated[Severity, Field(description="How bad it is; sev1 is the worst")],
    ) -> Any:
        """Open a new incident and return its id."""
        incidents.append({"id": f"INC-{len(incidents) + 1}", "title": title, "severity": severity})
        return {"id": incidents[-1]["id"]}

    @server.tool(annotations=ToolAnnotations(destructive_hint=True, idempotent_hint=True))
    def resolve_incident(
        id: IncidentId, cause: Annotated[str, Field(description="What caused the incident")]
    ) -> ResolvedIncident:
        """Close an incident and record its cause."""
        for each in incidents:
            if each["id"] == id:
                each["cause"] = cause
                return ResolvedIncident.model_validate(each)
        raise ToolError(f"No incident {id}. Call search_incidents first to find its id.")

    @server.resource("incidents://open", mime_type="application/json")
    def open_incidents() -> list[dict[str, str]]:
        """The open incidents."""
        return matching("")

    @server.prompt()
    def postmortem(id: IncidentId) -> str:
        """Ask for a write-up of one incident."""
        return f"Write a postmortem for incident {id}."

    return server


def main() -> None:
    create_server().run()
