package engine

import (
	"context"
	"slices"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/bench/render"
	"github.com/mcpfine/mcpfine/internal/metric"
	"github.com/mcpfine/mcpfine/internal/quiet"
	"github.com/mcpfine/mcpfine/launcher/session"
	"github.com/mcpfine/mcpfine/run/plan"
)

// countModels follows the census, which settles the list that is counted.
func (e *engine) countModels(ctx context.Context) {
	byModel := map[string][]render.Catalogue{}
	var models []string
	for _, row := range e.rows {
		for _, model := range row.entry.Models {
			if row.Result.Tools == nil {
				continue
			}
			if byModel[model] == nil {
				models = append(models, model)
			}
			byModel[model] = append(byModel[model],
				render.Catalogue{Name: row.Result.Name, Tools: row.Result.Tools, Secrets: row.Target.AllSecrets()})
		}
	}
	for _, model := range models {
		e.render(ctx, model, byModel[model])
	}
}

func (e *engine) render(ctx context.Context, model string, catalogues []render.Catalogue) {
	quiet.Beside(ctx, func() {
		render.Run(ctx, model, catalogues, render.Options{Installer: e.installer, Announce: e.installer.Announce})
	})
}

// CountSaved gives the targets of a saved run the filter and the counts that the plan's own targets get, from the
// definitions that they hold.
func CountSaved(ctx context.Context, p *plan.Plan, saved []*record.Target) error {
	e, err := newEngine(p)
	if err != nil {
		return err
	}
	for _, target := range saved {
		if err := bench.Refilter(target, e.counter, p.Only, p.Exclude); err != nil {
			return err
		}
	}
	models := slices.Concat(p.Models, metric.Models(p.Budgets))
	for _, entry := range p.Entries {
		models = append(models, entry.Models...)
	}
	for _, model := range slices.Compact(slices.Sorted(slices.Values(models))) {
		var lacking []render.Catalogue
		for _, target := range saved {
			if counted := target.Tools.Rendering(model); target.Tools != nil && (counted == nil || counted.Tokens == nil) {
				target.Tools.Rendered = slices.DeleteFunc(target.Tools.Rendered, func(r record.Rendering) bool { return r.Model == model })
				lacking = append(lacking, render.Catalogue{Name: target.Name, Tools: target.Tools})
			}
		}
		e.render(ctx, model, lacking)
	}
	session.NewMasker(nil).Scrub(&saved)
	return nil
}
