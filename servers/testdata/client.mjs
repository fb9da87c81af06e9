// Runs the parity scenario with the TypeScript SDK's client against the command in its arguments.
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

const [command, ...args] = process.argv.slice(1);
const client = new Client({ name: "parity-ts", version: "1" });
await client.connect(new StdioClientTransport({ command, args }));

const answers = {};
for (const tool of (await client.listTools()).tools) {
  answers[`tool ${tool.name}`] = tool.description;
  if (tool.annotations.readOnlyHint) answers["read-only"] = tool.name;
}
for (const [step, name, values] of [
  ["open", "open_incident", { title: "Disk full", severity: "sev2" }],
  ["search", "search_incidents", { query: "Disk" }],
  ["resolve", "resolve_incident", { id: "INC-1", cause: "Bad deploy" }],
  ["unknown id", "resolve_incident", { id: "INC-9", cause: "None" }],
]) {
  const result = await client.callTool({ name, arguments: values });
  answers[step] = (result.isError ? "error: " : "") + result.content[0].text;
}
answers.resource = (await client.readResource({ uri: "incidents://open" })).contents[0].text;
answers.prompt = (await client.getPrompt({ name: "postmortem", arguments: { id: "INC-1" } })).messages[0].content.text;
await client.close();
console.log(JSON.stringify(answers));
