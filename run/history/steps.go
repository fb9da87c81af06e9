package history

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/measurements"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/metric"
	"github.com/mcpfine/mcpfine/run/engine"
	"github.com/mcpfine/mcpfine/run/gate"
)

// limits returns the gate's thresholds, except that the threshold for tokens defaults to zero. Token counts are exact, so any
// change is a step.
func limits(options bench.Options) map[metric.Limit]float64 {
	given := options.Limits()
	given[metric.TokenGrowth] = cmp.Or(given[metric.TokenGrowth], 0)
	return given
}

// isStep reports whether a change exceeds its threshold, in either direction.
func isStep(c record.Change) bool {
	if c.LimitPercent == nil || c.Advisory {
		return false
	}
	isLarge := c.Percent == nil || math.Abs(*c.Percent) > *c.LimitPercent
	return c.Verdict == record.Regression || c.Verdict == record.Improvement && (isLarge || isNoisy(c))
}

func isNoisy(c record.Change) bool { return measurements.Metrics.Named(c.Metric).Samples != nil }

// isSuspect reports whether a change is a step, or is large but had too few or too noisy rounds to be confirmed.
func isSuspect(c record.Change) bool {
	isOpen := c.Verdict == record.Inconclusive || c.Verdict == record.InDoubt && isNoisy(c)
	return isStep(c) || isOpen && c.Percent != nil && math.Abs(*c.Percent) > *c.LimitPercent
}

// changes returns the changes of a comparison. It omits token counts if a tool list varies between launches, because they are random.
func changes(c record.Comparison, before, after *record.Target) []record.Change {
	varies := func(t *record.Target) bool { return t.Tools != nil && t.Tools.Varies != nil }
	return slices.DeleteFunc(slices.Clone(c.Changes), func(change record.Change) bool {
		return measurements.Metrics.Named(change.Metric).Measurement == bench.MeasureTools && (varies(before) || varies(after))
	})
}

func pairsOf(run *record.Run, spans []span) (pairs [][2]*record.Target) {
	for _, each := range spans {
		pairs = append(pairs, [2]*record.Target{targetOf(run, each.from), targetOf(run, each.to)})
	}
	return pairs
}

// screen compares the ends of each span with the lenient error rate screeningAlpha.
func (s *search) screen(run *record.Run, spans []span) []record.Comparison {
	return gate.ComparePairs(pairsOf(run, spans), gate.Options{Limits: limits(s.options), Paired: true, Alpha: screeningAlpha}).Comparisons
}

func (s *search) suspects(run *record.Run, spans []span) (found []span) {
	for i, c := range s.screen(run, spans) {
		if slices.ContainsFunc(changes(c, targetOf(run, spans[i].from), targetOf(run, spans[i].to)), isSuspect) {
			found = append(found, spans[i])
		}
	}
	return found
}

// confirm returns the steps, in order. It takes steps in exact metrics from the run, and measures the other suspects again.
func (s *search) confirm(ctx context.Context, run *record.Run, suspects []span) (steps []record.HistoryStep, err error) {
	steps = []record.HistoryStep{}
	var noisy []span
	suspected := map[span][]string{}
	for i, c := range s.screen(run, suspects) {
		each := suspects[i]
		before, after := targetOf(run, each.from), targetOf(run, each.to)
		steps = append(steps, exactSteps(each, c, before, after)...)
		for _, change := range c.Changes {
			if isNoisy(change) && isSuspect(change) {
				suspected[each] = append(suspected[each], change.Metric)
			}
		}
		if suspected[each] != nil {
			noisy = append(noisy, each)
		}
	}
	if len(noisy) > 0 && ctx.Err() == nil {
		var confirmed []record.HistoryStep
		confirmed, err = s.timeAgain(ctx, noisy, suspected)
		steps = append(steps, confirmed...)
	}
	place := func(step record.HistoryStep) int {
		return slices.IndexFunc(s.points, func(p *point) bool { return p.Ref == step.Ref })
	}
	slices.SortStableFunc(steps, func(a, b record.HistoryStep) int { return place(a) - place(b) })
	return steps, err
}

// timeAgain measures the spans in new paired rounds, and returns the steps that it confirms in the suspected metrics.
func (s *search) timeAgain(ctx context.Context, spans []span, suspected map[span][]string) (steps []record.HistoryStep, err error) {
	options := gate.Options{Limits: limits(s.options), Paired: true, BothWays: true}
	stepsIn := func(run *record.Run) (found []record.HistoryStep, ids [][2]string) {
		pairs := pairsOf(run, spans)
		for i, c := range gate.ComparePairs(pairs, options).Comparisons {
			for _, change := range c.Changes {
				if !isStep(change) || !slices.Contains(suspected[spans[i]], change.Metric) {
					continue
				}
				found = append(found, newStep(spans[i], change, c, pairs[i][0], pairs[i][1]))
				if change.Metric == record.MetricStartup && change.Verdict == record.Improvement {
					ids = append(ids, [2]string{c.HeadID, c.BaseID})
				} else if change.Metric == record.MetricStartup {
					ids = append(ids, [2]string{c.BaseID, c.HeadID})
				}
			}
		}
		return found, ids
	}
	p, err := s.plan(endsOf(spans), s.options)
	if err != nil {
		return nil, err
	}
	e, err := engine.Start(ctx, p)
	if err != nil {
		return nil, err
	}
	options.Looks = gate.PlanLooks(p.Outline(), 0)
	compareSoFar := func() gate.Result { return gate.ComparePairs(pairsOf(e.Record, spans), options) }
	e.Measure(ctx, gate.StoppingRules(options.Looks, 0, compareSoFar))
	if ctx.Err() != nil {
		return nil, nil
	}
	_, slower := stepsIn(e.Record)
	e.Explain(ctx, slower)
	steps, _ = stepsIn(e.Finish(ctx))
	return steps, nil
}

// exactSteps returns the steps in exact metrics. If several token counts reflect the same change, it reports only one of them.
func exactSteps(within span, c record.Comparison, before, after *record.Target) (steps []record.HistoryStep) {
	all := slices.DeleteFunc(changes(c, before, after), func(change record.Change) bool { return isNoisy(change) || !isStep(change) })
	tokensStepped := slices.ContainsFunc(all, func(change record.Change) bool { return change.Metric == record.MetricTokens })
	resultStepped := slices.ContainsFunc(all,
		func(change record.Change) bool { return strings.HasPrefix(change.Metric, record.MetricStep) })
	for _, change := range all {
		repeats := change.Metric == record.MetricModelTokens && tokensStepped ||
			change.Metric == record.MetricSessionTokens && (tokensStepped || resultStepped)
		if !repeats {
			steps = append(steps, newStep(within, change, c, before, after))
		}
	}
	return steps
}

func newStep(within span, change record.Change, c record.Comparison, before, after *record.Target) record.HistoryStep {
	return record.HistoryStep{
		Ref: within.to.Ref, Series: within.to.Series, Since: within.from.Ref, Between: within.to.Index - within.from.Index - 1,
		Change: change, Cause: gate.Cause(change, c, before, after),
	}
}
