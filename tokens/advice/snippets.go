package advice

import (
	"cmp"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpfine/mcpfine/bench/record"
)

// A snippet edits each tool as the server lists it, using only the SDK's public API.
// An end-to-end test applies each snippet to a server and counts the tokens again.

// language contains the parts from which one SDK's snippets are assembled.
type language struct {
	// frame is the template. The edits replace EDITS, and its first line is a usage comment. comment is the line comment marker.
	frame, comment string
	// helpers are pairs of a name and its code. The code replaces HELPERS in the frame if an edit uses the name.
	helpers [][2]string
	edits   map[string]string
}

var languages = map[string]language{
	TypeScriptSDK: {
		comment: "//",
		helpers: [][2]string{{"nestedSchemas(", `// Lists a schema and its subschemas. Skips defaults and examples, which are data.
function nestedSchemas(s: any): any[] {
  if (Array.isArray(s)) return s.flatMap(nestedSchemas);
  if (!s || typeof s !== "object") return [];
  const direct = ["items", "prefixItems", "additionalProperties", "allOf", "anyOf", "oneOf"].map((key) => s[key]);
  const named = ["properties", "patternProperties", "$defs", "definitions"].map((key) => Object.values(s[key] ?? {}));
  return [s, ...nestedSchemas([direct, named])];
}
`}},
		frame: `// Create your server with: new (slimTools(McpServer))(...)
HELPERS// Wraps a server class to remove unnecessary tokens from its tools/list responses.
function slimTools<T>(Server: T): T {
  const slim = (listed: any) => {
    const seen = new Set();
    return JSON.parse(JSON.stringify(listed)).filter((tool: any) => {
      EDITS
      return true;
    });
  };
  return new Proxy(Server as any, {
    construct(target: any, args: any, subclass: any) {
      const server: any = Reflect.construct(target, args, subclass);
      const protocol = server.server ?? server, connect = protocol.connect.bind(protocol);
      protocol.connect = (transport: any) => {
        const send = transport.send.bind(transport);
        transport.send = (message: any, options: any) => {
          if (message.result?.tools && !message.result.content) message.result.tools = slim(message.result.tools);
          return send(message, options);
        };
        return connect(transport);
      };
      return server;
    },
  });
}`,
		edits: map[string]string{
			record.UnreachableDefs: `const { $defs = {}, ...input } = tool.inputSchema;
const keep = (s: any): any => Array.from(JSON.stringify(s).matchAll(/"#\/\$defs\/([^"/]+)/g)).forEach(([, name]) => {
  if ($defs[name] && !input.$defs?.[name]) keep(((input.$defs ??= {})[name] = $defs[name]));
});
keep((tool.inputSchema = input));`,
			record.Defaults: `if (tool.execution?.taskSupport === "forbidden") delete tool.execution;
for (const s of nestedSchemas([tool.inputSchema, tool.outputSchema])) {
  if (s.required?.length === 0) delete s.required;
  if (s.additionalProperties === true) delete s.additionalProperties;
}`,
			record.Titles: `const bare = (text: any) => String(text).toLowerCase().replace(/[ _.-]/g, "");
if ([tool.name, tool.title].map(bare).includes(bare(tool.annotations?.title))) delete tool.annotations?.title;
if (bare(tool.title) === bare(tool.name)) delete tool.title;
for (const s of nestedSchemas([tool.inputSchema, tool.outputSchema])) {
  for (const named of [s.properties, s.$defs, s.definitions]) {
    for (const key in named) if (named[key]?.title && bare(named[key].title) === bare(key)) delete named[key].title;
  }
}`,
			record.Dialect: `delete tool.inputSchema.$schema;
delete tool.outputSchema?.$schema;`,
			record.DefaultHints: `const hints: any = { readOnlyHint: false, destructiveHint: true,
  idempotentHint: false, openWorldHint: true };
for (const key in hints) if (tool.annotations?.[key] === hints[key]) delete tool.annotations[key];
if (Object.keys(tool.annotations ?? {}).length === 0) delete tool.annotations;`,
			record.OutputSchemas: `delete tool.outputSchema;`,
			record.NullableAnyOf: `for (const s of nestedSchemas(tool.inputSchema))
for (const [key, p] of Object.entries(s.properties ?? {}) as any) {
  if (p.anyOf?.length !== 2 || p.anyOf[1].type !== "null" || s.required?.includes(key)) continue;
  s.properties[key] = { ...p.anyOf[0], ...p, anyOf: undefined, default: p.default ?? undefined };
}`,
			record.DeprecatedTools: `if ([NAMES].includes(tool.name)) return false;`,
			record.LargeEnums: `for (const s of nestedSchemas([tool.inputSchema, tool.outputSchema])) {
  if (s.enum?.length >= 30) delete s.enum;
}`,
			record.RepeatedDescriptions: `for (const s of [tool, ...nestedSchemas([tool.inputSchema, tool.outputSchema])]) {
  if (!(s.description?.length >= 40)) continue;
  if (seen.has(s.description)) delete s.description; else seen.add(s.description);
}`,
		},
	},
	PythonSDK: {
		comment: "#",
		helpers: [][2]string{{"nested_schemas(", `def nested_schemas(s: Any) -> list[Any]:
    """Lists a schema and its subschemas, but not defaults or examples."""
    if isinstance(s, list):
        return [each for item in s for each in nested_schemas(item)]
    if not isinstance(s, dict):
        return []
    direct = [s.get(key) for key in ("items", "prefixItems", "additionalProperties", "allOf", "anyOf", "oneOf")]
    named = [list(s.get(key, {}).values()) for key in ("properties", "patternProperties", "$defs", "definitions")]
    return [s, *nested_schemas([direct, named])]


`}},
		frame: `# Create your server from this class.
from typing import Any


HELPERSclass SlimServer(SERVER):
    """Removes unnecessary tokens from tools/list responses."""

    async def list_tools(self) -> list[Any]:
        kept = []
        seen: set[str] = set()
        for listed in await super().list_tools():
            tool = listed.model_dump(by_alias=True, exclude_none=True)
            EDITS
            kept.append(type(listed).model_validate(tool))
        return kept`,
		edits: map[string]string{
			record.UnreachableDefs: `defs, reached = tool["inputSchema"].pop("$defs", {}), nested_schemas(tool["inputSchema"])
for name in (str(s.get("$ref")).removeprefix("#/$defs/").split("/")[0] for s in reached):
    if name in defs:
        reached += nested_schemas(tool["inputSchema"].setdefault("$defs", {}).setdefault(name, defs.pop(name)))`,
			record.Defaults: `for s in nested_schemas([tool["inputSchema"], tool.get("outputSchema")]):
    for key, default in [("required", []), ("additionalProperties", True)]:
        if s.get(key) == default:
            del s[key]`,
			record.Titles: `if tool.get("title") == tool["name"].title().replace("_", " "):
    del tool["title"]
for root in (tool["inputSchema"], tool.get("outputSchema", {})):
    if root.get("title") in (tool["name"] + "Arguments", tool["name"] + "Output"):
        del root["title"]
    for each in nested_schemas(root):
        for key, s in [*each.get("properties", {}).items(), *each.get("$defs", {}).items()]:
            if isinstance(s, dict) and s.get("title") in (key, key.title().replace("_", " ")):
                del s["title"]`,
			record.Dialect: `for root in (tool["inputSchema"], tool.get("outputSchema", {})):
    root.pop("$schema", None)`,
			record.DefaultHints: `hints = {"readOnlyHint": False, "destructiveHint": True, "idempotentHint": False, "openWorldHint": True}
tool["annotations"] = {k: v for k, v in tool.get("annotations", {}).items() if hints.get(k) != v} or None`,
			record.OutputSchemas: `tool.pop("outputSchema", None)`,
			record.NullableAnyOf: `for s in nested_schemas(tool["inputSchema"]):
    for key, p in s.get("properties", {}).items():
        if key not in s.get("required", []) and isinstance(p, dict) and p.get("anyOf", [])[1:] == [{"type": "null"}]:
            rest = {k: v for k, v in p.items() if k != "anyOf" and v is not None}
            s["properties"][key] = p["anyOf"][0] | rest`,
			record.DeprecatedTools: `if tool["name"] in [NAMES]:
    continue`,
			record.LargeEnums: `for s in nested_schemas([tool["inputSchema"], tool.get("outputSchema")]):
    if len(s.get("enum", [])) >= 30:
        del s["enum"]`,
			record.RepeatedDescriptions: `for s in [tool, *nested_schemas([tool["inputSchema"], tool.get("outputSchema")])]:
    if isinstance(s.get("description"), str) and len(s["description"]) >= 40:
        seen.add(s.pop("description") if s["description"] in seen else s["description"])`,
		},
	},
	// The Go SDK generates none of the other causes, so they can only occur in a schema that was written by hand.
	GoSDK: {
		comment: "//",
		frame: `server.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
    return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
        result, err := next(ctx, method, request)
        if list, ok := result.(*mcp.ListToolsResult); ok && err == nil {
            kept := []*mcp.Tool{}
            for _, listed := range list.Tools {
                tool := *listed
                EDITS
                kept = append(kept, &tool)
            }
            list.Tools = kept
        }
        return result, err
    }
})`,
		edits: map[string]string{
			record.OutputSchemas:   `tool.OutputSchema = nil`,
			record.DeprecatedTools: "if slices.Contains([]string{NAMES}, tool.Name) {\n    continue\n}",
		},
	},
}

