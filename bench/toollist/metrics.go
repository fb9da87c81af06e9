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
		Name:            record.MetricTokens,
		Label:           "tokens (full JSON)",
		Plain:           "tokens",
		Measurement:     bench.MeasureTools,
		Value:           ofTools(func(t *record.Tools) int { return t.Tokens }),
		Limit:           metric.TokenGrowth,
		DefaultLimit:    5,
		Budget:          "tokens",
		BudgetHelp:      "the tokens in the tool list's full JSON",
		Worst:           ofVariation(func(v *record.Variation) int { return v.MaxTokens }),
		WorstLabel:      "in its largest tool list",
		Partial:         lacksPages,
		WhyIncomparable: WhyIncomparable,
	},
	{
		Name:            record.MetricModelTokens,
		Label:           "tokens (sent to the model)",
		Plain:           "model tokens",
		Measurement:     bench.MeasureTools,
		Value:           ofTools(func(t *record.Tools) int { return t.ModelTokens }),
		Budget:          "sent_tokens",
		BudgetHelp:      "the tokens of the tool list that are sent to the model",
		Worst:           ofVariation(func(v *record.Variation) int { return v.MaxModelTokens }),
		WorstLabel:      "in its largest tool list",
		Partial:         lacksPages,
		Limit:           metric.TokenGrowth,
		DefaultLimit:    5,
		WhyIncomparable: WhyIncomparable,
	},
	{
		Name:            record.MetricAllTokens,
		Label:           "tokens with instructions",
		Measurement:     bench.MeasureTools,
		Value:           withInstructions,
		Limit:           metric.TokenGrowth,
		DefaultLimit:    5,
		Compared:        instructionsDiffer,
		WhyIncomparable: WhyIncomparable,
	},
	{
		Name:            record.MetricTools,
		Label:           "tools",
		Measurement:     bench.MeasureTools,
		Value:           ofTools(func(t *record.Tools) int { return t.Count }),
		WhyIncomparable: WhyIncomparable,
	},
	{
		Name:        record.MetricToolTokens,
		Label:       "tokens of one tool",
		Measurement: bench.MeasureTools,
		Value:       ofTools(largestTool),
		Compared:    metric.Never,
		Budget:      "tool_tokens",
		BudgetHelp:  "the tokens in any one tool definition",
		Worst:       ofVariation(func(v *record.Variation) int { return v.MaxToolTokens }),
		WorstLabel:  "in its largest tool list",
		Partial:     lacksPages,
		Over:        toolsOver,
	},
	{
		Name:        record.MetricResultTokens,
		Label:       "tokens of one result",
		Measurement: bench.MeasureCalls,
		Value:       largestResult,
		Compared:    metric.Never,
		Budget:      "result_tokens",
		BudgetHelp:  "the tokens in the result of any named call",
		Over:        resultsOver,
		Blame:       blameLargestResult,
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

func largestTool(tools *record.Tools) (tokens int) {
	for _, item := range tools.Items {
		tokens = max(tokens, item.Tokens)
	}
	return tokens
}

func toolsOver(t *record.Target, limit float64) []string {
	largest := map[string]int{}
	for _, item := range t.Tools.Items {
		largest[item.Name] = max(largest[item.Name], item.Tokens)
	}
	return metric.NamesOver(largest, limit)
}

// WhyIncomparable returns the reason that the tool lists of two targets cannot be compared, or "" if they can.
func WhyIncomparable(base, head *record.Target) string {
	if tool := cmp.Or(filteredOutOf(base.Tools, head.Tools), filteredOutOf(head.Tools, base.Tools)); tool != "" {
		return fmt.Sprintf("the tool %s is filtered out on only one side; use the same --only and --exclude for both", show.Clip(tool, 60))
	}
	if base.Protocol == nil || head.Protocol == nil {
		return ""
	}
	declared := func(t *record.Target) []string { return slices.Sorted(slices.Values(t.Protocol.ClientCapabilities)) }
	if !slices.Equal(declared(base), declared(head)) {
		return "base and head were measured with different client capabilities; use the same --client-capabilities for both"
	}
	return ""
}

// filteredOutOf returns a tool that other includes and that this side's filter excluded. Old records do not name the excluded tools,
// so for them any missing tool qualifies.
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
