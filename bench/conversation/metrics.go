package conversation

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/bench/toollist"
	"github.com/mcpfine/mcpfine/internal/metric"
	"github.com/mcpfine/mcpfine/internal/stat"
)

var metrics = []metric.Metric{
	{
		Name:            record.MetricSessionTokens,
		Label:           "session tokens",
		Measurement:     bench.MeasureSession,
		Value:           totalTokens,
		Range:           tokenRange,
		Limit:           metric.TokenGrowth,
		DefaultLimit:    5,
		Budget:          "session_tokens",
		BudgetHelp:      "the total tokens in a session",
		Worst:           maxTokens,
		WorstLabel:      "with the largest result of each call",
		WhyIncomparable: whyTotalsNotComparable,
		Partial:         metric.HadFailedCalls,
	},
	{
		Name:            record.MetricSessionTime,
		Label:           "session time",
		Unit:            metric.Milliseconds,
		Measurement:     bench.MeasureSession,
		Value:           metric.MedianOf(latencySamples),
		Samples:         latencySamples,
		Limit:           metric.Slowdown,
		DefaultLimit:    10,
		Floor:           metric.Fixed(4 * metric.LatencyFloorMS),
		WhyIncomparable: whyCallsNotComparable,
	},
}

var steps = metric.Family{Prefix: record.MetricStep, Named: stepNamed, In: stepsOf}

func stepNamed(name string) metric.Metric {
	digits, tool, _ := strings.Cut(name, ":")
	number, _ := strconv.Atoi(digits)
	return ofStep(number, tool)
}

// recordedSteps returns the steps of a target's conversation, or nil if it has none.
func recordedSteps(t *record.Target) []record.Step {
	if t.Session == nil {
		return nil
	}
	return t.Session.Steps
}

func stepsOf(t *record.Target) (names []string) {
	for i, step := range recordedSteps(t) {
		names = append(names, fmt.Sprint(i+1, ":", step.Tool))
	}
	return names
}

// ofStep returns the metric for the tokens in one step's result. Steps are numbered from 1. In the total, a large tool list would
// hide the growth of one result.
func ofStep(number int, tool string) metric.Metric {
	step := func(t *record.Target) *record.Step {
		if t.Session == nil || number < 1 || number > len(t.Session.Steps) || t.Session.Steps[number-1].Tool != tool {
			return nil
		}
		return &t.Session.Steps[number-1]
	}
	return metric.Metric{
		Name:        fmt.Sprint(record.MetricStep, number, ":", tool),
		Label:       fmt.Sprintf("result of %s (step %d)", tool, number),
		Measurement: bench.MeasureSession,
		Value: func(t *record.Target) *float64 {
			if step(t) == nil {
				return nil
			}
			return new(float64(step(t).Tokens))
		},
		Range: func(t *record.Target) (float64, float64) {
			return float64(step(t).MinTokens), float64(step(t).MaxTokens)
		},
		Limit:           metric.TokenGrowth,
		DefaultLimit:    5,
		WhyIncomparable: whyResultsNotComparable,
		Blame:           func(base, head *record.Target) string { return toollist.BlameResult(base, head, tool) },
	}
}

func latencySamples(t *record.Target) stat.Series {
	if t.Session == nil {
		return nil
	}
	return t.Session.Latency.Series()
}

func totalTokens(t *record.Target) *float64 {
	if t.Session == nil {
		return nil
	}
	return new(float64(t.Session.Tokens))
}

func tokenRange(t *record.Target) (least, most float64) {
	least, most = float64(t.Session.Tokens), float64(t.Session.Tokens)
	for _, step := range t.Session.Steps {
		least, most = least+float64(step.MinTokens-step.Tokens), most+float64(step.MaxTokens-step.Tokens)
	}
	return least, most
}

func maxTokens(t *record.Target) float64 {
	_, most := tokenRange(t)
	return most
}

// whyCallsNotComparable returns the reason why the calls of two conversations cannot be compared, or "" if they can.
func whyCallsNotComparable(base, head *record.Target) string {
	if !slices.EqualFunc(base.Session.Steps, head.Session.Steps, func(a, b record.Step) bool { return a.Tool == b.Tool }) {
		return "base and head were tested with different calls; use the same calls for both"
	}
	if tool := cmp.Or(head.FailedCall(), base.FailedCall()); tool != "" {
		return fmt.Sprintf(`the call to %s failed%s, so it was not measured; fix the call, or expect {"isError": true}`,
			tool, cmp.Or(head.ErrorOf(tool), base.ErrorOf(tool)))
	}
	return ""
}

func whyResultsNotComparable(base, head *record.Target) string {
	return cmp.Or(whyCallsNotComparable(base, head), toollist.WhyResultsIncomparable(base, head))
}

// whyTotalsNotComparable is like whyResultsNotComparable, but also checks the tool definitions, which are part of the total.
func whyTotalsNotComparable(base, head *record.Target) string {
	if base.Tools == nil || head.Tools == nil {
		return whyResultsNotComparable(base, head)
	}
	host := func(t *record.Target) string {
		if t.Tools.ByRule == nil {
			return ""
		}
		return t.Tools.ByRule.Host
	}
	if host(base) != host(head) {
		return "the tools of base and head were counted for different hosts; measure base again with the same --host"
	}
	return cmp.Or(whyResultsNotComparable(base, head), toollist.WhyIncomparable(base, head))
}

var firstCalls = metric.Family{Prefix: record.MetricFirstCall, Named: firstCallOf, In: func(t *record.Target) (tools []string) {
	for _, step := range recordedSteps(t) {
		if !slices.Contains(tools, step.Tool) {
			tools = append(tools, step.Tool)
		}
	}
	return tools
}}

// firstCallOf returns the metric for the latency of a tool's first call, which includes any work that was deferred at startup.
func firstCallOf(tool string) metric.Metric {
	samples := func(t *record.Target) stat.Series {
		for _, step := range recordedSteps(t) {
			if step.Tool == tool {
				return step.Latency.Series()
			}
		}
		return nil
	}
	return metric.Metric{
		Name: record.MetricFirstCall + tool, Label: "first call of " + tool, Unit: metric.Milliseconds, Measurement: bench.MeasureSession,
		Value: metric.MedianOf(samples), Samples: samples, Limit: metric.Slowdown, DefaultLimit: 10, Floor: metric.Fixed(10),
		WhyIncomparable: whyCallsNotComparable,
		// If a side has no samples, the conversation's own metrics report why.
		Compared: func(base, head *record.Target) bool { return samples(base) != nil && samples(head) != nil },
	}
}
