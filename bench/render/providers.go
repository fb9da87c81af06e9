package render

import (
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/internal/jsontree"
)

// provider is an API that counts the tokens in a request. The requests match those of the provider's own Python SDK.
type provider struct {
	name string
	// keyVariable and baseVariable are the environment variables that the SDK reads. base is the URL if baseVariable is not set.
	keyVariable, baseVariable, base string
	path                            func(model string) string
	header                          func(key string) http.Header
	// body builds the request, omitting the tools field if there are no tools.
	body func(model string, tools []*jsontree.Node) object
	// countKey is the response field that contains the count.
	countKey string
}

const greeting = "hi"

var providers = []provider{
	{
		name:         "anthropic",
		keyVariable:  "ANTHROPIC_API_KEY",
		baseVariable: "ANTHROPIC_BASE_URL",
		base:         "https://api.anthropic.com",
		path:         func(string) string { return "/v1/messages/count_tokens" },
		header: func(key string) http.Header {
			return http.Header{"X-Api-Key": {key}, "Anthropic-Version": {"2023-06-01"}}
		},
		body:     anthropicBody,
		countKey: "input_tokens",
	},
	{
		name:         "openai",
		keyVariable:  "OPENAI_API_KEY",
		baseVariable: "OPENAI_BASE_URL",
		base:         "https://api.openai.com/v1",
		path:         func(string) string { return "/responses/input_tokens" },
		header:       func(key string) http.Header { return http.Header{"Authorization": {"Bearer " + key}} },
		body:         openAIBody,
		countKey:     "input_tokens",
	},
	{
		name:         "gemini",
		keyVariable:  "GEMINI_API_KEY",
		baseVariable: "GOOGLE_GEMINI_BASE_URL",
		base:         "https://generativelanguage.googleapis.com",
		path: func(model string) string {
			return "/v1beta/models/" + url.PathEscape(bareGemini(model)) + ":countTokens"
		},
		header:   func(key string) http.Header { return http.Header{"X-Goog-Api-Key": {key}} },
		body:     geminiBody,
		countKey: "totalTokens",
	},
}

func providerNamed(name string) *provider {
	if i := slices.IndexFunc(providers, func(p provider) bool { return p.name == name }); i >= 0 {
		return &providers[i]
	}
	return nil
}

func functions(tools []*jsontree.Node, schemaKey string, more object) (declared []object) {
	for _, tool := range tools {
		declared = append(declared, function(tool, schemaKey))
		maps.Copy(declared[len(declared)-1], more)
	}
	return declared
}

func anthropicBody(model string, tools []*jsontree.Node) object {
	body := object{"model": model, "messages": []object{{"role": "user", "content": greeting}}}
	if len(tools) > 0 {
		body["tools"] = functions(tools, "input_schema", nil)
	}
	return body
}

func openAIBody(model string, tools []*jsontree.Node) object {
	body := object{"model": model, "input": greeting}
	if len(tools) > 0 {
		body["tools"] = functions(tools, "parameters", object{"type": "function", "strict": false})
	}
	return body
}

func bareGemini(model string) string { return strings.TrimPrefix(model, "models/") }

func geminiBody(model string, tools []*jsontree.Node) object {
	request := object{"model": "models/" + bareGemini(model), "contents": []object{{"role": "user", "parts": []object{{"text": greeting}}}}}
	if len(tools) > 0 {
		request["tools"] = []object{{"functionDeclarations": functions(tools, "parametersJsonSchema", nil)}}
	}
	return object{"generateContentRequest": request}
}