// fastMCPPackage is the separate fastmcp package for Python. It shares the official SDK's edits, but applies them in a middleware.
const fastMCPPackage = "fastmcp"

func init() {
	l := languages[PythonSDK]
	l.frame = `# Add this to your server with: server.add_middleware(SlimTools())
from copy import deepcopy
from typing import Any

from fastmcp.server.middleware import Middleware as MCPMiddleware


HELPERSclass SlimTools(MCPMiddleware):
    """Removes unnecessary tokens from tools/list responses."""

    async def on_list_tools(self, context: Any, call_next: Any) -> list[Any]:
        kept = []
        seen: set[str] = set()
        for listed in await call_next(context):
            tool = {"name": listed.name, "inputSchema": deepcopy(listed.parameters)}
            EDITS
            kept.append(listed.model_copy(update={"parameters": tool["inputSchema"]}))
        return kept`
	languages[fastMCPPackage] = l
}

// resultSnippets contains code for a tool handler's return value, by cause and SDK.
var resultSnippets = map[string]map[string]string{
	record.Indentation: {TypeScriptSDK: compactInTypeScript, PythonSDK: compactInPython, GoSDK: compactInGo},
	record.Escapes:     {TypeScriptSDK: compactInTypeScript, PythonSDK: compactInPython, GoSDK: compactInGo},
	record.Duplicate: {
		TypeScriptSDK: "return { content }; // omit structuredContent, and remove outputSchema from registerTool",
		PythonSDK:     "@server.tool(structured_output=False)",
		GoSDK:         "// Declare the handler's output type as any.\n" + compactInGo,
	},
}

