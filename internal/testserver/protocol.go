package main

import (
	"cmp"
	"encoding/json"
	"os"
	"slices"
	"strings"
	"sync/atomic"
)

const (
	legacy = "2025-11-25"
	modern = "2026-07-28"
	meta   = "io.modelcontextprotocol/"
)

type request struct {
	ID     json.RawMessage
	Method string
	Params struct {
		Meta                       object `json:"_meta"`
		ProtocolVersion, Name, URI string
		Cursor                     *string
		Capabilities, Arguments    object
	}
}

func (r *request) isModern() bool { return r.Params.Meta != nil && !has("legacy-only") }

type failure struct {
	Code    int    `json:"code"`
	Message string `json:"message"`
	Data    any    `json:"data,omitempty"`
}

// connection is the state of one client: the whole process over stdio, or a session or single request over HTTP.
type connection struct {
	send     func(object)
	answered chan struct{}
	opened   atomic.Bool
	hasRoots atomic.Bool
	counter  atomic.Int64
}

var serverInfo = object{"name": "testserver", "version": "1.0.0"}

// handle returns the reply to r, or nil if no reply should be sent.
func (c *connection) handle(r *request) object {
	if r.Method == "" {
		c.answered <- struct{}{}
	}
	if r.ID == nil || r.Method == "" {
		return nil
	}
	answer := c.legacy
	if r.isModern() {
		answer = c.modern
	}
	result, failed := answer(r)
	reply := object{"id": r.ID}
	if has("id-echoed") {
		reply["id"] = strings.Trim(string(r.ID), `"`)
	}
	switch {
	case failed != nil && failed.Code == -32601 && has("mute"):
		return nil
	case failed != nil:
		reply["error"] = failed
	case result == nil:
		return nil
	default:
		reply["result"] = result
	}
	return reply
}

// unless returns right, or wrong if the fault is enabled.
func unless[T any](fault string, right, wrong T) T {
	if has(fault) {
		return wrong
	}
	return right
}

func capabilities() object {
	return unless("no-tools", object{"tools": object{"listChanged": has("late") || has("changing")}, "resources": object{},
		"prompts": object{}}, object{})
}

func (c *connection) legacy(r *request) (object, *failure) {
	switch {
	case has("modern-only"):
		return nil, &failure{-32022, "Unsupported protocol version",
			unless[any]("initialize-names-versions", object{"supported": []string{modern}, "requested": legacy}, nil)}
	case r.Method == "initialize":
		c.opened.Store(true)
		c.hasRoots.Store(r.Params.Capabilities["roots"] != nil)
		result := object{
			"protocolVersion": unless("version-negotiated", legacy, r.Params.ProtocolVersion), "capabilities": capabilities(),
			"serverInfo":   unless[any]("initialize", serverInfo, nil),
			"instructions": cmp.Or(faults["instructions"], "Add before you echo."),
		}
		return result, nil
	case r.Method == "ping" && !has("ping"):
		return object{}, nil
	case !c.opened.Load() && has("dies-unopened"):
		os.Exit(1)
	case !c.opened.Load():
		return nil, &failure{Code: -32600, Message: "Send initialize first"}
	}
	return c.common(r)
}

func (c *connection) modern(r *request) (result object, failed *failure) {
	version, hasVersion := r.Params.Meta[meta+"protocolVersion"]
	switch {
	case !hasVersion && !has("meta-version-required"),
		r.Params.Meta[meta+"clientCapabilities"] == nil && !has("capabilities-required"),
		r.Params.Meta[meta+"clientInfo"] == nil && has("client-info-optional"):
		return nil, &failure{Code: -32602, Message: "A _meta key is missing"}
	case hasVersion && version != modern && !has("future-version-refused"):
		return nil, &failure{-32022, "Unsupported protocol version", object{"supported": []string{modern}, "requested": version}}
	case r.Method == "server/discover":
		c.opened.Store(true)
		result = object{"supportedVersions": []string{modern}, "capabilities": unless[any]("discover", capabilities(), nil)}
	case r.Method == "subscriptions/listen":
		tag := object{meta + "subscriptionId": unless[any]("listen-acknowledged", r.ID, "another")}
		c.send(object{"method": "notifications/subscriptions/acknowledged", "params": object{"_meta": tag, "notifications": object{}}})
		return nil, nil
	case r.Method == "ping" && has("removed-methods"):
		result = object{}
	case !c.opened.Load() && has("no-handshake-needed"):
		return nil, &failure{Code: -32600, Message: "Send server/discover first"}
	default:
		result, failed = c.common(r)
		if failed != nil {
			return nil, failed
		}
	}
	if has("quiet-unless-asked") {
		c.send(object{"method": "notifications/message", "params": object{"level": "info", "data": "hello"}})
	}
	result["resultType"], result["_meta"] = unless("result-type", "complete", "done"),
		unless("server-info", object{meta + "serverInfo": serverInfo}, object{})
	if !slices.Contains([]string{"tools/call", "prompts/get"}, r.Method) {
		result["ttlMs"], result["cacheScope"] = unless("cache-hints", 0, -1), "public"
	}
	return result, nil
}

func (c *connection) common(r *request) (object, *failure) {
	if r.Params.Cursor != nil && r.Method != "tools/list" {
		return nil, &failure{Code: -32602, Message: "Invalid cursor"}
	}
	switch r.Method {
	case "tools/list":
		if !has("no-tools") {
			return c.listTools(r.Params.Cursor)
		}
	case "tools/call":
		return c.callTool(r.Params.Name, r.Params.Arguments)
	case "resources/list":
		return object{"resources": []object{{"uri": "test://text", "name": "text"}, {"uri": "test://blob", "name": "blob"}}}, nil
	case "resources/templates/list":
		return object{"resourceTemplates": unless("nulls", []object{}, nil)}, nil
	case "resources/read":
		return readResource(r)
	case "prompts/list":
		return object{"prompts": []object{{"name": "greet"}}}, nil
	case "prompts/get":
		return nil, &failure{Code: unless("unknown-prompt", -32602, -32603), Message: "Unknown prompt"}
	}
	return nil, &failure{Code: unless("unknown-method", -32601, -32603), Message: "Method not found"}
}

func readResource(r *request) (object, *failure) {
	switch uri := r.Params.URI; {
	case uri == "test://text":
		return object{"contents": []object{{"uri": uri, "text": "{\n  \"id\": \"INC-3\"\n}"}}}, nil
	case uri == "test://blob":
		return object{"contents": []object{{"uri": uri, "blob": "AAECAwQ="}}}, nil
	case has("unknown-resource"):
		return object{"contents": []object{}}, nil
	case r.isModern():
		return nil, &failure{Code: -32602, Message: "Resource not found"}
	}
	return nil, &failure{Code: -32002, Message: "Resource not found"}
}
