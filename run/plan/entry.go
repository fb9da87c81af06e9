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

// Entry is one server. It produces one target in the record, or one per launcher. The tags are the keys in a suite file.
type Entry struct {
	Name   string            `yaml:"name"`
	Labels map[string]string `yaml:"labels"`
	// Variant is set if the entry is one of several that differ by parameters.
	Variant *Variant `yaml:"-"`
	// Found is set if mcpfine found the entry in a project's folder.
	Found *Found `yaml:"-"`
	// Where is the entry's location in a file, for error messages.
	Where string `yaml:"-"`

	// Exactly one of these identifies the server. A Command or Package can also have a URL, at which it listens.
	Incident string   `yaml:"server"`
	Package  string   `yaml:"package"`
	Command  []string `yaml:"-"`
	URL      string   `yaml:"url"`
	Saved    string   `yaml:"saved"`
	Project  string   `yaml:"project"`
	// Ready is a target that was built elsewhere, such as from a host's config.
	Ready *launcher.Target `yaml:"-"`

	Variants  []string `yaml:"variants"`
	Launchers []string `yaml:"launchers"`
	Args      []string `yaml:"args"`
	Bin       string   `yaml:"bin"`
	Dir       string   `yaml:"dir"`
	Transport string   `yaml:"transport"`
	// Before, if set, installs a package with the dependency versions that were current at that time.
	Before time.Time `yaml:"-"`
	// The URL and the values of Env, Headers and Tokens can contain ${VARIABLE}.
	Env     map[string]string `yaml:"env"`
	Headers map[string]string `yaml:"headers"`
	Tokens  map[string]string `yaml:"tokens"`

	bench.Request `yaml:",inline"`
	// An Extra entry is only measured with --all. So are the measurements in ExtraMeasure.
	Extra        bool     `yaml:"extra"`
	ExtraMeasure []string `yaml:"extra_measure"`
	// Group keeps the entries with the same value in the same shard.
	Group string `yaml:"group"`
	// ByDefault is true if the command chose what to measure, because neither --measure nor a suite file did.
	ByDefault bool `yaml:"-"`
	// Compared is true if the entry's figures are compared with those of other commits.
	Compared bool `yaml:"-"`
	// An Optional entry is skipped if its toolchain is not installed.
	Optional bool `yaml:"-"`
}

// Found says where an entry came from, if the user gave a folder or no target at all. The command then decides what is measured,
// even if the entry is from a suite file.
type Found struct {
	// Folder is the folder that was searched, and In names the files that describe the server.
	Folder, In string
	// Build is the command that installs and builds the server, for advice if it fails to start.
	Build string
}

// Variant is one combination of the parameter values given with -L.
type Variant struct {
	// Of is what the variants share, such as a command line with its placeholders.
	Of         string
	Parameters map[string]string
	// Env holds the K=V pairs that apply only to this variant.
	Env []string
	// Unnamed lists the parameters that do not appear in the target's name, and so are appended to it.
	Unnamed []string
}

// Named appends to a name the parameters that distinguish this variant from the others.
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

// Kind returns the entry's kind, such as KindCommand.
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

// Asked returns the value of record.Target.Asked: the measurements whose figures the record must have.
func (e *Entry) Asked() (asked []string) {
	for _, name := range e.Measure {
		isOptional := name == bench.MeasureSettled || name == bench.MeasureFootprint && e.FootprintIfKnown
		if !isOptional && !measurements.Named(name).Implied {
			asked = append(asked, name)
		}
	}
	if e.Wants(bench.MeasureStartup) && e.Kind() != KindURL {
		asked = append(asked, record.AskedMemory)
	}
	return asked
}

// Defaults returns the measurements in Asked that the user did not request. Memory is always one, because it comes with startup.
func (e *Entry) Defaults() (defaults []string) {
	for _, name := range e.Asked() {
		if e.ByDefault || name == record.AskedMemory {
			defaults = append(defaults, name)
		}
	}
	return defaults
}

// BehindLauncher returns the entry for a launcher whose server is also started directly. It omits the measurements that a
// launcher cannot affect, and their budgets.
func (e *Entry) BehindLauncher() *Entry {
	rest := *e
	rest.Measure = slices.DeleteFunc(slices.Clone(e.Measure), func(name string) bool { return measurements.Named(name).OncePerServer })
	rest.Budgets = maps.Clone(e.Budgets)
	maps.DeleteFunc(rest.Budgets, func(metric string, _ float64) bool {
		return measurements.Named(measurements.Metrics.Named(metric).Measurement).OncePerServer
	})
	return &rest
}

// keepOnly removes the settings that would add measurements other than the given ones. A budget for latency in mcpfine.yaml must not
// make "mcpfine tokens" start a load test.
func (e *Entry) keepOnly(wanted []string) {
	e.Budgets = maps.Clone(e.Budgets)
	maps.DeleteFunc(e.Budgets, func(metric string, _ float64) bool {
		return !slices.Contains(wanted, measurements.Metrics.Named(metric).Measurement)
	})
	if !slices.Contains(wanted, bench.MeasureHosts) {
		e.Hosts, e.Queries = nil, ""
	}
}

// Installable returns the entry's package, or nil if it needs no install.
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

// Validate checks everything that can be checked before anything is installed.
func (e *Entry) Validate() error {
	var variantEnv []string
	if e.Variant != nil {
		variantEnv = e.Variant.Env
	}
	return errors.Join(
		e.validateServer(),
		input.OneOf("transport", []string{launcher.HTTP, launcher.SSE}, e.Transport),
		input.OneOf("a key under tokens", check.TokenKinds(), slices.Sorted(maps.Keys(e.Tokens))...),
		bench.ValidateEnv(variantEnv),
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
			"a command or package can also have the url at which it listens")
	}
	installable, err := e.Installable()
	switch {
	case err != nil:
		return err
	case len(e.Variants) > 0 && e.Incident == "":
		return errors.New("variants only applies to the built-in servers, which are selected with the key server")
	case installable != nil:
		return input.OneOf("a launcher of this package", installable.Launchers(true), e.Launchers...)
	case len(e.Launchers) > 0:
		return errors.New("launchers only applies to a package or a built-in server; for a command, put the launcher in the command")
	}
	return nil
}
