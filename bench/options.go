package bench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/bench/script"
	"github.com/mcpfine/mcpfine/internal/input"
	"github.com/mcpfine/mcpfine/internal/metric"
	"github.com/mcpfine/mcpfine/launcher"
	"github.com/mcpfine/mcpfine/launcher/hosts"
	"github.com/mcpfine/mcpfine/launcher/sandbox"
	"github.com/mcpfine/mcpfine/tokens"
)

// Defaults for Options.
const (
	DefaultRuns         = 25
	DefaultWarmup       = 1
	DefaultColdRuns     = 3
	DefaultSettle       = 200 * time.Millisecond
	JudgedSettle        = 3 * time.Second // where a verdict rests on what the server settles to
	DefaultMaxResources = 100
	DefaultMaxTime      = 5 * time.Minute
)

// Options say what to measure and how. The zero value gives the defaults, and a field is a pointer where
// zero is a value of its own. Each field is the flag of the same name, and wins over a suite file.
type Options struct {
	// Measure lists any of startup, tools, calls, tokens, footprint, cold, profile, why, session, check, load, soak and hosts. The default
	// is startup and tools. For a suite file it narrows what the entries list.
	Measure []string
	// Cold adds launches with an empty cache wherever start-up is timed. All includes a suite's extra entries.
	Cold, All bool
	Shard     *record.Shard
	// InstallOnly installs the packages and starts nothing. NoNetwork starts every server without a network, on Linux or macOS.
	InstallOnly, NoNetwork bool
	// Sandbox runs every server, install script and build in the sandbox. Edits are always tried in it, unless NoSandbox is set.
	Sandbox, NoSandbox bool

	Runs, ColdRuns int
	Warmup         *int
	Seed           *uint32
	// Precision, a percentage, has the rounds go on until no interval reaches further than that from its median.
	// MaxTime and Runs then only set bounds.
	Precision *float64
	MaxTime   time.Duration
	// Reference names the target that the others are held against. The default is the first.
	Reference string

	// Env holds K=V pairs for the servers, and Headers lines of the form "Name: value".
	Env, Headers []string
	// Secrets names the variables and headers to mask, beside those whose name or form is a secret's.
	Secrets []string
	// Host, if set, is the host whose environment and limits apply. A config's servers have their own.
	Host string
	// Hosts are those to run against a scripted model, each as ID or ID@VERSION. Naming any has them measured.
	Hosts []string
	// CA is a PEM file of certificates to trust, beside the system's.
	CA string
	launcher.Client
	MaxMessage int
	// Launchers and Bin are for packages, and Transport for URLs.
	Launchers      []string
	Bin, Transport string

	Encoding       string
	PlainTokenizer bool
	// Models are counted as they are given the tools: gpt-oss, hf:ORG/NAME, a folder, anthropic:M, openai:M or gemini:M.
	// The last three are sent the catalogue.
	Models []string
	// FailOnRefusal fails the verdict if a provider or a client would refuse a tool.
	FailOnRefusal bool
	// Only and Exclude are patterns of tool names that choose what is weighed.
	Only, Exclude []string
	Settle        *time.Duration
	MaxResources  *int
	// Unfold names tools whose JSON paths the record is to hold, beside those of the heaviest.
	// Depth and Width ask for more of each.
	Unfold       []string
	Depth, Width int

	// Calls are the only real tools that are called.
	Calls []script.Call

	// Checks, if given, are the only checks to run, and Allow those whose failure is known.
	Checks, Allow []string
	Strict        bool
	// Tokens holds a bearer token for any of the kinds that check sends.
	Tokens map[string]string

	Load        Load
	Soak        Soak
	AllowRemote bool

	// Budgets are limits by metric, such as record.MetricTokens, in the unit that ends the metric's name.
	Budgets map[string]float64

	// MaxSlowdown and its like are the percentages by which head may be worse than base. MaxMemoryGrowth defaults to MaxSlowdown.
	MaxSlowdown, MaxMemoryGrowth, MaxTokenGrowth, MaxSizeGrowth, MaxErrorGrowth *float64
	// FailOnBreaking fails a comparison whose head breaks those who use its base.
	FailOnBreaking bool
	// AllowBreaking accepts intended breaking changes and new refusals, each as TOOL or TOOL:PATH.
	AllowBreaking []string
	// GateSaved lets the timings of a saved run fail a comparison.
	GateSaved bool
	// Patch has the safe savings of a catalogue made as an edit, and proven. With why, the best remedy always is. Both are in Target.Patch.
	Patch bool
	// Build is a shell command that builds each tree of a comparison with a git ref, and each copy on which an edit is tried.
	Build string

	// Review limits a run to what mcpfine.Review measures: no tool is called, and the install is counted if it can be found.
	Review bool
	// View, such as record.ViewWhy, says which tables lead the report. The default is the main table of all that is measured.
	View string
	// Args are the arguments that would repeat the run, for the record.
	Args []string
	// Planned, if set, is told what the run will do before anything starts. An error from it ends the call.
	Planned func(Outline) error
	// Progress, if set, is told what is under way, never during a timing. total is 0 when that is unknown.
	// It must not measure anything itself.
	Progress func(step string, done, total int)
}

