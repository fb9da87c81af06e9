// Package plan decides what a run will do. Flags, a suite file, a host's config and a Go call are all turned into a Plan.
package plan

import (
	"cmp"
	"crypto/x509"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/measurements"
	"github.com/mcpfine/mcpfine/bench/toollist"
	"github.com/mcpfine/mcpfine/launcher"
	"github.com/mcpfine/mcpfine/launcher/install"
	"github.com/mcpfine/mcpfine/launcher/project"
)

// Source is one of the user's targets: a single entry, or all the entries of a suite file.
type Source struct {
	Entries []Entry
	// IsSuite is true if each entry lists its own measurements. Runs and Warmup then come from the file.
	IsSuite bool
	Runs    int
	Warmup  *int
	// Config is the host's config that the entries came from.
	Config string
	// Build and FailOnBreaking are a suite file's defaults for comparisons. Build runs in the current directory.
	Build          string
	FailOnBreaking bool
}

// BuildIn returns a shell command that runs a build in a folder, when it is started in the current directory.
func BuildIn(folder, build string) string {
	if absolute, err := filepath.Abs(folder); err == nil {
		if here, err := os.Getwd(); err == nil {
			folder, _ = filepath.Rel(here, absolute)
		}
	}
	return project.InFolder(folder, build)
}

// Plan is a validated list of entries, each with its final settings.
type Plan struct {
	bench.Options
	Entries []*Entry
	Config  string
	// Roots has the system's root certificates plus those in CA. It is nil if CA is not set.
	Roots *x509.CertPool
	// Abbreviations maps temporary folders to the short names that replace them in the record.
	Abbreviations map[string]string

	hasExtras bool
}

// New makes a plan from the options and the sources. It modifies neither, and starts nothing.
func New(options bench.Options, sources ...Source) (*Plan, error) {
	err := errors.Join(Validate(options), validateLaunchers(options, sources))
	if err != nil {
		return nil, err
	}
	for _, file := range byFile(sources) {
		if err := checkAudience(options, file); err != nil {
			return nil, err
		}
	}
	p := &Plan{Options: options.WithDefaults()}
	p.Roots, err = ReadRoots(p.CA)
	if err != nil {
		return nil, err
	}
	for _, source := range sources {
		if p.Precision == nil {
			p.Runs = cmp.Or(p.Runs, source.Runs)
		}
		if p.Warmup == nil {
			p.Warmup = source.Warmup
		}
		p.Config = cmp.Or(p.Config, source.Config)
		for _, entry := range source.Entries {
			if options.Runs != 0 || options.Precision != nil || entry.Side != "" { // each of these sets the number of rounds
				entry.MoreRounds = 0
			}
			if err := p.add(entry, source.IsSuite); err != nil {
				return nil, located(entry.Where, err)
			}
		}
	}
	if p.Warmup == nil {
		p.Warmup = new(bench.DefaultWarmup)
	}
	p.Entries = slices.DeleteFunc(inShard(p.Entries, p.Shard), func(e *Entry) bool { return len(e.Measure) == 0 || e.Extra && !p.All })
	if len(p.Entries) == 0 && len(sources) > 0 && p.Shard == nil {
		return nil, errors.New("there is nothing to measure; --measure can only select from what the suite's entries list, " +
			"and entries marked as extra need --all")
	}
	return p, nil
}

func located(where string, err error) error {
	if where == "" {
		return err
	}
	return fmt.Errorf("%s: %w", where, err)
}

func (p *Plan) add(e Entry, inSuite bool) error {
	if e.Found != nil && len(p.Measure) > 0 && e.Side == "" {
		e.keepOnly(withNeeds(measurements.WithParts(p.Measure), p.Options))
	}
	p.override(&e)
	if !inSuite {
		p.complete(&e)
	}
	if err := e.Validate(); err != nil {
		return err
	}
	if err := choose(&e, p.Options, inSuite && e.Found == nil); err != nil {
		return err
	}
	if !inSuite {
		if err := p.checkEarly(&e); err != nil {
			return err
		}
	}
	p.Entries = append(p.Entries, &e)
	p.hasExtras = p.hasExtras || e.Extra || len(e.ExtraMeasure) > 0
	return nil
}

// override applies the options on top of an entry's own settings. Lists of models are merged instead.
func (p *Plan) override(e *Entry) {
	models := slices.Concat(e.Models, p.Models)
	e.Request = e.OverriddenBy(bench.Request{
		Client: p.Client, Budgets: p.Budgets, FailOnRefusal: p.FailOnRefusal, Calls: p.Calls, Checks: p.Checks, Allow: p.Allow,
		Replay: cmp.Or(p.Record, p.Replay), Hosts: p.Hosts, Queries: p.Queries, Load: p.Load.Or(bench.Load{Calls: p.Calls}),
		Soak: p.Soak.Or(bench.Soak{Duration: p.Load.Duration}), // in a suite, one --duration serves both
	})
	e.Load.Calls = bench.FirstGiven(e.Load.Calls, e.Calls)
	e.Models = nil
	for _, model := range slices.Concat(models, toollist.BudgetedModels(e.Budgets)) {
		if !slices.Contains(e.Models, model) {
			e.Models = append(e.Models, model)
		}
	}
}

// complete applies the flags that correspond to keys of a suite entry to a target from the command line.
func (p *Plan) complete(e *Entry) {
	if e.URL != "" {
		e.Transport = p.Transport
	}
	if installable, err := install.ParsePackage(e.Package); err == nil {
		e.Bin = p.Bin
		e.Launchers = nil
		for _, name := range p.Launchers {
			if slices.Contains(installable.Launchers(true), name) {
				e.Launchers = append(e.Launchers, name)
			}
		}
	}
}

// checkEarly rejects an invalid command-line target at once. In a suite, the same problem would only fail that one target.
func (p *Plan) checkEarly(e *Entry) error {
	if archive, err := install.ParsePackage(e.Package); err == nil {
		if err := archive.Inspect(); err != nil {
			return err
		}
	}
	for _, m := range measurements.All {
		if m.CheckEarly == nil || !e.Wants(m.Names()...) {
			continue
		}
		if err := m.CheckEarly(p.Options, &launcher.Target{URL: e.URL, Saved: e.Saved, Argv: e.Command}); err != nil {
			return err
		}
	}
	return nil
}
