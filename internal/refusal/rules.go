package refusal

import "github.com/mcpfine/mcpfine/internal/warning"

// Date is when the rules were last held against their sources. No provider was asked.
const Date = "2026-12-26"

// Those who refuse.
const (
	OpenAI     = "OpenAI"
	Anthropic  = "Anthropic"
	Gemini     = "Gemini"
	Strict     = "strict OpenAI-style providers"
	TypeScript = "the TypeScript SDK's client"
)

// Refusers lists them in the order shown.
func Refusers() []string { return []string{OpenAI, Anthropic, Gemini, Strict, TypeScript} }

// Rule is one reason for which a tool is refused.
type Rule struct {
	// ID is its warning's. A rule without one is only a note, since hosts mend what breaks it.
	ID           string
	Rule, Source string
	By           []string
	// One of these finds the faults, unless it is a note.
	inTool      func(*tool) []fault
	inCatalogue func(tools int) []fault
}

// Rules is the whole table. "Public reports" are issues in which users quote the provider's error.
var Rules = []Rule{
	{
		ID: warning.RefusedName, By: []string{OpenAI},
		Rule:   "A name has up to 64 letters, digits, `_` and `-`.",
		Source: "`FunctionDefinition` in PyPI openai 3.76.1",
		inTool: nameOutside(`^[\w-]{1,64}$`),
	},
	{
		ID: warning.RefusedName, By: []string{Anthropic},
		Rule:   "A name has up to 128 letters, digits, `_` and `-`.",
		Source: "public reports",
		inTool: nameOutside(`^[\w-]{1,128}$`),
	},
	{
		ID: warning.RefusedName, By: []string{Gemini},
		Rule:   "A name starts with a letter or `_`, may also have `.` and `:`, and has up to 128 characters.",
		Source: "`FunctionDeclaration` in PyPI google-genai 3.12.0",
		inTool: nameOutside(`^[A-Za-z_][\w.:-]{0,127}$`),
	},
	{
		ID: warning.RefusedToolCount, By: []string{OpenAI},
		Rule:        "A request to Chat Completions has up to 128 tools.",
		Source:      "public reports",
		inCatalogue: moreThan(128),
	},
	{
		ID: warning.RefusedToolCount, By: []string{Gemini},
		Rule:        "A request has up to 512 tools.",
		Source:      "`Tool` in PyPI google-genai 3.12.0",
		inCatalogue: moreThan(512),
	},
	{
		ID: warning.RefusedRootType, By: []string{OpenAI, Anthropic, Gemini, TypeScript},
		Rule:   "The input schema has the type `object`.",
		Source: "`ToolParam` in PyPI anthropic 2.25.0, `FunctionDeclaration`, `ToolSchema` in the TypeScript SDK, and public reports",
		inTool: inputIsNoObject,
	},
	{
		ID: warning.RefusedRootKeyword, By: []string{OpenAI, Anthropic},
		Rule:   "The input schema has no `oneOf`, `anyOf` or `allOf` at its root.",
		Source: "github.com/makenotion/notion-mcp-server/issues/340",
		inTool: atTheRoot("oneOf", "anyOf", "allOf"),
	},
	{
		ID: warning.RefusedRootKeyword, By: []string{OpenAI},
		Rule:   "Nor has it `enum` or `not` there.",
		Source: "public reports",
		inTool: atTheRoot("enum", "not"),
	},
	{
		ID: warning.RefusedArrayItems, By: []string{OpenAI, Gemini},
		Rule:   "Every array has `items`.",
		Source: "github.com/spacelift-io/spacectl/issues/402 and github.com/backstage/backstage/issues/34038",
		inTool: anywhere(arrayWithoutItems),
	},
	{
		ID: warning.RefusedBooleanItems, By: []string{Strict},
		Rule:   "`items` is a schema, and not `true`.",
		Source: "public reports",
		inTool: anywhere(itemsTrue),
	},
	{
		ID: warning.RefusedPropertyName, By: []string{Anthropic},
		Rule:   "A property's name has up to 64 letters, digits, `_`, `.` and `-`.",
		Source: "public reports",
		inTool: anywhere(oddPropertyNames),
	},
	{
		ID: warning.RefusedInvalidSchema, By: []string{OpenAI, Anthropic},
		Rule:   "Every keyword of the input schema has a value of the right kind, and every `$ref` leads to a schema in it.",
		Source: "JSON Schema 2020-12, and public reports",
		inTool: func(t *tool) []fault { return broken(t.input) },
	},
	{
		ID: warning.RefusedInvalidSchema, By: []string{TypeScript},
		Rule:   "The same holds of the output schema, which the client compiles when it lists the tools.",
		Source: "`Client.listTools` in the TypeScript SDK",
		inTool: func(t *tool) []fault { return broken(t.output) },
	},
	{
		ID: warning.RefusedOutputType, By: []string{TypeScript},
		Rule:   "In the legacy era, the output schema has the type `object`.",
		Source: "`ToolSchema` in the TypeScript SDK, and github.com/opentokenz/mcpx/issues/28",
		inTool: outputIsNoObject,
	},
	{
		ID: warning.RefusedBooleanSchema, By: []string{TypeScript},
		Rule:   "No property at the root of a schema is `true` or `false`.",
		Source: "`ToolSchema` in the TypeScript SDK",
		inTool: booleanProperties,
	},
	{
		By:     []string{OpenAI},
		Rule:   "The root has `properties`. The spec's own form for a tool without arguments has none.",
		Source: "public reports",
	},
	{
		By:     []string{Gemini},
		Rule:   "`parameters` takes no `$ref`, `$schema`, `const`, `additionalProperties` or list of types. `parametersJsonSchema` does.",
		Source: "`FunctionDeclaration`, and public reports",
	},
}
