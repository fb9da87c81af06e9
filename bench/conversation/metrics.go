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
		Name:         record.MetricSessionTokens,
		Label:        "session tokens",
		Measurement:  bench.MeasureSession,
		Value:        sessionTokens,
		Range:        sessionRange,
		Limit:        metric.TokenGrowth,
		DefaultLimit: 5,
		Budget:       "session_tokens",
		BudgetHelp:   "all that a session's conversation holds",
		Worst:        heaviestSession,
		WorstIs:      "with the heaviest of each result",
		Unlike:       unlikeConversations,
		Partial:      metric.HadFailedCalls,
	},
	{
		Name:         record.MetricSessionTime,
		Label:        "session time",
		Unit:         metric.Milliseconds,
		Measurement:  bench.MeasureSession,
		Value:        metric.MedianOf(sessionSamples),
		Samples:      sessionSamples,
		Limit:        metric.Slowdown,
		DefaultLimit: 10,
		Floor:        metric.Fixed(4 * metric.LatencyFloorMS),
		Unlike:       unlikeSessions,
	},
}

var steps = metric.Family{Prefix: record.MetricStep, Named: stepNamed, In: stepsOf}

func stepNamed(name string) metric.Metric {
	digits, tool, _ := strings.Cut(name, ":")
	number, _ := strconv.Atoi(digits)
	return ofStep(number, tool)
}

func stepsOf(t *record.Target) (names []string) {
	for i, step := range cmp.Or(t.Session, &record.Session{}).Steps {
		names = append(names, fmt.Sprint(i+1, ":", step.Tool))
	}
	return names
}

// ofStep is the metric of one step's result, counted from 1. A total would hide its growth behind a large catalogue.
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
		Limit:        metric.TokenGrowth,
		DefaultLimit: 5,
		Unlike:       unlikeResults,
		Blame:        func(base, head *record.Target) string { return toollist.BlameResult(base, head, tool) },
	}
}

func sessionSamples(t *record.Target) stat.Series {
	if t.Session == nil {
		return nil
	}
	return t.Session.Latency.Series()
}

func sessionTokens(t *record.Target) *float64 {
	if t.Session == nil {
		return nil
	}
	return new(float64(t.Session.Tokens))
}

func sessionRange(t *record.Target) (least, most float64) {
	least, most = float64(t.Session.Tokens), float64(t.Session.Tokens)
	for _, step := range t.Session.Steps {
		least, most = least+float64(step.MinTokens-step.Tokens), most+float64(step.MaxTokens-step.Tokens)
	}
	return least, most
}

func heaviestSession(t *record.Target) float64 {
	_, most := sessionRange(t)
	return most
}

func unlikeSessions(base, head *record.Target) string {
	if !slices.EqualFunc(base.Session.Steps, head.Session.Steps, func(a, b record.Step) bool { return a.Tool == b.Tool }) {
		return "the two sides played other calls; give both the same"
	}
	if tool := cmp.Or(head.FailedCall(), base.FailedCall()); tool != "" {
		return fmt.Sprintf(`%s gave no result%s, so its call was not measured; mend the call, or expect {"isError": true}`,
			tool, cmp.Or(head.ErrorOf(tool), base.ErrorOf(tool)))
	}
	return ""
}

func unlikeResults(base, head *record.Target) string {
	return cmp.Or(unlikeSessions(base, head), toollist.UnlikeResults(base, head))
}

// unlikeConversations is for a total that holds the catalogue too.
func unlikeConversations(base, head *record.Target) string {
	if base.Tools == nil || head.Tools == nil {
		return unlikeResults(base, head)
	}
	if none := new(record.HostRule); cmp.Or(base.Tools.ByRule, none).Host != cmp.Or(head.Tools.ByRule, none).Host {
		return "the two sides' tools were counted by the rules of other hosts; measure the base again, with the same --host"
	}
	return cmp.Or(unlikeResults(base, head), toollist.Unlike(base, head))
}

var firstCalls = metric.Family{Prefix: record.MetricFirstCall, Named: firstCallOf, In: func(t *record.Target) (tools []string) {
	for _, step := range cmp.Or(t.Session, &record.Session{}).Steps {
		if !slices.Contains(tools, step.Tool) {
			tools = append(tools, step.Tool)
		}
	}
	return tools
}}

// firstCallOf is the time of a tool's first call in a fresh server, which pays for whatever the start has put off.
func firstCallOf(tool string) metric.Metric {
	samples := func(t *record.Target) stat.Series {
		for _, step := range cmp.Or(t.Session, &record.Session{}).Steps {
			if step.Tool == tool {
				return step.Latency.Series()
			}
		}
		return nil
	}
	return metric.Metric{
		Name: record.MetricFirstCall + tool, Label: "first call of " + tool, Unit: metric.Milliseconds, Measurement: bench.MeasureSession,
		Value: metric.MedianOf(samples), Samples: samples, Limit: metric.Slowdown, DefaultLimit: 10, Floor: metric.Fixed(10),
		Unlike:   unlikeSessions,
		Compared: func(base, head *record.Target) bool { return samples(base) != nil && samples(head) != nil }, // or the session says why
	}
}
