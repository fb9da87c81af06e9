// Package plan says what one run is to do. Flags, a suite file, a host's config and a Go call all become a Plan.
package plan

import (
	"cmp"
	"crypto/x509"
	"errors"
	"fmt"
	"slices"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/measurements"
	"github.com/mcpfine/mcpfine/bench/toollist"
	"github.com/mcpfine/mcpfine/launcher"
	"github.com/mcpfine/mcpfine/launcher/install"
)

// Source is what one of the user's targets stands for: one entry, or those of a suite file.
type Source struct {
	Entries []Entry
	// IsSuite is true if the entries say for themselves what to measure. Runs and Warmup are then the file's.
	IsSuite bool
	Runs    int
	Warmup  *int
	// Config is the host's config that the entries came from.
	Config string
}

// Plan is checked and complete: each entry has its final settings.
type Plan struct {
	bench.Options
	Entries []*Entry
	Config  string
	// Roots are the system's authorities with those of CA, or nil without CA.
	Roots *x509.CertPool
	// Abbreviations give short names to temporary folders in the record.
	Abbreviations map[string]string

	hasExtras bool
}

// New joins the options with the sources. It changes neither, and starts nothing.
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
		p.Warmup = cmp.Or(p.Warmup, source.Warmup)
		p.Config = cmp.Or(p.Config, source.Config)
		for _, entry := range source.Entries {
			if options.Runs != 0 || options.Precision != nil || entry.Side != "" { // they say how many rounds there are
				entry.MoreRounds = 0
			}
			if err := p.add(entry, source.IsSuite); err != nil {
				return nil, located(entry.Where, err)
			}
		}
	}
	p.Warmup = cmp.Or(p.Warmup, new(bench.DefaultWarmup))
	p.Entries = slices.DeleteFunc(inShard(p.Entries, p.Shard), func(e *Entry) bool { return len(e.Measure) == 0 || e.Extra && !p.All })
	if len(p.Entries) == 0 && len(sources) > 0 && p.Shard == nil {
		return nil, errors.New("there is nothing to measure; --measure only narrows what the entries list, and extra entries need --all")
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
	p.override(&e)
	if !inSuite {
		p.complete(&e)
	}
	if err := e.Validate(); err != nil {
		return err
	}
	if err := choose(&e, p.Options, inSuite); err != nil {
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

// override lets the options win over what an entry says. Models add up, and choose settles what is measured.
func (p *Plan) override(e *Entry) {
	models := slices.Concat(e.Models, p.Models)
	e.Request = e.OverriddenBy(bench.Request{
		Client: p.Client, Budgets: p.Budgets, FailOnRefusal: p.FailOnRefusal, Calls: p.Calls, Checks: p.Checks, Allow: p.Allow,
		Hosts: p.Hosts, Load: p.Load.Or(bench.Load{Calls: p.Calls}),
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

// complete gives a target that stands alone what a suite file's entry says for itself.
func (p *Plan) complete(e *Entry) {
	if e.URL != "" {
		e.Transport = p.Transport
	}
	if installable, err := install.ParsePackage(e.Package); err == nil {
		e.Bin = p.Bin
		unsuitable := func(name string) bool { return !slices.Contains(installable.Launchers(true), name) }
		e.Launchers = slices.DeleteFunc(slices.Clone(p.Launchers), unsuitable)
	}
}

// checkEarly refuses what in a suite would fail one target alone, since here the user has just typed it.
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
		if err := m.CheckEarly(p.Options, &launcher.Target{URL: e.URL, Saved: e.Saved}); err != nil {
			return err
		}
	}
	return nil
}
