package toollist

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/metric"
	"github.com/mcpfine/mcpfine/internal/show"
)

var metrics = []metric.Metric{
	{
		Name:         record.MetricTokens,
		Label:        "tokens (all keys)",
		Plain:        "tokens",
		Measurement:  bench.MeasureTools,
		Value:        ofTools(func(t *record.Tools) int { return t.Tokens }),
		Limit:        metric.TokenGrowth,
		DefaultLimit: 5,
		Budget:       "tokens",
		BudgetHelp:   "a catalogue's tokens",
		Worst:        ofVariation(func(v *record.Variation) int { return v.MaxTokens }),
		WorstIs:      "in the heaviest of its lists",
		Partial:      lacksPages,
		Unlike:       Unlike,
	},
	{
		Name:         record.MetricModelTokens,
		Label:        "tokens (passed on)",
		Plain:        "model tokens",
		Measurement:  bench.MeasureTools,
		Value:        ofTools(func(t *record.Tools) int { return t.ModelTokens }),
		Limit:        metric.TokenGrowth,
		DefaultLimit: 5,
		Unlike:       Unlike,
	},
	{
		Name:         record.MetricAllTokens,
		Label:        "tokens with instructions",
		Measurement:  bench.MeasureTools,
		Value:        withInstructions,
		Limit:        metric.TokenGrowth,
		DefaultLimit: 5,
		Compared:     instructionsDiffer,
		Unlike:       Unlike,
	},
	{
		Name:        record.MetricTools,
		Label:       "tools",
		Measurement: bench.MeasureTools,
		Value:       ofTools(func(t *record.Tools) int { return t.Count }),
		Unlike:      Unlike,
	},
	{
		Name:        record.MetricToolTokens,
		Label:       "tokens of one tool",
		Measurement: bench.MeasureTools,
		Value:       ofTools(heaviestTool),
		Compared:    metric.Never,
		Budget:      "tool_tokens",
		BudgetHelp:  "each tool's tokens",
		Worst:       ofVariation(func(v *record.Variation) int { return v.MaxToolTokens }),
		WorstIs:     "in the heaviest of its lists",
		Partial:     lacksPages,
		Over:        toolsOver,
	},
	{
		Name:        record.MetricResultTokens,
		Label:       "tokens of one result",
		Measurement: bench.MeasureCalls,
		Value:       heaviestResult,
		Compared:    metric.Never,
		Budget:      "result_tokens",
		BudgetHelp:  "each result of a named call",
		Over:        resultsOver,
		Blame:       blameHeaviestResult,
		Partial:     metric.HadFailedCalls,
	},
}

func ofTools(value func(*record.Tools) int) func(*record.Target) *float64 {
	return func(t *record.Target) *float64 {
		if t.Tools == nil {
			return nil
		}
		return new(float64(value(t.Tools)))
	}
}

func ofVariation(value func(*record.Variation) int) func(*record.Target) float64 {
	return func(t *record.Target) float64 {
		if t.Tools.Varies == nil {
			return 0
		}
		return float64(value(t.Tools.Varies))
	}
}

func lacksPages(t *record.Target) bool { return t.Tools.Incomplete }

func withInstructions(t *record.Target) *float64 {
	if t.Tools == nil || t.Instructions == nil {
		return nil
	}
	return new(float64(t.Tools.Tokens + t.Instructions.Tokens))
}

func instructionsDiffer(base, head *record.Target) bool {
	return base.Instructions != nil && head.Instructions != nil && base.Instructions.Tokens != head.Instructions.Tokens
}

func heaviestTool(tools *record.Tools) (tokens int) {
	for _, item := range tools.Items {
		tokens = max(tokens, item.Tokens)
	}
	return tokens
}

func toolsOver(t *record.Target, limit float64) []string {
	heaviest := map[string]int{}
	for _, item := range t.Tools.Items {
		heaviest[item.Name] = max(heaviest[item.Name], item.Tokens)
	}
	return metric.NamesOver(heaviest, limit)
}

// Unlike says why the catalogues of two targets are not of the same thing. It is empty if they are.
func Unlike(base, head *record.Target) string {
	if tool := cmp.Or(filteredOutOf(base.Tools, head.Tools), filteredOutOf(head.Tools, base.Tools)); tool != "" {
		return fmt.Sprintf("a filter keeps %s out of one side alone; give both the same --only and --exclude", show.Clip(tool, 60))
	}
	if base.Protocol == nil || head.Protocol == nil {
		return ""
	}
	declared := func(t *record.Target) []string { return slices.Sorted(slices.Values(t.Protocol.ClientCapabilities)) }
	if !slices.Equal(declared(base), declared(head)) {
		return "the two sides were listed for unlike clients; give both the same --client-capabilities"
	}
	return ""
}

// filteredOutOf names a tool that the other side counts, and that this side's filter has left out or may have.
func filteredOutOf(this, other *record.Tools) string {
	counted, leftOut := map[string]bool{}, map[string]bool{}
	for _, item := range this.Items {
		counted[item.Name] = true
	}
	for _, name := range this.LeftOutNames {
		leftOut[name] = true
	}
	someAreUnnamed := this.LeftOut > len(this.LeftOutNames)
	for _, item := range other.Items {
		if leftOut[item.Name] || someAreUnnamed && !counted[item.Name] {
			return item.Name
		}
	}
	return ""
}
