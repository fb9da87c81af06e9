package metric

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
)

// Rendered is the metric of one model's count.
func Rendered(model string) Metric {
	return Metric{
		Name:         record.MetricRendered + model,
		Label:        "tokens for " + model,
		Measurement:  "tools",
		Value:        func(t *record.Target) *float64 { return renderedTokens(t.Tools.Rendering(model)) },
		Limit:        TokenGrowth,
		DefaultLimit: 5,
		Unlike:       unlikeCatalogues,
		Partial:      func(t *record.Target) bool { return lacksPages(t) || t.Tools.Varies != nil },
	}
}

func renderedTokens(r *record.Rendering) *float64 {
	if r == nil || r.Tokens == nil {
		return nil
	}
	return new(float64(*r.Tokens))
}

// Of is All, and then the metric of each model that a target was counted for or has a budget for, and of each step of its session.
func Of(t *record.Target) []Metric {
	models := Models(t.Budgets)
	for _, rendering := range cmp.Or(t.Tools, &record.Tools{}).Rendered {
		models = append(models, rendering.Model)
	}
	all := slices.Clone(All)
	for _, model := range slices.Compact(slices.Sorted(slices.Values(models))) {
		all = append(all, Rendered(model))
	}
	for i, step := range cmp.Or(t.Session, &record.Session{}).Steps {
		all = append(all, ofStep(i+1, step.Tool))
	}
	return all
}

// Models lists those that have a budget.
func Models(budgets map[string]float64) (models []string) {
	for _, name := range slices.Sorted(maps.Keys(budgets)) {
		if model, isOne := strings.CutPrefix(name, record.MetricRendered); isOne {
			models = append(models, model)
		}
	}
	return models
}
