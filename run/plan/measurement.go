package plan

import (
	"errors"
	"fmt"
	"slices"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/measurements"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/input"
)

func validateNames(key string, names []string) error {
	var allowed []string
	for _, m := range measurements.All {
		if !m.Implied {
			allowed = append(allowed, m.Names()...)
		}
	}
	return input.OneOf(key, allowed, names...)
}

func suits(name, kind string) bool {
	switch kind {
	case KindSaved:
		return measurements.Named(name).TakesSaved
	case KindProject:
		return measurements.Named(name).TakesProject
	}
	return true
}

// choose decides what is measured on an entry. In a suite, the options restrict the entry's own list. Otherwise they replace it.
func choose(e *Entry, o bench.Options, inSuite bool) error {
	if o.Review { // a review calls no tool, even one that a suite file names
		e.Calls, e.Load.Calls, e.Measure = nil, nil, o.Measure
	}
	wanted := e.Measure
	if o.All {
		wanted = slices.Concat(wanted, e.ExtraMeasure)
	}
	if !inSuite && len(o.Measure) > 0 {
		if i := slices.IndexFunc(o.Measure, func(name string) bool { return !suits(name, e.Kind()) }); i >= 0 {
			return unsuited(e, o.Measure[i])
		}
		wanted = o.Measure
	}
	wanted = measurements.WithParts(slices.Concat(wanted, implied(e, wanted)))
	isWelcome := e.FootprintIfKnown && len(o.Measure) == 0 || o.Review
	e.FootprintIfKnown = isWelcome && !slices.Contains(wanted, bench.MeasureFootprint)
	if e.FootprintIfKnown {
		wanted = append(wanted, bench.MeasureFootprint)
	}
	wanted = withNeeds(wanted, o)
	if inSuite && len(o.Measure) > 0 {
		asked := withNeeds(measurements.WithParts(o.Measure), o)
		wanted = slices.DeleteFunc(wanted, func(name string) bool { return !slices.Contains(asked, name) })
	}
	if e.Tree != nil && len(wanted) > 0 {
		wanted = append(wanted, bench.MeasureOwnTree)
	}
	if hasVerdict(e) && slices.ContainsFunc(wanted, canChangeAfterStartup) && e.Incident == "" { // the built-in servers never change
		wanted = append(wanted, bench.MeasureSettled)
	}
	if o.Patch && slices.Contains(wanted, bench.MeasureTokens) && !slices.Contains(wanted, bench.MeasureWhy) {
		wanted = append(wanted, bench.MeasureTokenPatch)
	}
	makesCalls := len(e.Calls)+len(e.Load.Calls) > 0 && slices.ContainsFunc(wanted, callsTools)
	if o.Record != "" && !makesCalls {
		return errors.New("--record needs tool calls to make; add --call, or a calls: list in the suite file")
	}
	if e.Replay != "" && len(wanted) > 0 && (makesCalls || o.Replay != "") {
		wanted = append(wanted, bench.MeasureReplay)
	}
	slices.Sort(wanted)
	e.Measure = slices.DeleteFunc(slices.Compact(wanted), func(name string) bool { return !suits(name, e.Kind()) })
	for _, name := range e.Measure {
		if measurements.Named(name).NeedsCalls && len(e.Calls) == 0 {
			return fmt.Errorf("%s needs tool calls to make; add --call, or a calls: list in the suite file", name)
		}
	}
	if e.Side == record.Base { // base is measured for comparison, but only head has to meet the budgets
		e.Budgets, e.FailOnRefusal = nil, false
	}
	return nil
}

// hasVerdict reports whether a verdict depends on the entry's figures. A server must then not pass just by deferring a cost.
func hasVerdict(e *Entry) bool {
	return e.Side != "" || len(e.Budgets) > 0 || e.FailOnRefusal || e.Compared
}

// callsTools reports whether a measurement makes the named calls.
func callsTools(measurement string) bool {
	return slices.Contains([]string{
		bench.MeasureCalls, bench.MeasureSession, bench.MeasureLoad, bench.MeasureRetained, bench.MeasureCheck, bench.MeasureProfile,
	}, measurement)
}

func canChangeAfterStartup(measurement string) bool {
	return measurement == bench.MeasureTools || measurement == bench.MeasureStartup
}

// withNeeds adds the measurements that each one depends on, and cold starts if the options ask for them.
func withNeeds(names []string, o bench.Options) []string {
	for _, name := range names {
		names = append(names, measurements.Named(name).Needs...)
	}
	if o.Cold && slices.Contains(names, bench.MeasureStartup) {
		return append(names, bench.MeasureCold)
	}
	return names
}

// implied returns the measurements that an entry's settings require, such as those for its budgets.
func implied(e *Entry, wanted []string) (names []string) {
	if e.Project != "" {
		names = append(names, bench.MeasureFootprint)
	}
	if len(e.Hosts) > 0 || e.Queries != "" {
		names = append(names, bench.MeasureHosts)
	}
	if e.FailOnRefusal && !slices.Contains(wanted, bench.MeasureCheck) {
		names = append(names, bench.MeasureTools)
	}
	for name := range e.Budgets {
		if name != record.MetricResultTokens || !slices.Contains(wanted, bench.MeasureSession) { // a session has results too
			names = append(names, measurements.Metrics.Named(name).Measurement)
		}
	}
	return names
}

func unsuited(e *Entry, measurement string) error {
	if e.Project != "" {
		return fmt.Errorf("%s is a folder, and only footprint can measure a folder; give the command that starts the server", e.Project)
	}
	return fmt.Errorf("%s is a saved file, but the %s measurement needs a live server; saved files work with tokens, hosts and compare",
		e.Saved, measurement)
}
