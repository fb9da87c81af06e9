package gate

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/measurements"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/metric"
)

// pair is one target before and after a change. A new target has no base, and a removed target has no head.
type pair struct{ base, head *record.Target }

// match pairs targets by name. If each side is a single server, it ignores the names and pairs them by launcher.
func match(base, head []*record.Target) (pairs []pair) {
	base, head = withoutSkipped(base), withoutSkipped(head)
	key := func(t *record.Target) string { return t.Name }
	if isOneServer(base) && isOneServer(head) {
		if base[0].Launcher == "" || head[0].Launcher == "" || len(base)+len(head) == 2 {
			return []pair{{base[0], head[0]}}
		}
		key = func(t *record.Target) string { return t.Launcher }
	}
	for _, b := range base {
		p := pair{base: b}
		if i := slices.IndexFunc(head, func(h *record.Target) bool { return key(h) == key(b) }); i >= 0 {
			p.head = head[i]
			head = slices.Delete(head, i, i+1)
		}
		pairs = append(pairs, p)
	}
	for _, h := range head {
		pairs = append(pairs, pair{head: h})
	}
	return pairs
}

func withoutSkipped(targets []*record.Target) (kept []*record.Target) {
	for _, t := range targets {
		if t.Skipped == "" {
			kept = append(kept, t)
		}
	}
	return kept
}

func isOneServer(targets []*record.Target) bool {
	if len(targets) < 2 {
		return len(targets) == 1
	}
	return !slices.ContainsFunc(targets, func(t *record.Target) bool { return t.Server == "" || t.Server != targets[0].Server })
}

// needsRounds reports whether more rounds are of any use: head is running, and it either has a budget to check or a base that has
// not failed.
func (p pair) needsRounds() bool {
	if p.head == nil || p.head.Error != nil {
		return false
	}
	return p.base == nil || p.base.Error == nil || len(p.head.Budgets) > 0
}

// isComparedIn reports whether a metric applies to this pair.
func (p pair) isComparedIn(m metric.Metric) bool {
	return p.base != nil && p.head != nil && (m.Compared == nil || m.Compared(p.base, p.head))
}

// has reports whether both sides have a value for a metric.
func (p pair) has(m metric.Metric) bool {
	return p.isComparedIn(m) && m.Value(p.base) != nil && m.Value(p.head) != nil
}

// requires reports whether a metric must be compared before the pair can pass.
func (p pair) requires(m metric.Metric) bool {
	if !p.isComparedIn(m) || p.isExcused(m) {
		return false
	}
	return p.asks(p.base, m) || p.asks(p.head, m) || m.Name == record.MetricInstallSize && p.lostItsInstall()
}

// asks reports whether one side needs a metric to be compared. A saved run may have measured more than this comparison covers, so it
// needs a metric only if both sides are saved runs and the metric was requested for both.
func (p pair) asks(side *record.Target, m metric.Metric) bool {
	if side.FromSavedRun {
		return p.base.FromSavedRun && p.head.FromSavedRun && m.IsAskedOf(p.base) && m.IsAskedOf(p.head)
	}
	return m.IsAskedOf(side)
}

// isExcused reports whether a metric may be missing: the user did not name it, and it cannot be observed on either side.
func (p pair) isExcused(m metric.Metric) bool {
	excuses := func(t *record.Target) bool {
		return m.Value(t) == nil && (!p.asks(t, m) || !m.IsNamedFor(t) && m.WhyUnobservable(t) != "")
	}
	return p.cause(m) != "" && excuses(p.base) && excuses(p.head)
}

// cause returns the recorded reason why a side has no value for a metric.
func (p pair) cause(m metric.Metric) string {
	return cmp.Or(m.WhyUnobservable(p.head), m.WhyUnobservable(p.base))
}

// lostItsInstall reports whether the install was found on only one side. Install size is optional, but if both sides run the
// same program, the install should be found on both or on neither.
func (p pair) lostItsInstall() bool {
	program := func(t *record.Target) string { return path.Base(strings.SplitN(t.Command, " ", 2)[0]) }
	bothAreLive := !p.base.FromSavedRun && !p.head.FromSavedRun
	return bothAreLive && program(p.base) == program(p.head) && (p.base.Footprint == nil) != (p.head.Footprint == nil)
}

// whyMissing explains which side has no value for a metric, and why.
func (p pair) whyMissing(m metric.Metric) string {
	switch {
	case p.cause(m) != "" && m.Value(p.base) != nil:
		return "in head, " + p.cause(m)
	case p.cause(m) != "" && m.Value(p.head) != nil:
		return "in base, " + p.cause(m)
	case p.cause(m) != "":
		return p.cause(m)
	case m.Value(p.base) != nil:
		return "head has no value; measure the same things on both sides, and see the warnings"
	case m.Value(p.head) != nil:
		return "base has no value; measure the same things on both sides, and see the warnings"
	}
	return "neither side has a value; see the warnings"
}

// hasSamples reports whether both sides have samples. An exact metric has none, nor does a load test saved without its slices.
func (p pair) hasSamples(m metric.Metric) bool {
	return m.Samples != nil && p.has(m) && len(m.Samples(p.base)) > 0 && len(m.Samples(p.head)) > 0
}

// problem explains why the pair cannot be compared, or returns "". Without this check, a crash would look like an improvement.
func (p pair) problem() string {
	if p.head == nil {
		return "the target was measured in base, but is missing or skipped in head"
	}
	if failure := Flaw(p.head); failure != "" {
		return record.Head + " " + failure
	}
	if p.base == nil {
		return ""
	}
	if failure := Flaw(p.base); failure != "" {
		return record.Base + " " + failure
	}
	switch {
	case !slices.ContainsFunc(measurements.Metrics.All, p.has) && (!wasChecked(p.base) || !wasChecked(p.head)):
		return "base and head have no measurement in common"
	case p.base.Tools != nil && p.head.Tools != nil && p.base.Tools.Count > 0 && p.head.Tools.Count+p.head.Tools.LeftOut == 0:
		return "head lists no tools"
	case p.base.Tools != nil && p.head.Tools != nil && p.base.Tools.Count > 0 && p.head.Tools.Count == 0:
		return "the filter excludes all of head's tools"
	case p.head.FailedCall() != "" && p.base.FailedCall() == "" && madeCalls(p.base):
		return "calling " + p.head.FailedCall() + " works in base but fails in head" + p.head.ErrorOf(p.head.FailedCall())
	}
	return ""
}

func madeCalls(t *record.Target) bool {
	return t.Session != nil || slices.ContainsFunc(t.Payloads, func(p record.Payload) bool { return p.Kind == record.KindCall })
}

// Flaw explains why a target's results cannot be trusted in a comparison. It returns "" if they can.
func Flaw(t *record.Target) string {
	if t.Error != nil {
		return "failed at " + t.Error.Error()
	}
	for _, m := range measurements.All {
		if m.Flaw != nil && m.Flaw(t) != "" {
			return m.Flaw(t)
		}
	}
	return ""
}
