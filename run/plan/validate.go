package plan

import (
	"crypto/x509"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/measurements"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/bench/script"
	"github.com/mcpfine/mcpfine/internal/input"
	"github.com/mcpfine/mcpfine/internal/textfile"
	"github.com/mcpfine/mcpfine/launcher/install"
)

// Validate checks options by themselves: those that all measurements share, and each one's own.
func Validate(o bench.Options) error {
	o = o.WithDefaults()
	problems := []error{
		o.Validate(), validateNames("--measure", o.Measure), validateBudgets(o.Budgets), validateShard(o.Shard),
		input.OneOf("--allow", measurements.Allowable(), o.Allow...),
	}
	for _, m := range measurements.All {
		if m.CheckOptions != nil {
			problems = append(problems, m.CheckOptions(o))
		}
	}
	return errors.Join(problems...)
}

// ValidateRequest is the same for what a suite file asks.
func ValidateRequest(r *bench.Request) error {
	problems := []error{
		validateNames("measure", r.Measure), r.Validate(), script.Validate(r.Calls), input.AtLeast("more_rounds", r.MoreRounds, 0),
		input.OneOf("a check", measurements.Allowable(), r.Allow...),
	}
	for _, m := range measurements.All {
		if m.CheckRequest != nil {
			problems = append(problems, m.CheckRequest(r))
		}
	}
	return errors.Join(problems...)
}

func validateBudgets(budgets map[string]float64) error {
	var names []string
	for _, m := range measurements.Metrics.Budgeted() {
		names = append(names, m.Name)
	}
	for name, limit := range budgets {
		if !slices.Contains(names, name) && !strings.HasPrefix(name, record.MetricRendered) {
			return fmt.Errorf("%q can have no budget; use %s", name, strings.Join(names, ", "))
		}
		if err := input.AtLeast("a budget", limit, 0); err != nil {
			return err
		}
	}
	return nil
}

// validateLaunchers wants each launcher to suit some package.
func validateLaunchers(o bench.Options, sources []Source) error {
	var suitable []string
	for _, source := range sources {
		for _, entry := range source.Entries {
			if p, err := install.ParsePackage(entry.Package); err == nil && !source.IsSuite {
				suitable = append(suitable, p.Launchers(true)...)
			}
		}
	}
	if len(suitable) == 0 && len(o.Launchers) > 0 {
		return errors.New("--launchers needs a package, such as npm:NAME@VERSION; a command names its own launcher")
	}
	return input.OneOf("--launchers", suitable, o.Launchers...)
}

// ReadRoots joins the system's authorities with those in a PEM file. Without a path it returns nil.
func ReadRoots(path string) (*x509.CertPool, error) {
	if path == "" {
		return nil, nil
	}
	text, err := textfile.Read(path)
	if err != nil {
		return nil, fmt.Errorf("--ca: %w", err)
	}
	roots, err := x509.SystemCertPool()
	if err != nil {
		roots = x509.NewCertPool()
	}
	if !roots.AppendCertsFromPEM(text) {
		return nil, fmt.Errorf("--ca: %s holds no PEM certificate; convert another form with: openssl x509 -inform der", path)
	}
	return roots, nil
}
