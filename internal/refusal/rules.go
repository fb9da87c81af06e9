package refusal

import "github.com/mcpfine/mcpfine/internal/warning"

// Date is when the rules were last checked against their sources. They were not tested against the providers' APIs.
const Date = "2026-12-26"

// The providers and clients that reject tools. Records store these names.
const (
	OpenAI     = "OpenAI"
	Anthropic  = "Anthropic"
	Gemini     = "Gemini"
	Strict     = "strict OpenAI-style providers"
	TypeScript = "the TypeScript SDK's client"
)

// Refusers returns the providers and clients in display order.
func Refusers() []string { return []string{OpenAI, Anthropic, Gemini, Strict, TypeScript} }

// Rule is one requirement that a tool must meet to be accepted.
type Rule struct {
	// ID is the ID of the rule's warning. A rule without an ID is only documented, because hosts fix violations themselves.
	ID           string
	Rule, Source string
	By           []string
	// One of these functions finds the violations. Both are nil in a rule without an ID.
	inTool     func(*tool) []fault
	inToolList func(tools int) []fault
}

// Rules lists every rule. "Public reports" are issues in which users quote the provider's error.
var Rules = []Rule{
	{
		ID: warning.RefusedName, By: []string{OpenAI},
		Rule:   "A tool name has at most 64 characters: letters, digits, `_` and `-`.",
		Source: "`FunctionDefinition` in PyPI openai 3.76.1",
		inTool: nameMustMatch(`^[\w-]{1,64}$`),
	},
	{
		ID: warning.RefusedName, By: []string{Anthropic},
		Rule:   "A tool name has at most 128 characters: letters, digits, `_` and `-`.",
		Source: "public reports",
		inTool: nameMustMatch(`^[\w-]{1,128}$`),
	},
	{
		ID: warning.RefusedName, By: []string{Gemini},
		Rule:   "A tool name starts with a letter or `_` and has at most 128 characters: letters, digits, `_`, `-`, `.` and `:`.",
		Source: "`FunctionDeclaration` in PyPI google-genai 3.12.0",
		inTool: nameMustMatch(`^[A-Za-z_][\w.:-]{0,127}$`),
	},
	{
		ID: warning.RefusedToolCount, By: []string{OpenAI},
		Rule:       "A Chat Completions request has at most 128 tools.",
		Source:     "public reports",
		inToolList: moreThan(128),
	},
	{
		ID: warning.RefusedToolCount, By: []string{Gemini},
		Rule:       "A request has at most 512 tools.",
		Source:     "`Tool` in PyPI google-genai 3.12.0",
		inToolList: moreThan(512),
	},
	{
		ID: warning.RefusedRootType, By: []string{OpenAI, Anthropic, Gemini, TypeScript},
		Rule:   "The input schema has the type `object`.",
		Source: "`ToolParam` in PyPI anthropic 2.25.0, `FunctionDeclaration`, `ToolSchema` in the TypeScript SDK, and public reports",
		inTool: inputIsNotObject,
	},
	{
		ID: warning.RefusedRootKeyword, By: []string{OpenAI, Anthropic},
		Rule:   "The input schema has no `oneOf`, `anyOf` or `allOf` at its root.",
		Source: "github.com/makenotion/notion-mcp-server/issues/340",
		inTool: atTheRoot("oneOf", "anyOf", "allOf"),
	},
	{
		ID: warning.RefusedRootKeyword, By: []string{OpenAI},
		Rule:   "The input schema has no `enum` or `not` at its root.",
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
		Rule:   "`items` is a schema object, not `true`.",
		Source: "public reports",
		inTool: anywhere(itemsTrue),
	},
	{
		ID: warning.RefusedPropertyName, By: []string{Anthropic},
		Rule:   "A property name has at most 64 characters: letters, digits, `_`, `.` and `-`.",
		Source: "public reports",
		inTool: anywhere(invalidPropertyNames),
	},
	{
		ID: warning.RefusedInvalidSchema, By: []string{OpenAI, Anthropic},
		Rule:   "Every keyword in the input schema has a valid value, and every `$ref` resolves within the schema.",
		Source: "JSON Schema 2020-12, and public reports",
		inTool: func(t *tool) []fault { return schemaErrors(t.input) },
	},
	{
		ID: warning.RefusedInvalidSchema, By: []string{TypeScript},
		Rule:   "The output schema is valid in the same way. The client compiles it when it lists the tools.",
		Source: "`Client.listTools` in the TypeScript SDK",
		inTool: func(t *tool) []fault { return schemaErrors(t.output) },
	},
	{
		ID: warning.RefusedOutputType, By: []string{TypeScript},
		Rule:   "In protocol version 2025-11-25 and earlier, the output schema has the type `object`.",
		Source: "`ToolSchema` in the TypeScript SDK, and github.com/opentokenz/mcpx/issues/28",
		inTool: outputIsNotObject,
	},
	{
		ID: warning.RefusedBooleanSchema, By: []string{TypeScript},
		Rule:   "No top-level property has `true` or `false` as its schema.",
		Source: "`ToolSchema` in the TypeScript SDK",
		inTool: booleanProperties,
	},
	{
		By:     []string{OpenAI},
		Rule:   "The input schema has `properties` at its root. The spec's own example of a tool without arguments omits it.",
		Source: "public reports",
	},
	{
		By: []string{Gemini},
		Rule: "The input schema has no `$ref`, `$schema`, `const`, `additionalProperties` or list of types. " +
			"This only applies if a host sends it in Gemini's `parameters` field, and not in `parametersJsonSchema`.",
		Source: "`FunctionDeclaration`, and public reports",
	},
}
