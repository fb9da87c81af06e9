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

// pair is one target before and after. A new target has no base, and one that vanished has no head.
type pair struct{ base, head *record.Target }

// match pairs targets by name. Where each side is one server, whatever its name, it pairs them by launcher.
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

func withoutSkipped(targets []*record.Target) []*record.Target {
	return slices.DeleteFunc(slices.Clone(targets), func(t *record.Target) bool { return t.Skipped != "" })
}

func isOneServer(targets []*record.Target) bool {
	if len(targets) < 2 {
		return len(targets) == 1
	}
	return !slices.ContainsFunc(targets, func(t *record.Target) bool { return t.Server == "" || t.Server != targets[0].Server })
}

// isComparedIn is false of a metric that this pair has no use for.
func (p pair) isComparedIn(m metric.Metric) bool {
	return p.base != nil && p.head != nil && (m.Compared == nil || m.Compared(p.base, p.head))
}

// has reports whether both sides have a metric's figure.
func (p pair) has(m metric.Metric) bool {
	return p.isComparedIn(m) && m.Value(p.base) != nil && m.Value(p.head) != nil
}

// owes reports whether a metric must be judged before the pair can pass.
func (p pair) owes(m metric.Metric) bool {
	if !p.isComparedIn(m) || p.isExcused(m) {
		return false
	}
	return p.asks(p.base, m) || p.asks(p.head, m) || m.Name == record.MetricInstallSize && p.lostItsInstall()
}

// asks reports whether one side needs a metric judged. A saved run may have measured more than this comparison is about, so it
// needs only what the other side, saved too, was also asked for.
func (p pair) asks(side *record.Target, m metric.Metric) bool {
	if side.FromSavedRun {
		return p.base.FromSavedRun && p.head.FromSavedRun && m.IsAskedOf(p.base) && m.IsAskedOf(p.head)
	}
	return m.IsAskedOf(side)
}

// isExcused is true of a figure that the user did not name, and that cannot be observed on either side.
func (p pair) isExcused(m metric.Metric) bool {
	excuses := func(t *record.Target) bool {
		return m.Value(t) == nil && (!p.asks(t, m) || !m.IsNamedFor(t) && m.WhyUnobservable(t) != "")
	}
	return p.cause(m) != "" && excuses(p.base) && excuses(p.head)
}

// cause is the recorded reason why a side has no figure.
func (p pair) cause(m metric.Metric) string {
	return cmp.Or(m.WhyUnobservable(p.head), m.WhyUnobservable(p.base))
}

// lostItsInstall is for an install that is counted only where it can be found. One program finds it on both sides or on neither.
func (p pair) lostItsInstall() bool {
	program := func(t *record.Target) string { return path.Base(strings.SplitN(t.Command, " ", 2)[0]) }
	bothAreLive := !p.base.FromSavedRun && !p.head.FromSavedRun
	return bothAreLive && program(p.base) == program(p.head) && (p.base.Footprint == nil) != (p.head.Footprint == nil)
}

// lack says which side lacks a figure.
func (p pair) lack(m metric.Metric) string {
	switch {
	case p.cause(m) != "" && m.Value(p.base) != nil:
		return "in head, " + p.cause(m)
	case p.cause(m) != "" && m.Value(p.head) != nil:
		return "in base, " + p.cause(m)
	case p.cause(m) != "":
		return p.cause(m)
	case m.Value(p.base) != nil:
		return "head has no such figure; measure the same on both sides, and see the warnings"
	case m.Value(p.head) != nil:
		return "base has no such figure; measure the same on both sides, and see the warnings"
	}
	return "neither side has such a figure; see the warnings"
}

// hasSamples is false of an exact metric, and of a load that was saved without its slices.
func (p pair) hasSamples(m metric.Metric) bool {
	return m.Samples != nil && p.has(m) && len(m.Samples(p.base)) > 0 && len(m.Samples(p.head)) > 0
}

// problem says why the pair cannot be compared. A crash would otherwise read as a saving.
func (p pair) problem() string {
	if p.head == nil {
		return "it was measured in base and is missing or skipped in head"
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
		return "the two sides have no measurement in common"
	case p.base.Tools != nil && p.head.Tools != nil && p.base.Tools.Count > 0 && p.head.Tools.Count+p.head.Tools.LeftOut == 0:
		return "head lists no tools at all"
	case p.base.Tools != nil && p.head.Tools != nil && p.base.Tools.Count > 0 && p.head.Tools.Count == 0:
		return "the filter leaves none of head's tools"
	case p.head.FailedCall() != "" && p.base.FailedCall() == "" && madeCalls(p.base):
		return "the call of " + p.head.FailedCall() + " fails in head, and not in base" + p.head.ErrorOf(p.head.FailedCall())
	}
	return ""
}

func madeCalls(t *record.Target) bool {
	return t.Session != nil || slices.ContainsFunc(t.Payloads, func(p record.Payload) bool { return p.Kind == record.KindCall })
}

// Flaw says why none of a target's figures can be trusted in a comparison. It is empty if they can.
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
