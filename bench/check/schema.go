package check

import (
	"errors"
	"fmt"

	"github.com/mcpfine/mcpfine/internal/jsontree"
	"github.com/mcpfine/mcpfine/internal/validate"
)

func validSchemas(tool *jsontree.Node, revision string) error {
	if tool.Get("inputSchema", "type").Str() != "object" {
		return errors.New(`inputSchema needs "type": "object"`)
	}
	for _, key := range []string{"inputSchema", "outputSchema"} {
		if schema := tool.Get(key); schema.Is('{') {
			if err := asOutcome(validate.Schema(schema, revision)); err != nil && !isSkip(err) {
				return fmt.Errorf("%s is not valid: %w", key, err)
			}
		}
	}
	return nil
}

var blockKeys = map[string][]string{
	"text":          {"text"},
	"image":         {"data", "mimeType"},
	"audio":         {"data", "mimeType"},
	"resource_link": {"uri", "name"},
	"resource":      {"resource"},
}

func conforms(result, outputSchema *jsontree.Node, revision string) error {
	if !result.Get("content").Is('[') {
		return errors.New("content is no array")
	}
	for _, block := range result.Get("content").Items() {
		keys, known := blockKeys[block.Get("type").Str()]
		if !known || len(block.Only(keys...).Children) < len(keys) {
			return fmt.Errorf("a block of type %q is not valid", block.Get("type").Str())
		}
	}
	if result.Get("isError").Is('t') {
		return nil
	}
	structured := result.Get("structuredContent")
	if structured == nil {
		return errors.New("structuredContent is missing")
	}
	return asOutcome(validate.Value(structured, outputSchema, revision))
}

// asOutcome makes a skip of what could not be judged, and an advisory of what is only discouraged.
func asOutcome(err error) error {
	if errors.Is(err, validate.ErrRefersOutside) || errors.Is(err, validate.ErrUnsure) {
		return skipped(err.Error())
	}
	if _, isDiscouraged := errors.AsType[validate.Discouraged](err); isDiscouraged {
		return advisory{err}
	}
	return err
}
