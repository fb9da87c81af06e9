package metric

import (
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
)

// Family is metrics of which a target may have any number, such as one for each model.
type Family struct {
	// Prefix starts the name of each. Named and In deal in the rest of the name.
	Prefix string
	Named  func(string) Metric
	In     func(*record.Target) []string
}

// Set is the metrics of some measurements, in the order shown.
type Set struct {
	All      []Metric
	Families []Family
}

// Named returns the metric with a name. One that a later release added gets a row that can at least be shown.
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

// Of is All, and then what a target has of each family.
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
func (s Set) Budgeted() []Metric {
	return slices.DeleteFunc(slices.Clone(s.All), func(m Metric) bool { return m.Budget == "" })
}