// WithDefaults fills in all that a suite file has no say in.
func (o Options) WithDefaults() Options {
	o.ColdRuns = cmp.Or(o.ColdRuns, DefaultColdRuns)
	o.Seed = cmp.Or(o.Seed, new(rand.Uint32()))
	o.Encoding = cmp.Or(o.Encoding, tokens.DefaultEncoding)
	o.MaxResources = cmp.Or(o.MaxResources, new(DefaultMaxResources))
	if o.Progress == nil {
		o.Progress = func(string, int, int) {}
	}
	return o
}

// Limits are those of MaxSlowdown and its like that are given.
func (o Options) Limits() map[metric.Limit]float64 {
	limits := map[metric.Limit]float64{}
	for limit, percent := range map[metric.Limit]*float64{
		metric.Slowdown:     o.MaxSlowdown,
		metric.MemoryGrowth: cmp.Or(o.MaxMemoryGrowth, o.MaxSlowdown),
		metric.TokenGrowth:  o.MaxTokenGrowth,
		metric.SizeGrowth:   o.MaxSizeGrowth,
		metric.ErrorGrowth:  o.MaxErrorGrowth,
	} {
		if percent != nil {
			limits[limit] = *percent
		}
	}
	return limits
}

// NewCounter makes a counter of the encoding that the options name.
func (o Options) NewCounter() (*tokens.Counter, error) {
	if o.PlainTokenizer {
		return tokens.NewPlain(o.Encoding)
	}
	return tokens.New(o.Encoding)
}

// Validate checks the options that all measurements share. Its errors name an option by its flag.
func (o Options) Validate() error {
	problems := []error{
		input.AtLeast("--runs", o.Runs, 0),
		input.OneOf("--encoding", []string{"o200k_base", "cl100k_base"}, o.Encoding),
		input.OneOf("--host", hosts.IDs(), o.Host),
		o.Client.Validate(),
		script.Validate(o.Calls),
		ValidateEnv(o.Env),
		validateHeaders(o.Headers),
	}
	if o.Sandbox && o.NoSandbox {
		problems = append(problems, errors.New("give --sandbox or --no-sandbox, but not both"))
	}
	if o.Warmup != nil {
		problems = append(problems, input.AtLeast("--warmup", *o.Warmup, 0))
	}
	if o.MaxMessage != 0 {
		problems = append(problems, input.AtLeast("--max-message", o.MaxMessage, 1024))
	}
	for limit, percent := range o.Limits() {
		problems = append(problems, input.AtLeast("--"+string(limit), percent, 0))
	}
	return errors.Join(problems...)
}

// ServerSandbox returns the sandbox in which the options want every server started, or nil if they want none.
func (o Options) ServerSandbox(ctx context.Context) (box *sandbox.Sandbox, err error) {
	flag := "--sandbox"
	switch {
	case o.Sandbox:
		box, err = sandbox.New(ctx)
	case o.NoNetwork:
		flag = "--no-network"
		box, err = sandbox.NetworkOnly(ctx)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", flag, err)
	}
	return box, nil
}

// ValidateEnv checks the form of K=V pairs.
func ValidateEnv(pairs []string) error {
	if slices.ContainsFunc(pairs, func(pair string) bool { return strings.Index(pair, "=") < 1 }) {
		return errors.New("--env needs NAME=VALUE")
	}
	return nil
}

func validateHeaders(headers []string) error {
	for _, header := range headers {
		if name, value, found := strings.Cut(header, ":"); !found || new(launcher.Target).AddHeader(name, value) != nil {
			return errors.New("--header needs the form 'Name: value'")
		}
	}
	return nil
}

// RefuseRemote is for a measurement that sends many requests, where the server may be someone else's.
func RefuseRemote(o Options, target *launcher.Target) error {
	if target.IsRemote() && !o.AllowRemote {
		return errors.New("the URL is beyond loopback; give --allow-remote if the server is yours to load")
	}
	return nil
}
