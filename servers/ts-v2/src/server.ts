import { McpServer } from "@modelcontextprotocol/server";
import { z } from "zod";

type Incident = { id: string; title: string; severity: string; cause?: string };

const incidents: Incident[] = [
  { id: "INC-1", title: "Checkout requests failing", severity: "sev1" },
  { id: "INC-2", title: "Email delivery delayed", severity: "sev3" },
];

const matching = (query: string): Incident[] =>
  incidents.filter((each) => each.cause === undefined && each.title.includes(query));

export const reply = (value: unknown): { content: { type: "text"; text: string }[] } => ({
  content: [{ type: "text", text: JSON.stringify(value) }],
});

export function createServer(): McpServer {
  const server = new McpServer({ name: "incidents", version: "1.0.0" });
  const incidentId = z.string().describe("Incident id, such as INC-1");

  server.registerTool(
    "search_incidents",
    {
      description: "Search open incidents by title.",
      inputSchema: z.object({ query: z.string().describe("Text to look for in incident titles") }),
      annotations: { readOnlyHint: true },
    },
    ({ query }) => reply(matching(query)),
  );

  server.registerTool(
    "open_incident",
    {
      description: "Open a new incident and return its id.",
      inputSchema: z.object({
        title: z.string().describe("Short summary of what is wrong"),
        severity: z.enum(["sev1", "sev2", "sev3"]).describe("How bad it is; sev1 is the worst"),
      }),
      annotations: { destructiveHint: false },
    },
    ({ title, severity }) => {
      const id = `INC-${incidents.length + 1}`;
      incidents.push({ id, title, severity });
      return reply({ id });
    },
  );

  server.registerTool(
    "resolve_incident",
    {
      description: "Close an incident and record its cause.",
      inputSchema: z.object({ id: incidentId, cause: z.string().describe("What caused the incident") }),
      annotations: { destructiveHint: true, idempotentHint: true },
    },
    ({ id, cause }) => {
      const incident = incidents.find((each) => each.id === id);
      if (!incident) throw new Error(`No incident ${id}. Call search_incidents first to find its id.`);
      incident.cause = cause;
      return reply(incident);
    },
  );

  server.registerResource(
    "open_incidents",
    "incidents://open",
    { description: "The open incidents.", mimeType: "application/json" },
    (uri) => ({ contents: [{ uri: uri.href, mimeType: "application/json", text: JSON.stringify(matching("")) }] }),
  );

  server.registerPrompt(
    "postmortem",
    { description: "Ask for a write-up of one incident.", argsSchema: z.object({ id: incidentId }) },
    ({ id }) => ({
      messages: [{ role: "user", content: { type: "text", text: `Write a postmortem for incident ${id}.` } }],
    }),
  );

  return server;
}
