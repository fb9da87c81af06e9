package toollist

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/bench/render"
	"github.com/mcpfine/mcpfine/internal/metric"
	"github.com/mcpfine/mcpfine/internal/quiet"
)

var models = metric.Family{Prefix: record.MetricRendered, Named: Rendered, In: modelsOf}

// modelsOf lists the models for which a target has a count or a budget.
func modelsOf(t *record.Target) []string {
	names := BudgetedModels(t.Budgets)
	if t.Tools != nil {
		for _, rendering := range t.Tools.Rendered {
			names = append(names, rendering.Model)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// Rendered returns the metric for one model's token count.
func Rendered(model string) metric.Metric {
	return metric.Metric{
		Name:            record.MetricRendered + model,
		Label:           "tokens for " + model,
		Measurement:     bench.MeasureTools,
		Value:           func(t *record.Target) *float64 { return renderedTokens(t.Tools.Rendering(model)) },
		Limit:           metric.TokenGrowth,
		DefaultLimit:    5,
		WhyIncomparable: WhyIncomparable,
		Partial:         func(t *record.Target) bool { return lacksPages(t) || t.Tools.Varies != nil },
	}
}

func renderedTokens(r *record.Rendering) *float64 {
	if r == nil || r.Tokens == nil {
		return nil
	}
	return new(float64(*r.Tokens))
}

// BudgetedModels lists the models that have a budget.
func BudgetedModels(budgets map[string]float64) (models []string) {
	for _, name := range slices.Sorted(maps.Keys(budgets)) {
		if model, isOne := strings.CutPrefix(name, record.MetricRendered); isOne {
			models = append(models, model)
		}
	}
	return models
}

// countModels adds the requested per-model counts that each tool list does not have yet.
func countModels(ctx context.Context, s *bench.Step) {
	byModel := map[string][]render.ToolList{}
	var inOrder []string
	for _, job := range s.Jobs {
		tools := job.Result.Tools
		for _, model := range job.Models {
			if tools == nil || renderedTokens(tools.Rendering(model)) != nil {
				continue
			}
			tools.Rendered = slices.DeleteFunc(tools.Rendered, func(r record.Rendering) bool { return r.Model == model })
			if byModel[model] == nil {
				inOrder = append(inOrder, model)
			}
			byModel[model] = append(byModel[model], render.ToolList{Name: job.Result.Name, Tools: tools, Secrets: job.Target.AllSecrets()})
		}
	}
	options := render.Options{Installer: s.Installer, Announce: s.Installer.Announce}
	for _, model := range inOrder {
		quiet.Shared(ctx, func() { render.Run(ctx, model, byModel[model], options) })
	}
}

// Recount applies a step's filters and models to the results of a saved run, using the tool definitions stored in them.
func Recount(ctx context.Context, s *bench.Step) error {
	for _, job := range s.Jobs {
		if err := refilter(job.Result, s.Counter, s.Options); err != nil {
			return err
		}
	}
	countModels(ctx, s)
	return nil
}
