package conformance

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/internal/jsontree"
	"github.com/mcpfine/mcpfine/internal/lazy"
)

var httpToken = lazy.Regexp("^[\\w!#$%&'*+.^`|~-]+$")

// HeaderAnnotations returns an error if an input schema has an invalid x-mcp-header annotation.
func HeaderAnnotations(inputSchema *jsontree.Node) error {
	return validHeaders(inputSchema, true, false, map[string]bool{})
}

// validHeaders walks a schema. direct is true as long as the path from the root has only passed through properties.
func validHeaders(schema *jsontree.Node, direct, isProperty bool, taken map[string]bool) error {
	if annotation := schema.Get("x-mcp-header"); annotation != nil {
		name := strings.ToLower(annotation.Str())
		if !httpToken().MatchString(name) || taken[name] || !fitsInHeader(schema) || !direct || !isProperty {
			return fmt.Errorf("x-mcp-header %s is malformed, a duplicate, or on a schema that cannot be sent as a header",
				annotation.Compact())
		}
		taken[name] = true
	}
	for _, keyword := range schema.Items() {
		switch keyword.Key {
		case "default", "const", "enum", "examples": // these contain data, not schemas
		case "properties":
			for _, property := range keyword.Items() {
				if err := validHeaders(property, direct, true, taken); err != nil {
					return err
				}
			}
		default:
			if err := validHeaders(keyword, false, false, taken); err != nil {
				return err
			}
		}
	}
	return nil
}

// fitsInHeader reports whether a schema declares no type other than string, integer, boolean or null.
func fitsInHeader(schema *jsontree.Node) bool {
	for _, kind := range append([]*jsontree.Node{schema.Get("type")}, schema.Get("type").Items()...) {
		if slices.Contains([]string{"number", "object", "array"}, kind.Str()) {
			return false
		}
	}
	for _, choice := range slices.Concat(schema.Get("anyOf").Items(), schema.Get("oneOf").Items()) {
		if !fitsInHeader(choice) {
			return false
		}
	}
	return true
}
