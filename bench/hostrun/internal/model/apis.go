package model

import (
	"cmp"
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
	lastResult: func(body *node) (id string, content *node) {
		for _, message := range body.Get("messages").Items() {
			for _, block := range message.Get("content").Items() {
				if block.Get("type").Str() == "tool_result" {
					id, content = block.Get("tool_use_id").Str(), block.Get("content")
				}
			}
		}
		return id, content
	},
	reply: func(c call, model string) (object, []any) {
		block, stop := object{"type": "text", "text": finalText}, "end_turn"
		opening, delta := object{"type": "text", "text": ""}, object{"type": "text_delta", "text": finalText}
		if c.id != "" {
			block, stop = object{"type": "tool_use", "id": c.id, "name": c.tool.Name, "input": jsontext.Value(c.input)}, "tool_use"
			opening = object{"type": "tool_use", "id": c.id, "name": c.tool.Name, "input": object{}}
			delta = object{"type": "input_json_delta", "partial_json": c.input}
		}
		usage := object{"input_tokens": 1, "output_tokens": 1}
		message := func(stop any, content ...object) object {
			return object{
				"id": "msg" + c.id, "type": "message", "role": "assistant", "model": model, "content": content, "stop_reason": stop,
				"usage": usage,
			}
		}
		return message(stop, block), []any{
			object{"type": "message_start", "message": message(nil)},
			object{"type": "content_block_start", "index": 0, "content_block": opening},
			object{"type": "content_block_delta", "index": 0, "delta": delta},
			object{"type": "content_block_stop", "index": 0},
			object{"type": "message_delta", "delta": object{"stop_reason": stop}, "usage": usage},
			object{"type": "message_stop"},
		}
	},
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
	lastResult: func(body *node) (id string, content *node) {
		for _, item := range body.Get("input").Items() {
			if strings.HasSuffix(item.Get("type").Str(), "_output") {
				id, content = item.Get("call_id").Str(), cmp.Or(item.Get("output"), item.Get("tools"))
			}
		}
		return id, content
	},
	reply: func(c call, _ string) (object, []any) {
		item := object{"type": "function_call", "call_id": c.id, "name": c.tool.Name, "arguments": c.input}
		switch {
		case c.id == "":
			item = object{"type": "message", "role": "assistant", "content": []object{{"type": "output_text", "text": finalText}}}
		case c.tool.kind == "custom":
			item = object{"type": "custom_tool_call", "call_id": c.id, "name": c.tool.Name, "input": c.input}
		case c.tool.kind == "tool_search":
			item = object{"type": "tool_search_call", "call_id": c.id, "execution": "client", "arguments": jsontext.Value(c.input)}
		}
		if c.tool.Namespace != "" {
			item["namespace"] = c.tool.Namespace
		}
		whole := object{
			"id": "resp" + c.id, "status": "completed", "output": []object{item},
			"usage": object{"input_tokens": 1, "output_tokens": 1, "total_tokens": 2},
		}
		return whole, []any{
			object{"type": "response.created", "response": object{"id": whole["id"]}},
			object{"type": "response.output_item.done", "output_index": 0, "item": item},
			object{"type": "response.completed", "response": whole},
		}
	},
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
	lastResult: func(body *node) (id string, content *node) {
		for _, message := range body.Get("messages").Items() {
			if message.Get("role").Str() == "tool" {
				id, content = message.Get("tool_call_id").Str(), message.Get("content")
			}
		}
		return id, content
	},
	reply: func(c call, model string) (object, []any) {
		message, stop := object{"role": "assistant", "content": finalText}, "stop"
		if c.id != "" {
			function := object{"name": c.tool.Name, "arguments": c.input}
			message = object{"role": "assistant",
				"tool_calls": []object{{"index": 0, "id": c.id, "type": "function", "function": function}}}
			stop = "tool_calls"
		}
		completion := func(kind, key string) object {
			return object{
				"id": "chat" + c.id, "object": kind, "created": 1, "model": model,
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
	lastResult: func(body *node) (id string, content *node) {
		for _, turn := range body.Get("contents").Items() {
			for _, part := range turn.Get("parts").Items() {
				if answer := part.Get("functionResponse"); answer != nil {
					id, content = answer.Get("id").Str(), answer.Get("response")
				}
			}
		}
		return id, content
	},
	reply: func(c call, _ string) (object, []any) {
		part := object{"text": finalText}
		if c.id != "" {
			part = object{"functionCall": object{"id": c.id, "name": c.tool.Name, "args": jsontext.Value(c.input)}}
		}
		whole := object{
			"candidates":    []object{{"content": object{"role": "model", "parts": []object{part}}, "finishReason": "STOP"}},
			"usageMetadata": object{"promptTokenCount": 1, "candidatesTokenCount": 1, "totalTokenCount": 2},
		}
		return whole, []any{whole}
	},
}
