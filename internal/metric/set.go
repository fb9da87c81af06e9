package metric

import (
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
)

// Family is a group of metrics of which a target may have any number, such as one for each model.
type Family struct {
	// Prefix starts the name of each metric. Named takes the rest of the name, and In returns the rest of each name that a target has.
	Prefix string
	Named  func(string) Metric
	In     func(*record.Target) []string
}

// Set contains the metrics of some measurements, in display order.
type Set struct {
	All      []Metric
	Families []Family
}

// Named returns the metric with a name. For an unknown name, as in a record from a later release, it returns a placeholder that
// can still be displayed.
func (s Set) Named(name string) Metric {
	if i := slices.IndexFunc(s.All, func(m Metric) bool { return m.Name == name }); i >= 0 {
		return s.All[i]
	}
	for _, family := range s.Families {
		if rest, isOne := strings.CutPrefix(name, family.Prefix); isOne {
			return family.Named(rest)
		}
	}
	return Metric{Name: name, Label: name, Value: func(*record.Target) *float64 { return nil }}
}

// Of returns All, followed by the target's metrics from each family.
func (s Set) Of(t *record.Target) []Metric {
	all := slices.Clone(s.All)
	for _, family := range s.Families {
		for _, name := range family.In(t) {
			all = append(all, family.Named(name))
		}
	}
	return all
}

// Budgeted lists the metrics that can have a budget.
func (s Set) Budgeted() (metrics []Metric) {
	for _, m := range s.All {
		if m.Budget != "" {
			metrics = append(metrics, m)
		}
	}
	return metrics
}
