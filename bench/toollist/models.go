package toollist

import (
	"cmp"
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

// modelsOf lists those that a target was counted for, or has a budget for.
func modelsOf(t *record.Target) []string {
	names := BudgetedModels(t.Budgets)
	for _, rendering := range cmp.Or(t.Tools, &record.Tools{}).Rendered {
		names = append(names, rendering.Model)
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// Rendered is the metric of one model's count.
func Rendered(model string) metric.Metric {
	return metric.Metric{
		Name:         record.MetricRendered + model,
		Label:        "tokens for " + model,
		Measurement:  bench.MeasureTools,
		Value:        func(t *record.Target) *float64 { return renderedTokens(t.Tools.Rendering(model)) },
		Limit:        metric.TokenGrowth,
		DefaultLimit: 5,
		Unlike:       Unlike,
		Partial:      func(t *record.Target) bool { return lacksPages(t) || t.Tools.Varies != nil },
	}
}

func renderedTokens(r *record.Rendering) *float64 {
	if r == nil || r.Tokens == nil {
		return nil
	}
	return new(float64(*r.Tokens))
}

// BudgetedModels lists those that have a budget.
func BudgetedModels(budgets map[string]float64) (models []string) {
	for _, name := range slices.Sorted(maps.Keys(budgets)) {
		if model, isOne := strings.CutPrefix(name, record.MetricRendered); isOne {
			models = append(models, model)
		}
	}
	return models
}

// countModels gives each catalogue the counts that it is asked for and lacks.
func countModels(ctx context.Context, s *bench.Step) {
	byModel := map[string][]render.Catalogue{}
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
			byModel[model] = append(byModel[model], render.Catalogue{Name: job.Result.Name, Tools: tools, Secrets: job.Target.AllSecrets()})
		}
	}
	options := render.Options{Installer: s.Installer, Announce: s.Installer.Announce}
	for _, model := range inOrder {
		quiet.Beside(ctx, func() { render.Run(ctx, model, byModel[model], options) })
	}
}

// Recount gives the results of a saved run the filter and the models of a step, from the definitions that they hold.
func Recount(ctx context.Context, s *bench.Step) error {
	for _, job := range s.Jobs {
		if err := refilter(job.Result, s.Counter, s.Options); err != nil {
			return err
		}
	}
	countModels(ctx, s)
	return nil
}
