package bench

import (
	"fmt"
	"strings"

	"github.com/mcpfine/mcpfine/internal/metric"
)

// Setting declares one flag.
type Setting struct {
	// Flag is the flag's name, and Letter is its short form, if it has one.
	Flag, Letter, Usage string
	// Into points at the field that the flag sets, or is a List, a Parsed or a Later.
	Into any
	// Default is only shown in the help. The field itself stays zero, which selects the default.
	Default any
	// DefaultIn replaces Default for the commands that have a different one.
	DefaultIn map[Commands]any
	// With is the set of commands that accept the flag. The default is every command that has the flag's group.
	With Commands
	// IsBudget lists the flag with the budgets in the help.
	IsBudget bool
	// Unused, if set, returns the reason why the flag has no effect on a run.
	Unused Need
	// Positive rejects an explicit zero, which would otherwise silently select the default.
	Positive bool
}

// List is a flag whose value is split at commas. A plain *[]string does not split its values.
type List struct{ Into *[]string }

// Parsed is a flag whose value is parsed by a function. Kind is the name of its type in the help.
type Parsed struct {
	Kind string
	Set  func(text string) error
}

// Later parses all the values of a flag after the command line has been read, so that its errors do not have to quote a secret.
type Later func(values []string) error

// BudgetSetting returns the flag for a metric's budget.
func BudgetSetting(o *Options, m metric.Metric) Setting {
	return Setting{
		Flag: "max-" + strings.ReplaceAll(m.Budget, "_", "-"), With: Budgets, IsBudget: true,
		Usage: "budget for " + m.BudgetHelp,
		Into:  Parsed{m.Unit.String(), func(text string) error { return o.SetBudget(m, text) }},
	}
}

// SetBudget parses and sets a metric's budget.
func (o *Options) SetBudget(m metric.Metric, text string) error {
	limit, err := m.Unit.Parse(text)
	o.Budgets = Layered(o.Budgets, map[string]float64{m.Name: limit})
	if m.Unit.MeansNoBudget(limit) {
		delete(o.Budgets, m.Name)
	}
	return err
}

// ListingSettings returns the flags of every measurement that reads a server's tool list.
func ListingSettings(o *Options) []Setting {
	return []Setting{
		{
			Flag: "settle", Into: &o.Settle, Usage: "how long to wait, outside the timings, for the tool list and memory to stop changing",
			Default: fmt.Sprintf("%v if a verdict depends on it, otherwise %v if the list can change", SettleForVerdict, DefaultSettle),
			Unused:  AllOf(Measuring("no tool list is measured", MeasureTools, MeasureCalls, MeasureCheck, MeasureSettled), AServer),
		},
		{Flag: "fail-on-refusal", Into: &o.FailOnRefusal, With: Budgets, IsBudget: true,
			Usage: "fail if a model provider or a client would reject a tool"},
	}
}
