// Package advice words what was found in a catalogue or a result as a step to take, in the terms of the server's SDK.
package advice

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/jsontree"
	"github.com/mcpfine/mcpfine/internal/lazy"
)

// The SDKs for which advice has its own wording.
const (
	PythonSDK     = "python"
	TypeScriptSDK = "typescript"
	GoSDK         = "go"
)

// SDKOf names an SDK only by a mark that no other leaves on a definition. A draft-07 schema or the
// order of keys is none, since many servers have those.
func SDKOf(tool *jsontree.Node) string {
	switch schema := tool.Get("inputSchema"); {
	case schema.Get("title").Str() == tool.Get("name").Str()+"Arguments":
		return PythonSDK
	case tool.Get("execution", "taskSupport").Str() == "forbidden" && strings.Contains(schema.Get("$schema").Str(), "draft-07"):
		return TypeScriptSDK
	}
	return ""
}

// OnCatalogue words a catalogue's advice, and gives its snippets, for the SDK that its server is known to use.
func OnCatalogue(sdk string, tools *record.Tools) {
	tools.SDK = sdk
	for i, saving := range tools.Savings {
		tools.Savings[i].Advice = advise(saving, sdk)
		tools.Savings[i].Snippet = Snippet(sdk, tools.ServerClass, saving)
	}
}

// OnResult gives the snippets for one result.
func OnResult(sdk string, payload *record.Payload) {
	for i, saving := range payload.Savings {
		payload.Savings[i].Snippet = resultSnippets[saving.Cause][sdk]
	}
}

// wordings say what to change, by cause and SDK. The empty SDK is for any other.
var wordings = map[string]map[string]string{
	record.UnreachableDefs: {"": "Attach to each tool only the definitions that its $ref values reach."},
	record.Dialect: {
		"":            "These schemas mean the same without it, but some hosts pick their validator by it. Try yours first.",
		TypeScriptSDK: "A conversion from zod adds it, if you use one. Some hosts pick their validator by it, so try yours first.",
	},
	record.Defaults: {
		"":            "Leave out the keys that have their default value.",
		TypeScriptSDK: "registerTool adds execution, which says only what the spec assumes.",
	},
	record.DefaultHints: {
		"":    "The spec gives them these values anyway, but hosts decide when to ask the user from the hints that are present.",
		GoSDK: "ToolAnnotations always writes readOnlyHint and idempotentHint. Hosts decide when to ask the user from such hints.",
	},
	record.Titles: {
		"":        "Leave out a title that only spells the name.",
		PythonSDK: "Pydantic derives them from the names.",
	},
	record.OutputSchemas: {
		"":            "Leave it out unless a client validates structuredContent.",
		PythonSDK:     "It is derived from the return type; pass structured_output=False to tool().",
		TypeScriptSDK: "Leave outputSchema out of registerTool unless a client validates the result.",
		GoSDK:         "It is derived from the handler's output type; make that type any.",
	},
	record.RepeatedDescriptions: {"": "Say it once, in the server's instructions, or shorten it."},
	record.NullableAnyOf: {
		"": "An argument that may be left out need not also allow null. Some models are shown no type for an anyOf.",
	},
	record.DeprecatedTools: {"": "Stop listing it. It can still answer those who call it by name."},
	record.LargeEnums:      {"": "Take a plain string, and name the valid values in the error."},
	record.Indentation: {
		"": "Write compact JSON.",
	},
	record.Escapes: {
		"": "Write the characters themselves: ensure_ascii=False in Python, SetEscapeHTML(false) in Go.",
	},
	record.EncodedFile:    {"": "Send it as an image, audio or resource block. As text, a model cannot see it, and pays for each letter."},
	record.EmptyValues:    {"": "Leave out the members that are null or empty."},
	record.RepeatedValues: {"": "Give it once, beside the rows, or leave it out."},
	record.RepeatedKeys:   {"": "Write the rows as a table or as CSV, with the keys once."},
	record.Duplicate: {
		"": "The result is sent twice. The spec advises that, for older clients; unless yours need both, send the text alone.",
	},
}

// blamedPaths has, for the advice that blames an SDK, the only paths that the SDK writes by itself.
var blamedPaths = map[string]func() *regexp.Regexp{
	record.Defaults:     lazy.Regexp(`^execution`),
	record.DefaultHints: lazy.Regexp(`^annotations($|\.(readOnlyHint|idempotentHint)$)`),
	record.Titles:       lazy.Regexp(`^(in|out)putSchema\.`),
}

// General is the advice against a cause for a server of any SDK.
func General(cause string) string { return wordings[cause][""] }

// advise blames an SDK only for what was found.
func advise(saving record.Saving, sdk string) string {
	general, ofSDK := General(saving.Cause), wordings[saving.Cause][sdk]
	blamed := blamedPaths[saving.Cause]
	if blamed == nil || ofSDK == "" || sdk == "" {
		return cmp.Or(ofSDK, general)
	}
	var paths []string
	for _, place := range saving.Places {
		paths = append(paths, place.Paths...)
	}
	switch others := slices.DeleteFunc(slices.Clone(paths), blamed().MatchString); len(others) {
	case len(paths):
		return general
	case 0:
		return ofSDK
	}
	if saving.Safe {
		return ofSDK + " " + general
	}
	return ofSDK
}
