package script

import (
	"fmt"

	"github.com/go-json-experiment/json"
	"go.yaml.in/yaml/v3"

	"github.com/mcpfine/mcpfine/internal/input"
)

// UnmarshalYAML reads a call from a suite file.
func (c *Call) UnmarshalYAML(node *yaml.Node) error {
	var written struct {
		Tool      string
		Arguments yamlJSON
		Repeat    int
		Expect    yamlExpectation
		Others    map[string]yaml.Node `yaml:",inline"`
	}
	if err := node.Decode(&written); err != nil {
		return err
	}
	for key, value := range written.Others {
		return fmt.Errorf("line %d: %w", value.Line, input.UnknownKey(key, "tool", "arguments", "repeat", "expect"))
	}
	*c = Call{Tool: written.Tool, Arguments: []byte(written.Arguments), Repeat: written.Repeat, Expect: string(written.Expect)}
	return nil
}

// yamlJSON is a YAML value as JSON text.
type yamlJSON []byte

// UnmarshalYAML converts the value to JSON. Dates are kept as the text that was typed.
func (j *yamlJSON) UnmarshalYAML(node *yaml.Node) error {
	keepDates(node)
	var value any
	err := node.Decode(&value)
	if err == nil {
		*j, err = json.Marshal(value, json.Deterministic(true))
	}
	if err != nil {
		return fmt.Errorf("line %d: this value cannot be converted to JSON: %w", node.Line, err)
	}
	return nil
}

func keepDates(node *yaml.Node) {
	if node.Tag == "!!timestamp" {
		node.Tag = "!!str"
	}
	for _, child := range node.Content {
		keepDates(child)
	}
}

// yamlExpectation is an expected result. A scalar is kept as text, and any other YAML value is converted to JSON.
type yamlExpectation string

// UnmarshalYAML converts the value.
func (e *yamlExpectation) UnmarshalYAML(node *yaml.Node) (err error) {
	text := yamlJSON(node.Value)
	if node.Kind != yaml.ScalarNode {
		err = text.UnmarshalYAML(node)
	}
	*e = yamlExpectation(text)
	return err
}
