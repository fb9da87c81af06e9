package suite

import (
	"fmt"
	"maps"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/mcpfine/mcpfine/bench/measurements"
	"github.com/mcpfine/mcpfine/bench/toollist"
	"github.com/mcpfine/mcpfine/internal/input"
	"github.com/mcpfine/mcpfine/internal/metric"
	"github.com/mcpfine/mcpfine/launcher"
)

func atLine(node *yaml.Node, err error) error {
	if err != nil {
		return fmt.Errorf("line %d: %w", node.Line, err)
	}
	return nil
}

// Words is a command: one line, split as a shell would, or a list of arguments.
type Words []string

// UnmarshalYAML accepts both forms.
func (w *Words) UnmarshalYAML(node *yaml.Node) (err error) {
	if node.Kind != yaml.ScalarNode {
		return node.Decode((*[]string)(w))
	}
	*w, err = launcher.Split(node.Value)
	return atLine(node, err)
}

// Budgets maps a metric to its budget. In the file, each is written under its metric's Budget key.
type Budgets map[string]float64

// UnmarshalYAML parses each budget in its metric's unit.
func (b *Budgets) UnmarshalYAML(node *yaml.Node) error {
	var written map[string]yaml.Node
	if err := node.Decode(&written); err != nil {
		return err
	}
	*b = Budgets{}
	keys := []string{modelBudgets}
	if byModel, given := written[modelBudgets]; given {
		if err := b.setModels(&byModel); err != nil {
			return err
		}
	}
	for _, m := range measurements.Metrics.Budgeted() {
		keys = append(keys, m.Budget)
		if value, given := written[m.Budget]; given {
			if err := b.set(m, &value); err != nil {
				return err
			}
		}
	}
	for _, key := range slices.Sorted(maps.Keys(written)) {
		if !slices.Contains(keys, key) {
			return atLine(new(written[key]), input.UnknownKey(key, keys...))
		}
	}
	return nil
}

// modelBudgets is the key under which each model can have a token budget.
const modelBudgets = "models"

func (b Budgets) setModels(node *yaml.Node) error {
	var written map[string]yaml.Node
	if err := node.Decode(&written); err != nil {
		return err
	}
	for model, limit := range written {
		if err := b.set(toollist.Rendered(model), &limit); err != nil {
			return err
		}
	}
	return nil
}

func (b Budgets) set(m metric.Metric, node *yaml.Node) error {
	var text *string
	if err := node.Decode(&text); err != nil || text == nil {
		return err
	}
	var count int // YAML accepts more ways to write an integer than a flag does
	if m.Unit == metric.Count && node.Decode(&count) == nil {
		text = new(fmt.Sprint(count))
	}
	limit, err := m.Unit.Parse(*text)
	if err == nil && !m.Unit.MeansNoBudget(limit) {
		b[m.Name] = limit
	}
	return atLine(node, err)
}
