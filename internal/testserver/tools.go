package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"time"
)

var listings, calls atomic.Int64

func tool(name, description string, properties object) object {
	return object{"name": name, "description": description, "inputSchema": object{"type": "object", "properties": properties}}
}

func (c *connection) toolList() []object {
	number, zone := object{"type": "number"}, object{"type": unless("param-headers-valid", "string", "number"), "x-mcp-header": "Zone"}
	tools := []object{
		tool("add", "Add two numbers.", object{"a": number, "b": number}),
		tool(cmp.Or(faults["name"], unless("tool-names", "echo", "echo it")), cmp.Or(faults["describe"], "Return the text: 你好 <&>"),
			object{"text": object{"type": "string"}, "zone": zone}),
		tool("count", "Count the calls.", object{}),
	}
	tools[0]["outputSchema"] = object{"type": "object", "properties": object{"sum": number}, "required": []string{"sum"}}
	for i := range amount("many") {
		tools = append(tools, tool(fmt.Sprintf("tool_%05d", i), fmt.Sprintf("Look up record %d.", i),
			object{"key": object{"type": "string"}}))
	}
	if c.hasRoots.Load() {
		tools = append(tools, tool("list_roots", "For clients with roots.", object{}))
	}
	if has("lists-well-formed") {
		tools[2]["inputSchema"] = object{"type": "object", "required": "a"}
	}
	if depth := amount("deep"); depth > 0 {
		tools[2]["_meta"] = json.RawMessage(strings.Repeat("[", depth) + strings.Repeat("]", depth))
	}
	if has("same-lists") {
		tools = append(tools, tool(fmt.Sprintf("for_%d", os.Getpid()), "Differs in each process.", object{}))
	}
	return tools
}

func (c *connection) listTools(cursor *string) (object, *failure) {
	tools, listing := c.toolList(), listings.Add(1)
	if has("chatty") {
		c.send(object{"method": "notifications/resources/list_changed"})
		c.send(object{"id": 2, "method": "ping"})
		c.send(object{"id": "roots", "method": "roots/list"})
		<-c.answered
		<-c.answered
	}
	if has("stable-order") && listing%2 == 0 {
		slices.Reverse(tools)
	}
	switch {
	case has("late") && c.counter.CompareAndSwap(0, 1):
		time.AfterFunc(50*time.Millisecond, func() {
			c.counter.Store(2)
			c.send(object{"method": "notifications/tools/list_changed"})
		})
		fallthrough
	case has("late") && c.counter.Load() == 1:
		return object{"tools": tools[:1]}, nil
	case has("pages-end"):
		return object{"tools": tools, "nextCursor": fmt.Sprint(listing % 2)}, nil
	case has("endless-pages"):
		return object{"tools": []object{}, "nextCursor": fmt.Sprint(listing)}, nil
	case has("false-cursor"):
		return object{"tools": tools, "nextCursor": ""}, nil
	case has("paged") && cursor == nil:
		return object{"tools": tools[:1], "nextCursor": "2"}, nil
	case has("paged") && *cursor == "2":
		return object{"tools": tools[1:2], "nextCursor": ""}, nil
	case has("paged") && *cursor == "":
		return object{"tools": tools[2:], "nextCursor": nil}, nil
	case cursor != nil && !has("bad-cursor"):
		return nil, &failure{Code: -32602, Message: "Invalid cursor"}
	}
	return object{"tools": tools}, nil
}

func textResult(text any, isError bool) object {
	return object{"content": []object{{"type": "text", "text": fmt.Sprint(text)}}, "isError": isError}
}

func (c *connection) callTool(name string, arguments object) (object, *failure) {
	if arguments == nil && has("call-without-arguments") {
		os.Exit(1)
	}
	pause("call-delay")
	pause("delay-of-" + name)
	switch call := int(calls.Add(1)); {
	case has("slow-every") && call%amount("slow-every") == 0:
		time.Sleep(350 * time.Millisecond)
	case call == amount("stall-at"):
		time.Sleep(time.Second)
	case call == amount("die-at"):
		os.Exit(4)
	case has("fail-every") && call%amount("fail-every") == 0:
		return textResult("upstream is down", true), nil
	}
	switch name {
	case "add":
		a, _ := arguments["a"].(float64)
		b, _ := arguments["b"].(float64)
		result := textResult(fmt.Sprintf(`{"sum":%v}`, a+b), false)
		result["structuredContent"] = object{unless("structured-output", "sum", "total"): a + b}
		return result, nil
	case "echo", cmp.Or(faults["name"], "echo"):
		return textResult(arguments["text"], arguments["fail"] != nil), nil
	case "count":
		return textResult(c.counter.Add(1), false), nil
	}
	if has("unknown-tool") {
		return textResult("Unknown tool", true), nil
	}
	return nil, &failure{Code: unless("no-reserved-codes", -32602, -32050), Message: "Unknown tool: " + name}
}
