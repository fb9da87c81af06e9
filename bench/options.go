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
	SettleForVerdict    = 3 * time.Second // used instead of DefaultSettle when a verdict depends on the result
	DefaultMaxResources = 100
	DefaultMaxTime      = 5 * time.Minute
)

// Options controls what is measured and how. The zero value selects the defaults, so a field is a pointer if zero is a
// valid setting. Each field corresponds to the flag of the same name, and overrides a suite file.
type Options struct {
	// Measure lists any of startup, tools, calls, tokens, footprint, cold, profile, why, session, check, load, soak, smoke and hosts.
	// The default is startup and tools. With a suite file, it restricts what the entries list.
	Measure []string
	// Cold adds launches with an empty package cache wherever startup is timed. All includes a suite's extra entries.
	Cold, All bool
	Shard     *record.Shard
	// InstallOnly installs the packages and starts nothing. NoNetwork starts every server without a network, on Linux or macOS.
	InstallOnly, NoNetwork bool
	// Sandbox runs every server, install script and build in the sandbox. Edits are always tried in it, unless NoSandbox is set.
	Sandbox, NoSandbox bool

	Runs, ColdRuns int
	Warmup         *int
	Seed           *uint32
	// Precision is a percentage. Rounds continue until every confidence interval is within that distance of its median.
	// MaxTime and Runs are then only upper limits.
	Precision *float64
	MaxTime   time.Duration
	// Reference names the target that the others are compared with. The default is the first.
	Reference string

	// Env holds K=V pairs for the servers, and Headers lines of the form "Name: value".
	Env, Headers []string
	// Secrets names variables and headers to mask, in addition to those that look like secrets.
	Secrets []string
	// Host, if set, is the host whose environment and limits apply. Servers from a config use that config's host.
	Host string
	// Hosts lists the hosts to run against a scripted model, each as ID or ID@VERSION. Setting it turns the hosts measurement on.
	Hosts []string
	// Queries is a JSON file of queries for the hosts' tool search, each with the tool that it should find. It also turns hosts on.
	Queries string
	// CA is a PEM file of certificates to trust, in addition to the system's.
	CA string
	launcher.Client
	MaxMessage int
	// Launchers and Bin are for packages, and Transport for URLs.
	Launchers      []string
	Bin, Transport string

	Encoding       string
	PlainTokenizer bool
	// Models lists the models whose own format of the tools is also counted: gpt-oss, hf:ORG/NAME, a folder, anthropic:M,
	// openai:M or gemini:M. The last three send the tool list to that provider's API.
	Models []string
	// FailOnRefusal fails the run if a provider or client would reject a tool.
	FailOnRefusal bool
	// Goal asks for a plan that cuts the tokens sent to the model down to a number, or to a share such as "50%".
	Goal string
	// Only and Exclude are patterns of tool names that select which tools are counted.
	Only, Exclude []string
	Settle        *time.Duration
	MaxResources  *int
	// Unfold names tools whose tokens are recorded by JSON path, in addition to the largest tools.
	// Depth and Width increase the number of levels, and of paths per level.
	Unfold       []string
	Depth, Width int

	// Calls lists the tool calls to make. No other real tool is called, except by smoke, in the sandbox.
	Calls []script.Call
	// Record is a HAR file in which to save the server's traffic with its backend during the calls. Replay is one to answer from.
	Record, Replay string

	// Checks, if set, lists the only checks to run. Allow lists the checks whose failure is accepted.
	Checks, Allow []string
	Strict        bool
	// Tokens holds a bearer token for any of the kinds that check sends.
	Tokens map[string]string

	Load        Load
	Soak        Soak
	AllowRemote bool

	// Budgets maps a metric, such as record.MetricTokens, to its budget, in the unit that ends the metric's name.
	Budgets map[string]float64

	// These thresholds are the percentages by which head may be worse than base. MaxMemoryGrowth defaults to MaxSlowdown.
	MaxSlowdown, MaxMemoryGrowth, MaxTokenGrowth, MaxSizeGrowth, MaxErrorGrowth, MaxRequestGrowth *float64
	// FailOnBreaking fails a comparison if head would break a client of base.
	FailOnBreaking bool
	// AllowBreaking accepts intended breaking changes and newly rejected tools, each given as TOOL or TOOL:PATH.
	AllowBreaking []string
	// GateSaved lets the timings of a saved run fail a comparison.
	GateSaved bool
	// Patch makes and verifies a patch with the safe token savings. The why measurement always makes one. Both go to Target.Patch.
	Patch bool
	// Remedies, if set, has the ids of the only optimizations that why tries. The patch combines them.
	Remedies []string
	// Build is a shell command that builds each checkout in a comparison with a git ref, and each copy on which an edit is tried.
	Build string

	// Review limits a run to what mcpfine.Review measures: no tool is called, and the install is counted if it can be found.
	Review bool
	// View, such as record.ViewWhy, selects the tables that the report shows by default. Without it, each measurement shows its main table.
	View string
	// Args is the command line that would repeat the run. It is only stored in the record.
	Args []string
	// Planned, if set, is called with what the run will do, before anything starts. If it returns an error, the run is canceled.
	Planned func(Outline) error
	// Progress, if set, is called with the current step, and never during a timing. total is 0 if it is unknown.
	// It must not start a measurement itself.
	Progress func(step string, done, total int)
}

// WithDefaults fills in the defaults for the options that a suite file cannot set.
func (o Options) WithDefaults() Options {
	o.ColdRuns = cmp.Or(o.ColdRuns, DefaultColdRuns)
	o.Encoding = cmp.Or(o.Encoding, tokens.DefaultEncoding)
	if o.Seed == nil {
		o.Seed = new(rand.Uint32())
	}
	if o.MaxResources == nil {
		o.MaxResources = new(DefaultMaxResources)
	}
	if o.Progress == nil {
		o.Progress = func(string, int, int) {}
	}
	return o
}

// Limits returns the comparison thresholds that are set.
func (o Options) Limits() map[metric.Limit]float64 {
	if o.MaxMemoryGrowth == nil {
		o.MaxMemoryGrowth = o.MaxSlowdown
	}
	limits := map[metric.Limit]float64{}
	for limit, percent := range map[metric.Limit]*float64{
		metric.Slowdown:      o.MaxSlowdown,
		metric.MemoryGrowth:  o.MaxMemoryGrowth,
		metric.TokenGrowth:   o.MaxTokenGrowth,
		metric.SizeGrowth:    o.MaxSizeGrowth,
		metric.ErrorGrowth:   o.MaxErrorGrowth,
		metric.RequestGrowth: o.MaxRequestGrowth,
	} {
		if percent != nil {
			limits[limit] = *percent
		}
	}
	return limits
}

// NewCounter returns a token counter for the encoding in the options.
func (o Options) NewCounter() (*tokens.Counter, error) {
	if o.PlainTokenizer {
		return tokens.NewPlain(o.Encoding)
	}
	return tokens.New(o.Encoding)
}

// Validate checks the options that all measurements share. Its errors refer to options by their flags.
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
		problems = append(problems, errors.New("--sandbox and --no-sandbox cannot be used together"))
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

// ServerSandbox returns the sandbox for --sandbox or --no-network, or nil if neither is set.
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

// RejectRemote returns an error for a remote server, unless AllowRemote is set. It protects other people's servers from load tests.
func RejectRemote(o Options, target *launcher.Target) error {
	if target.IsRemote() && !o.AllowRemote {
		return errors.New("this sends many requests, and the URL is not on this machine; add --allow-remote if the server is yours")
	}
	return nil
}
