package hostconfig

import (
	"bytes"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/pelletier/go-toml/v2"
	"github.com/tailscale/hujson"
	"go.yaml.in/yaml/v3"

	"github.com/mcpfine/mcpfine/internal/jsontree"
	"github.com/mcpfine/mcpfine/internal/textfile"
)

// decode parses JSON, TOML or YAML, depending on the file extension.
func decode(path string, text []byte) (*jsontree.Node, error) {
	toJSON, isYAML := standardJSON, false
	switch strings.ToLower(filepath.Ext(path)) {
	case ".toml":
		toJSON = tomlAsJSON
	case ".yaml", ".yml":
		toJSON, isYAML = yamlAsJSON, true
	}
	if nesting(text) > jsontree.MaxDepth {
		return nil, jsontree.ErrTooDeep
	}
	converted, err := toJSON(text)
	if err != nil {
		return nil, textfile.Explain(err, text, isYAML)
	}
	return jsontree.Parse(converted)
}

// sortedKeys sorts object keys, so that the servers are always listed in the same order.
var sortedKeys = json.JoinOptions(json.Deterministic(true), json.JoinOptions(jsontree.Lenient...))

func yamlAsJSON(text []byte) ([]byte, error) {
	var tree yaml.Node
	var document any
	err := yaml.Unmarshal(text, &tree)
	if err == nil {
		scalarsToStrings(&tree)
		err = tree.Decode(&document)
	}
	if err != nil {
		return nil, errors.New(strings.TrimPrefix(err.Error(), "yaml: ") + "; fix the YAML syntax")
	}
	return json.Marshal(document, sortedKeys)
}

// scalarsToStrings treats numbers and dates as strings, so that an argument such as 1.10 reaches the server unchanged.
func scalarsToStrings(node *yaml.Node) {
	if node.Tag == "!!int" || node.Tag == "!!float" || node.Tag == "!!timestamp" {
		node.Tag = "!!str"
	}
	for _, child := range node.Content {
		scalarsToStrings(child)
	}
}

// standardJSON removes comments and trailing commas.
func standardJSON(text []byte) ([]byte, error) {
	standard, err := hujson.Standardize(append(bytes.Clone(text), '\n'))
	if err != nil {
		return nil, errors.New(strings.TrimPrefix(err.Error(), "hujson: ") + "; fix the JSON syntax")
	}
	return standard, nil
}

func tomlAsJSON(text []byte) ([]byte, error) {
	var document map[string]any
	err := toml.Unmarshal(text, &document)
	if located, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, column := located.Position()
		return nil, fmt.Errorf("line %d, column %d: %w", line, column, err)
	}
	if err != nil {
		return nil, err
	}
	return json.Marshal(map[string]any{"mcp_servers": document["mcp_servers"]}, sortedKeys)
}

var quoted = regexp.MustCompile(`"(?:[^"\\\n]|\\.)*"`)

// nesting returns the maximum depth of brackets. It is checked before parsing, because the parsers have no recursion limit.
func nesting(text []byte) (deepest int) {
	depth := 0
	for _, b := range quoted.ReplaceAll(text, nil) {
		switch b {
		case '[', '{':
			depth++
			deepest = max(deepest, depth)
		case ']', '}':
			depth = max(0, depth-1)
		}
	}
	return deepest
}
