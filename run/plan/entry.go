package plan

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/check"
	"github.com/mcpfine/mcpfine/bench/measurements"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/input"
	"github.com/mcpfine/mcpfine/launcher"
	"github.com/mcpfine/mcpfine/launcher/install"
	"github.com/mcpfine/mcpfine/servers"
)

// Entry is one server. It gives one target of the record, or one for each launcher. The tags are a suite file's keys.
type Entry struct {
	Name   string            `yaml:"name"`
	Labels map[string]string `yaml:"labels"`
	// Variant is set if the entry is one of several that differ by parameters.
	Variant *Variant `yaml:"-"`
	// Where is the entry's place in a file, for messages.
	Where string `yaml:"-"`

	// One of these says what the server is. A Command or Package may have a URL too, which it serves.
	Incident string   `yaml:"server"`
	Package  string   `yaml:"package"`
	Command  []string `yaml:"-"`
	URL      string   `yaml:"url"`
	Saved    string   `yaml:"saved"`
	Project  string   `yaml:"project"`
	// Ready is a target that was made elsewhere, such as from a host's config.
	Ready *launcher.Target `yaml:"-"`

	Variants  []string `yaml:"variants"`
	Launchers []string `yaml:"launchers"`
	Args      []string `yaml:"args"`
	Bin       string   `yaml:"bin"`
	Dir       string   `yaml:"dir"`
	Transport string   `yaml:"transport"`
	// Before, if set, has a package installed as it would have been then.
	Before time.Time `yaml:"-"`
	// The values of Env, Headers and Tokens, and the URL, may hold ${VARIABLE}.
	Env     map[string]string `yaml:"env"`
	Headers map[string]string `yaml:"headers"`
	Tokens  map[string]string `yaml:"tokens"`

	bench.Request `yaml:",inline"`
	// An Extra entry is measured only when all is asked for, and so is ExtraMeasure.
	Extra        bool     `yaml:"extra"`
	ExtraMeasure []string `yaml:"extra_measure"`
	// Group names the entries to keep in one shard.
	Group string `yaml:"group"`
	// ByDefault is true if the command chose what to measure, because neither --measure nor a suite file did.
	ByDefault bool `yaml:"-"`
	// Compared is true if the entry's figures are judged against those of other commits.
	Compared bool `yaml:"-"`
	// An Optional entry is skipped if its toolchain is absent.
	Optional bool `yaml:"-"`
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

// Asked is what the record is to hold of the entry, as record.Target has it.
func (e *Entry) Asked() []string {
	asked := slices.DeleteFunc(slices.Clone(e.Measure), func(name string) bool {
		return name == bench.MeasureSettled || measurements.Named(name).Implied ||
			name == bench.MeasureFootprint && e.FootprintIfKnown
	})
	if e.Wants(bench.MeasureStartup) && e.Kind() != KindURL {
		asked = append(asked, record.AskedMemory)
	}
	return asked
}

// Defaults lists those of Asked that the user did not name. Memory is always one, since it comes with the startup time.
func (e *Entry) Defaults() []string {
	return slices.DeleteFunc(e.Asked(), func(name string) bool { return !e.ByDefault && name != record.AskedMemory })
}

// BehindLauncher is the entry for a launcher whose server is also started directly. It leaves out the measurements that a
// launcher cannot change, and their budgets.
func (e *Entry) BehindLauncher() *Entry {
	rest := *e
	rest.Measure = slices.DeleteFunc(slices.Clone(e.Measure), func(name string) bool { return measurements.Named(name).OncePerServer })
	rest.Budgets = maps.Clone(e.Budgets)
	maps.DeleteFunc(rest.Budgets, func(metric string, _ float64) bool {
		return measurements.Named(measurements.Metrics.Named(metric).Measurement).OncePerServer
	})
	return &rest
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
		input.OneOf("a key under tokens", check.TokenKinds(), slices.Sorted(maps.Keys(e.Tokens))...),
		bench.ValidateEnv(cmp.Or(e.Variant, &Variant{}).Env),
		validateNames("extra_measure", e.ExtraMeasure),
		ValidateRequest(&e.Request))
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
