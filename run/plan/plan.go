// Package plan says what one run is to do. Flags, a suite file, a host's config and a Go call all become a Plan.
package plan

import (
	"cmp"
	"crypto/x509"
	"errors"
	"fmt"
	"slices"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/load"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/bench/render"
	"github.com/mcpfine/mcpfine/internal/input"
	"github.com/mcpfine/mcpfine/internal/metric"
	"github.com/mcpfine/mcpfine/internal/textfile"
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

// Plan is checked and complete: every default is filled in, and each entry has its final settings.
type Plan struct {
	Options
	Entries []*Entry
	Config  string
	// Roots are the system's authorities with those of CA, or nil without CA.
	Roots *x509.CertPool
	// Enough, if set, is asked whether a measurement may stop, after each number of rounds in Looks.
	Enough func(run *record.Run, measurement string) bool
	Looks  []int
	// Slower, if set, is asked at the end for the ids of the bases and heads between which a cause is to be sought.
	Slower func(run *record.Run) [][2]string
	// RunsAreGiven is true unless Runs is the default.
	RunsAreGiven bool
	// LoadRounds, if set, makes a load run in up to so many rounds of paired slices.
	LoadRounds int
	// Abbreviations give short names to temporary folders in the record.
	Abbreviations map[string]string

	hasExtras bool
}

// mostRuns bounds a run that goes by precision.
const mostRuns = 100_000

// New joins the options with the sources. It changes neither, and starts nothing.
func New(known Measurements, options Options, sources ...Source) (*Plan, error) {
	err := errors.Join(options.Validate(), known.validate("--measure", options.Measure), options.validateLaunchers(sources))
	if err != nil {
		return nil, err
	}
	for _, file := range byFile(sources) {
		if err := options.checkAudience(file); err != nil {
			return nil, err
		}
	}
	p := &Plan{Options: options.WithDefaults()}
	p.Roots, err = ReadRoots(p.CA)
	if err != nil {
		return nil, err
	}
	if p.Precision != nil {
		p.Runs = cmp.Or(p.Runs, mostRuns)
	}
	for _, source := range sources {
		p.Runs = cmp.Or(p.Runs, source.Runs)
		p.Warmup = cmp.Or(p.Warmup, source.Warmup)
		p.Config = cmp.Or(p.Config, source.Config)
		for _, entry := range source.Entries {
			if options.Runs != 0 || options.Precision != nil {
				entry.MoreRounds = 0
			}
			if err := p.add(entry, source.IsSuite, known); err != nil {
				return nil, located(entry.Where, err)
			}
		}
	}
	p.RunsAreGiven = p.Runs != 0
	p.Runs = cmp.Or(p.Runs, DefaultRuns)
	p.Warmup = cmp.Or(p.Warmup, new(DefaultWarmup))
	p.Entries = slices.DeleteFunc(inShard(p.Entries, p.Shard), func(e *Entry) bool { return len(e.Measure) == 0 || e.Extra && !p.All })
	if len(p.Entries) == 0 && len(sources) > 0 && p.Shard == nil {
		return nil, errors.New("there is nothing to measure; --measure only narrows what the entries list, and extra entries need --all")
	}
	return p, nil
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

func located(where string, err error) error {
	if where == "" {
		return err
	}
	return fmt.Errorf("%s: %w", where, err)
}

func (p *Plan) add(e Entry, inSuite bool, known Measurements) error {
	p.override(&e)
	if !inSuite {
		p.complete(&e)
	}
	if err := errors.Join(e.Validate(), render.Validate(e.Models...), known.validate("measure", e.Measure),
		known.validate("extra_measure", e.ExtraMeasure)); err != nil {
		return err
	}
	if err := known.choose(&e, p.Options, inSuite); err != nil {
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

// override lets the options win over what an entry says.
func (o Options) override(e *Entry) {
	e.Client = e.Under(o.Client)
	e.Calls = FirstGiven(o.Calls, e.Calls)
	e.Load = o.Load.Or(Load{Calls: o.Calls}).Or(e.Load).Or(Load{Calls: e.Calls})
	e.Checks = FirstGiven(o.Checks, e.Checks)
	e.Allow = slices.Concat(o.Allow, e.Allow)
	e.Budgets = Layered(e.Budgets, o.Budgets)
	e.FailOnRefusal = e.FailOnRefusal || o.FailOnRefusal
	named := slices.Concat(e.Models, o.Models, metric.Models(e.Budgets))
	e.Models = nil
	for _, model := range named {
		if !slices.Contains(e.Models, model) {
			e.Models = append(e.Models, model)
		}
	}
}

// complete gives a target that stands alone what a suite file's entry says for itself.
func (o Options) complete(e *Entry) {
	if e.URL != "" {
		e.Transport = o.Transport
	}
	if p, err := install.ParsePackage(e.Package); err == nil {
		e.Bin = o.Bin
		unsuitable := func(name string) bool { return !slices.Contains(p.Launchers(true), name) }
		e.Launchers = slices.DeleteFunc(slices.Clone(o.Launchers), unsuitable)
	}
}

// validateLaunchers wants each launcher to suit some package.
func (o Options) validateLaunchers(sources []Source) error {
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

// checkEarly refuses what in a suite would fail one target alone, since here the user has just typed it.
func (o Options) checkEarly(e *Entry) error {
	if e.Wants(MeasureLoad) && load.IsRemote(e.URL) && !o.AllowRemote {
		return load.ErrRemote
	}
	if e.Saved != "" {
		_, err := bench.ReadCatalogue(e.Saved)
		return err
	}
	return nil
}
