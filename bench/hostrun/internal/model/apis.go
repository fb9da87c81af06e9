package model

import (
	"cmp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

const finalText = "Done."

func declared(tool *node, schemaKeys ...string) Tool {
	t := Tool{Name: tool.Get("name").Str(), Description: tool.Get("description").Str()}
	for _, key := range schemaKeys {
		t.Schema = cmp.Or(t.Schema, tool.Get(key))
	}
	return t
}

// messages is Anthropic's Messages API.
var messages = api{
	pathContains: "/messages",
	tools: func(body *node) (tools []Tool) {
		for _, tool := range body.Get("tools").Items() {
			tools = append(tools, declared(tool, "input_schema"))
		}
		return tools
	},
	results: func(body *node, found func(string, *node)) {
		for _, message := range body.Get("messages").Items() {
			for _, block := range message.Get("content").Items() {
				if block.Get("type").Str() == "tool_result" {
					found(block.Get("tool_use_id").Str(), block.Get("content"))
				}
			}
		}
	},
	reply: func(calls []call, model string) (object, []any) {
		var blocks []object
		var events []any
		add := func(block, opening, delta object) {
			events = append(events, object{"type": "content_block_start", "index": len(blocks), "content_block": opening},
				object{"type": "content_block_delta", "index": len(blocks), "delta": delta},
				object{"type": "content_block_stop", "index": len(blocks)})
			blocks = append(blocks, block)
		}
		stop := "tool_use"
		for _, c := range calls {
			add(object{"type": "tool_use", "id": c.id, "name": c.tool.Name, "input": jsontext.Value(c.input)},
				object{"type": "tool_use", "id": c.id, "name": c.tool.Name, "input": object{}},
				object{"type": "input_json_delta", "partial_json": c.input})
		}
		if len(calls) == 0 {
			add(object{"type": "text", "text": finalText}, object{"type": "text", "text": ""},
				object{"type": "text_delta", "text": finalText})
			stop = "end_turn"
		}
		usage := object{"input_tokens": 1, "output_tokens": 1}
		message := func(stop any, content ...object) object {
			return object{
				"id": "msg" + firstID(calls), "type": "message", "role": "assistant", "model": model, "content": content,
				"stop_reason": stop, "usage": usage,
			}
		}
		return message(stop, blocks...), slices.Concat([]any{object{"type": "message_start", "message": message(nil)}}, events, []any{
			object{"type": "message_delta", "delta": object{"stop_reason": stop}, "usage": usage}, object{"type": "message_stop"},
		})
	},
}

// firstID returns a text that makes the id of a response unique.
func firstID(calls []call) string {
	if len(calls) == 0 {
		return ""
	}
	return calls[0].id
}

// responses is OpenAI's Responses API. Tools can also appear in the input items, and can be grouped in namespaces.
var responses = api{
	pathContains: "/responses",
	tools: func(body *node) []Tool {
		tools := inNamespace("", body.Get("tools"))
		for _, item := range body.Get("input").Items() {
			tools = append(tools, inNamespace("", item.Get("tools"))...)
		}
		return tools
	},
	results: func(body *node, found func(string, *node)) {
		for _, item := range body.Get("input").Items() {
			if strings.HasSuffix(item.Get("type").Str(), "_output") {
				found(item.Get("call_id").Str(), cmp.Or(item.Get("output"), item.Get("tools")))
			}
		}
	},
	reply: func(calls []call, _ string) (object, []any) {
		var items []object
		for _, c := range calls {
			items = append(items, outputItem(c))
		}
		if len(calls) == 0 {
			items = []object{{"type": "message", "role": "assistant", "content": []object{{"type": "output_text", "text": finalText}}}}
		}
		whole := object{
			"id": "resp" + firstID(calls), "status": "completed", "output": items,
			"usage": object{"input_tokens": 1, "output_tokens": 1, "total_tokens": 2},
		}
		events := []any{object{"type": "response.created", "response": object{"id": whole["id"]}}}
		for i, item := range items {
			events = append(events, object{"type": "response.output_item.done", "output_index": i, "item": item})
		}
		return whole, append(events, object{"type": "response.completed", "response": whole})
	},
}

func outputItem(c call) object {
	item := object{"type": "function_call", "call_id": c.id, "name": c.tool.Name, "arguments": c.input}
	switch c.tool.kind {
	case "custom":
		item = object{"type": "custom_tool_call", "call_id": c.id, "name": c.tool.Name, "input": c.input}
	case "tool_search":
		item = object{"type": "tool_search_call", "call_id": c.id, "execution": "client", "arguments": jsontext.Value(c.input)}
	}
	if c.tool.Namespace != "" {
		item["namespace"] = c.tool.Namespace
	}
	return item
}

// ToolsIn returns the tools in the result of a tool search, best match first.
func ToolsIn(result *node) (tools []Tool) {
	for _, item := range result.Items() {
		if name := item.Get("tool_name"); name != nil { // Anthropic's API has references in place of definitions.
			tools = append(tools, Tool{Name: name.Str()})
		} else if item.Get("name") != nil {
			tools = append(tools, inNamespace("", &node{Kind: '[', Children: []*node{item}})...)
		}
	}
	return tools
}

func inNamespace(namespace string, listed *node) (tools []Tool) {
	for _, tool := range listed.Items() {
		t := declared(tool, "parameters")
		t.Namespace, t.kind = namespace, tool.Get("type").Str()
		t.Name = cmp.Or(t.Name, t.kind) // a built-in tool has only a type
		if t.kind == "namespace" {
			tools = append(tools, inNamespace(t.Name, tool.Get("tools"))...)
		} else {
			tools = append(tools, t)
		}
	}
	return tools
}

// chatCompletions is OpenAI's Chat Completions API, which most other providers also support.
var chatCompletions = api{
	pathContains: "/chat/completions",
	tools: func(body *node) (tools []Tool) {
		for _, tool := range body.Get("tools").Items() {
			tools = append(tools, declared(tool.Get("function"), "parameters"))
		}
		return tools
	},
	results: func(body *node, found func(string, *node)) {
		for _, message := range body.Get("messages").Items() {
			if message.Get("role").Str() == "tool" {
				found(message.Get("tool_call_id").Str(), message.Get("content"))
			}
		}
	},
	reply: func(calls []call, model string) (object, []any) {
		message, stop := object{"role": "assistant", "content": finalText}, "stop"
		var toolCalls []object
		for i, c := range calls {
			function := object{"name": c.tool.Name, "arguments": c.input}
			toolCalls = append(toolCalls, object{"index": i, "id": c.id, "type": "function", "function": function})
			message, stop = object{"role": "assistant", "tool_calls": toolCalls}, "tool_calls"
		}
		completion := func(kind, key string) object {
			return object{
				"id": "chat" + firstID(calls), "object": kind, "created": 1, "model": model,
				"choices": []object{{"index": 0, key: message, "finish_reason": stop}},
				"usage":   object{"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2},
			}
		}
		return completion("chat.completion", "message"), []any{completion("chat.completion.chunk", "delta"), "[DONE]"}
	},
}

// generateContent is Google's Gemini API. The pattern omits the first letter, so that it also matches streamGenerateContent.
var generateContent = api{
	pathContains: "enerateContent",
	tools: func(body *node) (tools []Tool) {
		for _, group := range body.Get("tools").Items() {
			for _, tool := range group.Get("functionDeclarations").Items() {
				tools = append(tools, declared(tool, "parametersJsonSchema", "parameters"))
			}
		}
		return tools
	},
	results: func(body *node, found func(string, *node)) {
		for _, turn := range body.Get("contents").Items() {
			for _, part := range turn.Get("parts").Items() {
				if answer := part.Get("functionResponse"); answer != nil {
					found(answer.Get("id").Str(), answer.Get("response"))
				}
			}
		}
	},
	reply: func(calls []call, _ string) (object, []any) {
		var parts []object
		for _, c := range calls {
			parts = append(parts, object{"functionCall": object{"id": c.id, "name": c.tool.Name, "args": jsontext.Value(c.input)}})
		}
		if len(calls) == 0 {
			parts = []object{{"text": finalText}}
		}
		whole := object{
			"candidates":    []object{{"content": object{"role": "model", "parts": parts}, "finishReason": "STOP"}},
			"usageMetadata": object{"promptTokenCount": 1, "candidatesTokenCount": 1, "totalTokenCount": 2},
		}
		return whole, []any{whole}
	},
}
