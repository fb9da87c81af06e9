package plan

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/check"
	"github.com/mcpfine/mcpfine/bench/load"
	"github.com/mcpfine/mcpfine/bench/provenance"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/input"
	"github.com/mcpfine/mcpfine/launcher"
	"github.com/mcpfine/mcpfine/launcher/install"
	"github.com/mcpfine/mcpfine/servers"
)

// Entry is one server. It gives one target of the record, or one for each launcher.
type Entry struct {
	Name   string
	Labels map[string]string
	// Variant is set if the entry is one of several that differ by parameters.
	Variant *Variant
	// Where is the entry's place in a file, for messages.
	Where string

	// One of these says what the server is. A Command or Package may have a URL too, which it serves.
	Incident, Package   string
	Command             []string
	URL, Saved, Project string
	// Ready is a target that was made elsewhere, such as from a host's config.
	Ready *launcher.Target

	Variants, Launchers, Args []string
	Bin, Dir, Transport       string
	// Before, if set, has a package installed as it would have been then.
	Before time.Time
	// The values of Env, Headers and Tokens, and the URL, may hold ${VARIABLE}.
	Env, Headers, Tokens map[string]string
	Client

	Measure []string
	// ExtraMeasure is measured too when all is asked for.
	ExtraMeasure  []string
	Calls         []bench.Call
	Checks, Allow []string
	Load          Load
	Budgets       map[string]float64
	Models        []string
	FailOnRefusal bool
	// MoreRounds are timed after the usual ones, unless the options say how many there are to be.
	MoreRounds int
	// FootprintIfKnown counts the install without a launch, and says nothing if it cannot be found.
	FootprintIfKnown bool

	// Tree is set in a comparison with a git ref, and is where the entry must run from.
	Tree *provenance.Tree
	// Group names the entries to keep in one shard, and Side is base or head in a comparison.
	Group, Side string
	// Extra entries are measured only when all are asked for. An Optional one is skipped if its toolchain is absent.
	Extra, Optional bool
}

// Variant is one setting of some parameters, as -L makes them.
type Variant struct {
	// Of is what the variants share, such as a command line with its placeholders.
	Of         string
	Parameters map[string]string
	// Env holds K=V pairs for this variant alone.
	Env []string
	// Unnamed lists the parameters that the target's name does not show, and that are added to it.
	Unnamed []string
}

// Named adds to a name what tells this variant from the others.
func (v *Variant) Named(name string) string {
	if v == nil || len(v.Unnamed) == 0 {
		return name
	}
	var pairs []string
	for _, parameter := range v.Unnamed {
		pairs = append(pairs, parameter+"="+v.Parameters[parameter])
	}
	return name + " (" + strings.Join(pairs, ", ") + ")"
}

// The kinds of entry, which are also the values of the label "kind".
const (
	KindCommand  = "command"
	KindURL      = "url"
	KindPackage  = "package"
	KindIncident = "incident"
	KindSaved    = "saved"
	KindProject  = "project"
)

// Kind says what the server is.
func (e *Entry) Kind() string {
	switch {
	case e.Incident != "":
		return KindIncident
	case e.Package != "":
		return KindPackage
	case e.Saved != "":
		return KindSaved
	case e.Project != "":
		return KindProject
	case len(e.Command) > 0 || e.Ready != nil && e.Ready.URL == "":
		return KindCommand
	}
	return KindURL
}

// Wants reports whether any of the measurements is to be made.
func (e *Entry) Wants(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return slices.Contains(e.Measure, name) })
}

// Asked is what the record is to hold of the entry, as record.Target has it.
func (e *Entry) Asked() []string {
	asked := slices.DeleteFunc(slices.Clone(e.Measure), func(name string) bool {
		return name == MeasureOwnTree || name == MeasureFootprint && e.FootprintIfKnown
	})
	if e.Wants(MeasureStartup) && e.Kind() != KindURL {
		asked = append(asked, record.AskedMemory)
	}
	return asked
}

