// Package advice turns the savings found in a tool list or a result into instructions and code for the server's SDK.
package advice

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/jsontree"
	"github.com/mcpfine/mcpfine/internal/lazy"
)

// The SDKs that have their own advice.
const (
	PythonSDK     = "python"
	TypeScriptSDK = "typescript"
	GoSDK         = "go"
)

// SDKOf identifies the SDK that generated a tool definition, or returns "". It relies only on traits that are unique to one SDK.
// A draft-07 schema or the order of keys is not enough, because many servers share those.
func SDKOf(tool *jsontree.Node) string {
	switch schema := tool.Get("inputSchema"); {
	case schema.Get("title").Str() == tool.Get("name").Str()+"Arguments":
		return PythonSDK
	case tool.Get("execution", "taskSupport").Str() == "forbidden" && strings.Contains(schema.Get("$schema").Str(), "draft-07"):
		return TypeScriptSDK
	}
	return ""
}

// ForToolList records the server's SDK and sets the advice and the snippet of each saving for that SDK.
func ForToolList(sdk string, tools *record.Tools) {
	tools.SDK = sdk
	for i, saving := range tools.Savings {
		tools.Savings[i].Advice = advise(saving, sdk)
		tools.Savings[i].Snippet = Snippet(sdk, tools.ServerClass, saving)
	}
}

// ForResult sets the snippet of each saving in a result.
func ForResult(sdk string, payload *record.Payload) {
	for i, saving := range payload.Savings {
		payload.Savings[i].Snippet = resultSnippets[saving.Cause][sdk]
	}
}

// instructions contains the advice for each cause, by SDK. The empty SDK is the fallback. Reports quote an entry without its cause,
// so each entry must be a complete instruction.
var instructions = map[string]map[string]string{
	record.UnreachableDefs: {"": "Remove the $defs entries that no $ref in the same schema points to."},
	record.Dialect: {
		"":            "Remove $schema from the tool schemas, which mean the same without it. " + dialectCaveat,
		TypeScriptSDK: "Remove $schema from the tool schemas (converting from zod adds it). " + dialectCaveat,
	},
	record.Defaults: {
		"":            `Remove the keywords that only repeat a default of the specification, such as "additionalProperties": true.`,
		TypeScriptSDK: `Remove the "execution" key that registerTool adds to each tool. It only repeats the default.`,
	},
	record.DefaultHints: {
		"":    "Remove the annotation hints that are set to their default value. " + hintsCaveat,
		GoSDK: "Remove readOnlyHint and idempotentHint where they are false (ToolAnnotations always writes them). " + hintsCaveat,
	},
	record.Titles: {
		"":        `Remove each "title" that only repeats the name of its tool or property.`,
		PythonSDK: `Remove the "title" keys that Pydantic generates from the names in each schema.`,
	},
	record.OutputSchemas: {
		"":            "Remove outputSchema from the tools" + unlessValidated,
		PythonSDK:     "Pass structured_output=False to tool() to remove the outputSchema derived from the return type" + unlessValidated,
		TypeScriptSDK: "Remove outputSchema from your registerTool calls" + unlessValidated,
		GoSDK:         `Change each handler's output type to "any" to remove its outputSchema` + unlessValidated,
	},
	record.RepeatedDescriptions: {"": "Shorten the descriptions that appear more than once, or move them to the server's instructions."},
	record.NullableAnyOf: {
		"": `Replace "anyOf": [type, null] with the plain type in optional arguments. ` +
			"Some prompt formats drop anyOf, so the model does not see the type.",
	},
	record.DeprecatedTools: {"": "Remove deprecated tools from tools/list. The server can still handle calls to them by name."},
	record.LargeEnums: {
		"": "Replace enums of 30 or more values with a plain string, and list the valid values in the error message.",
	},
	record.Indentation: {"": "Return compact JSON, without indentation."},
	record.Escapes: {
		"": `Return characters without \u escapes: use ensure_ascii=False in Python, or SetEscapeHTML(false) in Go.`,
	},
	record.EncodedFile: {
		"": "Return the file as an image, audio or resource block. A model cannot read base64 text, which still costs tokens.",
	},
	record.EmptyValues:    {"": "Omit null and empty fields from the result."},
	record.RepeatedValues: {"": "Move the values that are the same in every row out of the rows, or omit them."},
	record.RepeatedKeys:   {"": "Return the rows as a table or as CSV, so that each key appears only once."},
	record.Duplicate: {
		"": "Return only the text if none of your clients reads structuredContent. Otherwise keep both, as the spec recommends.",
	},
}

const (
	dialectCaveat   = "Test with your hosts first, because some use it to choose a validator."
	hintsCaveat     = "Test with your hosts first, because they use the hints that are present to decide when to ask the user."
	unlessValidated = ", unless a client validates structuredContent."
)

// sdkPaths matches, for each cause whose advice names an SDK as the source, the paths that the SDK generates by itself.
var sdkPaths = map[string]func() *regexp.Regexp{
	record.Defaults:     lazy.Regexp(`^execution`),
	record.DefaultHints: lazy.Regexp(`^annotations($|\.(readOnlyHint|idempotentHint)$)`),
	record.Titles:       lazy.Regexp(`^(in|out)putSchema\.`),
}

// General returns the advice for a cause that applies to any SDK.
func General(cause string) string { return instructions[cause][""] }

// advise returns the advice for a saving. It names the SDK as the source only if the SDK generates some of the paths that were found.
func advise(saving record.Saving, sdk string) string {
	general, ofSDK := General(saving.Cause), instructions[saving.Cause][sdk]
	sdkPath := sdkPaths[saving.Cause]
	if sdkPath == nil || ofSDK == "" || sdk == "" {
		return cmp.Or(ofSDK, general)
	}
	generated, handwritten := 0, 0
	for _, place := range saving.Places {
		for _, path := range place.Paths {
			if sdkPath().MatchString(path) {
				generated++
			} else {
				handwritten++
			}
		}
	}
	if generated == 0 {
		return general
	}
	if handwritten > 0 && saving.Safe {
		return ofSDK + " " + general
	}
	return ofSDK
}
