package bench

import (
	"fmt"
	"strings"

	"github.com/mcpfine/mcpfine/internal/metric"
)

// Setting is all that there is to say about one flag.
type Setting struct {
	// Flag is its name, and Letter its short form, if it has one.
	Flag, Letter, Usage string
	// Into points at the field that the flag sets, or is a List, a Parsed or a Later.
	Into any
	// Default is shown in the help. The field itself stays zero, which is taken for the default.
	Default any
	// With are the commands that offer the flag. The default is all that have the flag's group.
	With Commands
	// IsBudget lists the flag with the budgets in the help.
	IsBudget bool
	// Idle, if set, says why the flag has no effect.
	Idle Need
	// Positive refuses a zero, which would silently give the default.
	Positive bool
}

// List is typed as a,b. A plain *[]string takes each value whole.
type List struct{ Into *[]string }

// Parsed is a value that a function reads. Kind names it in the help.
type Parsed struct {
	Kind string
	Set  func(text string) error
}

// Later reads all the values of a flag at once, with errors that need not quote them.
type Later func(values []string) error

// BudgetSetting is the flag of a metric's budget.
func BudgetSetting(o *Options, m metric.Metric) Setting {
	return Setting{
		Flag: "max-" + strings.ReplaceAll(m.Budget, "_", "-"), With: Budgets, IsBudget: true, Usage: "fail above this for " + m.BudgetHelp,
		Into: Parsed{m.Unit.String(), func(text string) error { return o.SetBudget(m, text) }},
	}
}

// SetBudget reads a limit as it is typed.
func (o *Options) SetBudget(m metric.Metric, text string) error {
	limit, err := m.Unit.Parse(text)
	o.Budgets = Layered(o.Budgets, map[string]float64{m.Name: limit})
	if m.Unit.MeansNoBudget(limit) {
		delete(o.Budgets, m.Name)
	}
	return err
}

// ListingSettings are those of every measurement that looks at a server's list of tools.
func ListingSettings(o *Options) []Setting {
	return []Setting{
		{
			Flag: "settle", Into: &o.Settle, Usage: "untimed wait for the tools and the memory to settle",
			Default: fmt.Sprintf("%v for a verdict, or else %v if the list may change", JudgedSettle, DefaultSettle),
			Idle:    AllOf(Measuring("no list is waited for", MeasureTools, MeasureCalls, MeasureCheck, MeasureSettled), AServer),
		},
		{Flag: "fail-on-refusal", Into: &o.FailOnRefusal, With: Budgets, IsBudget: true,
			Usage: "fail if a provider or a client would refuse a tool"},
	}
}
