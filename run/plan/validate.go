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

// Validate checks the shared options and those of each measurement, without looking at any target.
func Validate(o bench.Options) error {
	o = o.WithDefaults()
	problems := []error{
		o.Validate(), validateNames("--measure", o.Measure), validateBudgets(o.Budgets), validateShard(o.Shard),
		measurements.ValidateAllow("--allow", o.Allow),
	}
	for _, m := range measurements.All {
		if m.CheckOptions != nil {
			problems = append(problems, m.CheckOptions(o))
		}
	}
	return errors.Join(problems...)
}

// ValidateRequest is like Validate, for the settings in a suite file.
func ValidateRequest(r *bench.Request) error {
	problems := []error{
		validateNames("measure", r.Measure), r.Validate(), script.Validate(r.Calls), input.AtLeast("more_rounds", r.MoreRounds, 0),
		measurements.ValidateAllow("a check", r.Allow),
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
			return fmt.Errorf("%q cannot have a budget; the metrics that can are %s", name, strings.Join(names, ", "))
		}
		if err := input.AtLeast("a budget", limit, 0); err != nil {
			return err
		}
	}
	return nil
}

// validateLaunchers checks that each launcher applies to at least one package.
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
		return errors.New("--launchers only applies to a package, such as npm:NAME@VERSION; for a command, put the launcher in the command")
	}
	return input.OneOf("--launchers", suitable, o.Launchers...)
}

// ReadRoots returns the system's root certificates plus those in a PEM file. It returns nil if path is empty.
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
		return nil, fmt.Errorf("--ca: %s contains no PEM certificate; convert a DER file with: openssl x509 -inform der", path)
	}
	return roots, nil
}
