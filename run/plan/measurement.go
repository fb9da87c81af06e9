package plan

import (
	"errors"
	"fmt"
	"slices"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/input"
	"github.com/mcpfine/mcpfine/internal/metric"
)

// The measurements that other code must know by name. The engine has the whole list.
const (
	MeasureStartup   = "startup"
	MeasureTools     = "tools"  // the catalogue and instructions
	MeasureCalls     = "calls"  // the replies to the named calls
	MeasureTokens    = "tokens" // both of those, the other listings, resource bodies and errors
	MeasureFootprint = "footprint"
	MeasureCheck     = "check"
	MeasureCold      = "cold"
	MeasureLoad      = "load"
	MeasureProfile   = "profile" // the parts of a start-up
	MeasureWhy       = "why"     // those, and remedies
	MeasureSession   = "session"
	MeasureOwnTree   = "own tree"
)

// Measurement is what planning must know of one kind of measurement.
type Measurement struct {
	Name string
	// Parts can be asked for alone.
	Parts []string
	// Without is the kind of entry that it can measure without a server to start, if there is one.
	Without string
	// Implied is true of one that the plan adds by itself, and that cannot be asked for.
	Implied bool
}

// Measurements are all that a plan can ask for.
type Measurements []Measurement

func (known Measurements) validate(key string, names []string) error {
	var allowed []string
	for _, m := range known {
		if !m.Implied {
			allowed = append(append(allowed, m.Name), m.Parts...)
		}
	}
	return input.OneOf(key, allowed, names...)
}

// withParts adds the parts of each measurement named.
func (known Measurements) withParts(names []string) []string {
	all := slices.Clone(names)
	for _, m := range known {
		if slices.Contains(names, m.Name) {
			all = append(all, m.Parts...)
		}
	}
	return all
}

func (known Measurements) suits(name, kind string) bool {
	if kind != KindSaved && kind != KindProject {
		return true
	}
	return slices.ContainsFunc(known, func(m Measurement) bool {
		return m.Without == kind && (m.Name == name || slices.Contains(m.Parts, name))
	})
}

// choose settles what is measured on an entry. In a suite the options narrow the entry's own list; elsewhere they replace it.
func (known Measurements) choose(e *Entry, o Options, inSuite bool) error {
	wanted := e.Measure
	if o.All {
		wanted = slices.Concat(wanted, e.ExtraMeasure)
	}
	if !inSuite && len(o.Measure) > 0 {
		if i := slices.IndexFunc(o.Measure, func(name string) bool { return !known.suits(name, e.Kind()) }); i >= 0 {
			return unsuited(e, o.Measure[i])
		}
		wanted = o.Measure
	}
	wanted = known.withParts(slices.Concat(wanted, implied(e, wanted)))
	e.FootprintIfKnown = e.FootprintIfKnown && len(o.Measure) == 0 && !slices.Contains(wanted, MeasureFootprint)
	if e.FootprintIfKnown {
		wanted = append(wanted, MeasureFootprint)
	}
	wanted = o.withNeeds(wanted)
	if inSuite && len(o.Measure) > 0 {
		asked := o.withNeeds(known.withParts(o.Measure))
		wanted = slices.DeleteFunc(wanted, func(name string) bool { return !slices.Contains(asked, name) })
	}
	if e.Tree != nil && len(wanted) > 0 {
		wanted = append(wanted, MeasureOwnTree)
	}
	slices.Sort(wanted)
	e.Measure = slices.DeleteFunc(slices.Compact(wanted), func(name string) bool { return !known.suits(name, e.Kind()) })
	if e.Wants(MeasureSession) && len(e.Calls) == 0 {
		return errors.New("a session needs calls to play; give --call, or calls in the suite's entry")
	}
	if e.Side == record.Base { // it measures what head's budgets need, and has none to meet
		e.Budgets, e.FailOnRefusal = nil, false
	}
	return nil
}

// withNeeds adds the start-up that a profile is fitted to, the catalogue that a session holds,
// and cold starts if the options ask for them.
func (o Options) withNeeds(names []string) []string {
	if slices.Contains(names, MeasureProfile) {
		names = append(names, MeasureStartup)
	}
	if slices.Contains(names, MeasureSession) {
		names = append(names, MeasureTools)
	}
	if o.Cold && slices.Contains(names, MeasureStartup) {
		return append(names, MeasureCold)
	}
	return names
}

// implied is what an entry needs measured without saying so.
func implied(e *Entry, wanted []string) (names []string) {
	if e.Project != "" {
		names = append(names, MeasureFootprint)
	}
	if e.FailOnRefusal && !slices.Contains(wanted, MeasureCheck) {
		names = append(names, MeasureTools)
	}
	for name := range e.Budgets {
		if name != record.MetricResultTokens || !slices.Contains(wanted, MeasureSession) { // a session has results too
			names = append(names, metric.Named(name).Measurement)
		}
	}
	return names
}

func unsuited(e *Entry, measurement string) error {
	if e.Project != "" {
		return fmt.Errorf("%s is a folder, which only footprint takes; give the command that starts the server", e.Project)
	}
	return fmt.Errorf("%s is a saved file, and measuring %s needs a server to start; use it with tokens or compare", e.Saved, measurement)
}
