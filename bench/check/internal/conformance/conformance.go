// Package conformance validates list items and tool results against the MCP specification. It sends no requests.
package conformance

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/mcpfine/mcpfine/internal/jsontree"
	"github.com/mcpfine/mcpfine/internal/validate"
)

// requiredKeys has the string fields that every item of a list must have.
var requiredKeys = map[string][]string{
	"tools/list":               {"name"},
	"resources/list":           {"uri", "name"},
	"resources/templates/list": {"uriTemplate", "name"},
	"prompts/list":             {"name"},
}

// ListMethods returns the methods whose items ListItem can validate, in alphabetical order.
func ListMethods() []string { return slices.Sorted(maps.Keys(requiredKeys)) }

// ListItem returns an error if an item of a list is invalid under the given protocol version.
func ListItem(method string, item *jsontree.Node, version string) error {
	for _, key := range requiredKeys[method] {
		if !item.Get(key).Is('"') {
			return fmt.Errorf("%s is missing or is not a string", key)
		}
	}
	if method == "tools/list" {
		return toolSchemas(item, version)
	}
	for _, argument := range item.Get("arguments").Items() {
		if method == "prompts/list" && !argument.Get("name").Is('"') {
			return errors.New("a prompt argument has no name")
		}
	}
	return nil
}

// toolSchemas validates a tool's input and output schemas. It accepts a schema that cannot be evaluated.
func toolSchemas(tool *jsontree.Node, version string) error {
	if tool.Get("inputSchema", "type").Str() != "object" {
		return errors.New(`inputSchema does not have "type": "object"`)
	}
	for _, key := range []string{"inputSchema", "outputSchema"} {
		if schema := tool.Get(key); schema.Is('{') {
			if err := validate.Schema(schema, version); err != nil && !validate.IsInconclusive(err) {
				return fmt.Errorf("%s is not valid: %w", key, err)
			}
		}
	}
	return nil
}

// blockKeys has the required fields of each type of content block.
var blockKeys = map[string][]string{
	"text":          {"text"},
	"image":         {"data", "mimeType"},
	"audio":         {"data", "mimeType"},
	"resource_link": {"uri", "name"},
	"resource":      {"resource"},
}

// ToolResult returns an error if a result has an invalid content block, or if its structuredContent does not match the schema.
// A result with isError needs no structuredContent.
func ToolResult(result, outputSchema *jsontree.Node, version string) error {
	if !result.Get("content").Is('[') {
		return errors.New("content is not an array")
	}
	for _, block := range result.Get("content").Items() {
		keys, known := blockKeys[block.Get("type").Str()]
		if !known || len(block.Only(keys...).Children) < len(keys) {
			return fmt.Errorf("a content block of type %q is not valid", block.Get("type").Str())
		}
	}
	if result.Get("isError").Is('t') {
		return nil
	}
	structured := result.Get("structuredContent")
	if structured == nil {
		return errors.New("structuredContent is missing")
	}
	err := validate.Value(structured, outputSchema, version)
	if err == nil || validate.IsInconclusive(err) {
		return err
	}
	return fmt.Errorf("structuredContent fails validation against the outputSchema: %w", err)
}
