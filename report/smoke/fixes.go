package smoke

import (
	"cmp"

	"github.com/mcpfine/mcpfine/bench/record"
)

// fixes has the advice for each finding, by SDK or by runtime. The empty key is for any other server.
var fixes = map[string]map[string]string{
	record.SmokeErrorAsSuccess: {
		"":                                       "Fix: set isError to true in the result when the backend fails.",
		"node":                                   "Fix: return { isError: true, content } when the request fails or response.ok is false.",
		"mcp":                                    "Fix: raise ToolError(message) instead of returning the error's text.",
		"fastmcp":                                "Fix: raise fastmcp.exceptions.ToolError(message) instead of returning the error's text.",
		"github.com/modelcontextprotocol/go-sdk": "Fix: return a CallToolResult with IsError: true when the backend fails.",
		"github.com/mark3labs/mcp-go":            "Fix: return mcp.NewToolResultError(message) when the backend fails.",
	},
	record.SmokeNoTimeout: {
		"":       "Fix: give every request a timeout that is shorter than the client's.",
		"node":   "Fix: pass signal: AbortSignal.timeout(30_000) to fetch, or timeout: 30_000 to axios.",
		"python": "Fix: pass timeout=30 with every request, and limit the retries. requests and urllib have no timeout by default.",
		"native": "Fix: give the HTTP client a timeout. In Go, use &http.Client{Timeout: 30 * time.Second}.",
	},
	record.SmokeRetryStorm: {
		"": "Fix: retry only a few times, double the wait each time, and wait at least as long as Retry-After says.",
	},
	record.SmokeCrash: {
		"":       "Fix: catch the error in the tool's handler, and return it with isError.",
		"node":   "Fix: await or catch every promise that the handler starts, and return errors with isError.",
		"native": "Fix: check arguments and responses before using them. In Go, also recover from panics in handlers.",
	},
	record.SmokeErrorLeaks: {
		"": "Fix: log the details to stderr, and return only what failed and what the model can do about it.",
	},
	record.SmokeOutputSchema: {
		"": "Fix: return structuredContent that matches the outputSchema, or correct the schema.",
	},
	record.SmokeReadOnlyWrites: {
		"": "Fix: remove readOnlyHint, because hosts may run a read-only tool without asking the user.",
	},
	record.SmokeHiddenFailure: {
		"": "That is fine if the request is optional. Otherwise, return the failure with isError.",
	},
}

func fix(id string, server *record.Identity) string {
	server = cmp.Or(server, &record.Identity{})
	for _, key := range []string{server.SDK, server.Runtime} {
		// FastMCP is also the name of an npm package.
		if advice := fixes[id][key]; key != "" && advice != "" && (key != "fastmcp" || server.Runtime == "python") {
			return advice
		}
	}
	return fixes[id][""]
}