// Installable is the entry's package, or nil if it needs no install.
func (e *Entry) Installable() (p *install.Package, err error) {
	switch {
	case e.Incident != "":
		p, err = servers.Package(e.Incident, e.Variants...)
	case e.Package != "":
		p, err = install.ParsePackage(e.Package)
	}
	if p != nil {
		p.Args = slices.Concat(p.Args, e.Args)
		p.Bin, p.Before = cmp.Or(e.Bin, p.Bin), e.Before
	}
	return p, err
}

// Validate checks all that can be checked before anything is installed.
func (e *Entry) Validate() error {
	return errors.Join(
		e.validateServer(),
		input.OneOf("transport", []string{launcher.HTTP, launcher.SSE}, e.Transport),
		input.OneOf("a check", check.IDs(), slices.Concat(e.Checks, e.Allow)...),
		input.OneOf("a key under tokens", check.TokenKinds(), slices.Sorted(maps.Keys(e.Tokens))...),
		input.AtLeast("more_rounds", e.MoreRounds, 0),
		validateCalls(e.Calls),
		validateEnv(cmp.Or(e.Variant, &Variant{}).Env),
		e.Client.Validate(),
		e.Load.Validate())
}

func (e *Entry) validateServer() error {
	kinds := 0
	for _, given := range []bool{e.Incident != "", e.Package != "", len(e.Command) > 0, e.Saved != "", e.Project != "", e.Ready != nil} {
		if given {
			kinds++
		}
	}
	if kinds > 1 || kinds == 0 && e.URL == "" {
		return errors.New("a target needs exactly one of command, package, url, server, saved and project; " +
			"a command or package may have a url that it serves")
	}
	installable, err := e.Installable()
	switch {
	case err != nil:
		return err
	case len(e.Variants) > 0 && e.Incident == "":
		return errors.New("variants belong to an incident server")
	case installable != nil:
		return input.OneOf("a launcher here", installable.Launchers(true), e.Launchers...)
	case len(e.Launchers) > 0:
		return errors.New("launchers need a package or an incident server; a command names its own launcher")
	}
	return nil
}

func validateCalls(calls []bench.Call) error {
	for _, call := range calls {
		isObject := call.Arguments.Kind() == '{' && call.Arguments.IsValid()
		if call.Tool == "" || call.Arguments != nil && !isObject {
			return errors.New("a call needs a tool, and its arguments must be keys with values")
		}
	}
	return nil
}

// Load says how to load a server. Zero values give the defaults.
type Load struct {
	Duration time.Duration
	// Concurrency is the most requests in flight, and Rate the requests a second.
	Concurrency int
	Rate        float64
	// Calls stand in for those of the other measurements.
	Calls []bench.Call
	// Session has each client play the calls in order, over HTTP in a session of its own.
	Session bool
}

// Or fills what is not given from other settings.
func (l Load) Or(other Load) Load {
	return Load{
		Duration:    cmp.Or(l.Duration, other.Duration),
		Concurrency: cmp.Or(l.Concurrency, other.Concurrency),
		Rate:        cmp.Or(l.Rate, other.Rate),
		Calls:       FirstGiven(l.Calls, other.Calls),
		Session:     l.Session || other.Session,
	}
}

// Validate holds the settings to the limits of a load.
func (l Load) Validate() error {
	const slowestRate = 0.001
	validRate := l.Rate == 0 || l.Rate >= slowestRate && l.Rate <= load.MaxRate
	if l.Duration < 0 || l.Concurrency < 0 || l.Concurrency > load.MaxConcurrency || !validRate {
		return fmt.Errorf("duration must be positive, concurrency from 1 to %d, and rate from %g to %d",
			load.MaxConcurrency, slowestRate, load.MaxRate)
	}
	return validateCalls(l.Calls)
}