const (
	compactInTypeScript = `return { content: [{ type: "text", text: JSON.stringify(value) }] };`
	compactInPython     = `return json.dumps(value, separators=(",", ":"), ensure_ascii=False)`
	compactInGo         = `var text strings.Builder
encoder := json.NewEncoder(&text)
encoder.SetEscapeHTML(false)
err := encoder.Encode(value)
return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: strings.TrimSpace(text.String())}}}, nil, err`
)

// Snippet returns code that applies the savings to a tool list in the given SDK, or "" if the SDK has code for none of them.
// serverClass is the class of a Python server, if known.
func Snippet(sdk, serverClass string, savings ...record.Saving) string {
	l := languages[sdk]
	var edits []string
	for _, saving := range savings {
		if edit := l.edits[saving.Cause]; edit != "" {
			edits = append(edits, l.comment+" "+saving.Cause+"\n"+strings.Replace(edit, "NAMES", quotedTools(saving), 1))
		}
	}
	if len(edits) == 0 {
		return ""
	}
	body := strings.Join(edits, "\n")
	before, after, _ := strings.Cut(l.frame, "EDITS")
	indent := before[strings.LastIndex(before, "\n"):]
	code := before + strings.ReplaceAll(body, "\n", indent) + after
	helpers := ""
	for _, helper := range l.helpers {
		if strings.Contains(body, helper[0]) {
			helpers += helper[1]
		}
	}
	code = strings.NewReplacer("HELPERS", helpers, "(SERVER):", "("+cmp.Or(serverClass, "MCPServer")+"):").Replace(code)
	if !strings.Contains(body, "seen.") {
		code = withoutSeen.Replace(code)
	}
	return code
}

var withoutSeen = strings.NewReplacer("    const seen = new Set();\n", "", "        seen: set[str] = set()\n", "")

// quotedTools returns the names of a saving's tools as string literals that are valid in all three languages.
func quotedTools(saving record.Saving) string {
	var names []string
	for _, place := range saving.Places {
		quoted, _ := jsontext.AppendQuote(nil, place.Tool)
		names = append(names, string(quoted))
	}
	return strings.Join(names, ", ")
}
