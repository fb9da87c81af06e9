package metric

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/stat"
)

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

// results has the heaviest answer of each tool that was called.
func results(t *record.Target) map[string]int {
	heaviest := map[string]int{}
	for _, step := range cmp.Or(t.Session, &record.Session{}).Steps {
		heaviest[step.Tool] = max(heaviest[step.Tool], step.MaxTokens)
	}
	for _, p := range t.Payloads {
		if p.Kind == record.KindCall && p.Body != nil {
			heaviest[p.Name] = max(heaviest[p.Name], p.Body.Tokens)
		}
	}
	return heaviest
}

func heaviestResult(t *record.Target) *float64 {
	counts := slices.Collect(maps.Values(results(t)))
	isMeant := func(p record.Payload) bool { return p.Kind == record.KindCall && (!p.Failed() || p.ErrorExpected) }
	if len(counts) == 0 || len(t.Payloads) > 0 && !slices.ContainsFunc(t.Payloads, isMeant) { // errors alone say nothing of results
		return nil
	}
	return new(float64(slices.Max(counts)))
}

// hadFailedCalls is true if the few words of an error stand in for some result.
func hadFailedCalls(t *record.Target) bool { return t.FailedCall() != "" }

func resultsOver(t *record.Target, limit float64) []string { return namesOver(results(t), limit) }

// ofStep is the metric of one step's result, counted from 1. A total would hide its growth behind a large catalogue.
func ofStep(number int, tool string) Metric {
	step := func(t *record.Target) *record.Step {
		if t.Session == nil || number < 1 || number > len(t.Session.Steps) || t.Session.Steps[number-1].Tool != tool {
			return nil
		}
		return &t.Session.Steps[number-1]
	}
	return Metric{
		Name:        fmt.Sprint(record.MetricStep, number, ":", tool),
		Label:       fmt.Sprintf("result of %s (step %d)", tool, number),
		Measurement: "session",
		Value: func(t *record.Target) *float64 {
			if step(t) == nil {
				return nil
			}
			return new(float64(step(t).Tokens))
		},
		Range: func(t *record.Target) (float64, float64) {
			return float64(step(t).MinTokens), float64(step(t).MaxTokens)
		},
		Limit:        TokenGrowth,
		DefaultLimit: 5,
		Unlike:       unlikeSessions,
	}
}
