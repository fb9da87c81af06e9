package plan

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/check"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/bench/render"
	"github.com/mcpfine/mcpfine/internal/input"
	"github.com/mcpfine/mcpfine/internal/metric"
	"github.com/mcpfine/mcpfine/launcher"
	"github.com/mcpfine/mcpfine/launcher/hosts"
	"github.com/mcpfine/mcpfine/tokens"
)

// Defaults for Options.
const (
	DefaultRuns         = 25
	DefaultWarmup       = 1
	DefaultColdRuns     = 3
	DefaultSettle       = 200 * time.Millisecond
	DefaultMaxResources = 100
	DefaultMaxTime      = 5 * time.Minute
)

// Options say what to measure and how. The zero value gives the defaults, and a field is a pointer where
// zero is a value of its own. Each field is the flag of the same name, and wins over a suite file.
type Options struct {
	// Measure lists any of startup, tools, calls, tokens, footprint, cold, profile, why, session, check and load. The default is
	// startup and tools. For a suite file it narrows what the entries list.
	Measure []string
	// Cold adds launches with an empty cache wherever start-up is timed. All includes a suite's extra entries.
	Cold, All bool
	Shard     *record.Shard
	// InstallOnly installs the packages and starts nothing. NoNetwork starts every server without a network, which takes Linux.
	InstallOnly, NoNetwork bool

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
	// CA is a PEM file of certificates to trust, beside the system's.
	CA string
	Client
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
	// Unfold names tools to break down by JSON path beside the heaviest. Depth and Width ask for more of each.
	Unfold       []string
	Depth, Width int

	// Calls are the only real tools that are called.
	Calls []bench.Call

	// Checks, if given, are the only checks to run, and Allow those whose failure is known.
	Checks, Allow []string
	Strict        bool
	// Tokens holds a bearer token for any rung of the ladder.
	Tokens map[string]string

	Load        Load
	AllowRemote bool

	// Budgets are limits by metric, such as record.MetricTokens, in the unit that ends the metric's name.
	Budgets map[string]float64

	// MaxSlowdown and its like are the percentages by which head may be worse than base.
	MaxSlowdown, MaxTokenGrowth, MaxSizeGrowth, MaxErrorGrowth *float64
	// GateSaved lets the timings of a saved run fail a comparison.
	GateSaved bool
	// Build is a shell command that builds each tree of a comparison with a git ref.
	Build string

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

// Client says how a server is spoken to.
type Client struct {
	// Era is auto, legacy or modern.
	Era string
	// Timeout bounds each step.
	Timeout time.Duration
	// ClientCapabilities are any of roots, sampling and elicitation.
	ClientCapabilities []string
}

// Under lets what other settings give win over these.
func (c Client) Under(other Client) Client {
	return Client{
		Era:                cmp.Or(other.Era, c.Era),
		Timeout:            cmp.Or(other.Timeout, c.Timeout),
		ClientCapabilities: FirstGiven(other.ClientCapabilities, c.ClientCapabilities),
	}
}

// Validate checks the values that have a fixed set.
func (c Client) Validate() error {
	return errors.Join(
		input.AtLeast("a timeout", c.Timeout, 0),
		input.OneOf("era", []string{"auto", "legacy", "modern"}, c.Era),
		input.OneOf("a client capability", []string{"roots", "sampling", "elicitation"}, c.ClientCapabilities...))
}

// WithDefaults fills in all that a suite file has no say in.
func (o Options) WithDefaults() Options {
	o.ColdRuns = cmp.Or(o.ColdRuns, DefaultColdRuns)
	o.Seed = cmp.Or(o.Seed, new(rand.Uint32()))
	o.Encoding = cmp.Or(o.Encoding, tokens.DefaultEncoding)
	o.Settle = cmp.Or(o.Settle, new(DefaultSettle))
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
		metric.Slowdown:    o.MaxSlowdown,
		metric.TokenGrowth: o.MaxTokenGrowth,
		metric.SizeGrowth:  o.MaxSizeGrowth,
		metric.ErrorGrowth: o.MaxErrorGrowth,
	} {
		if percent != nil {
			limits[limit] = *percent
		}
	}
	return limits
}

// Validate checks the options by themselves. Its errors name an option by its flag.
func (o Options) Validate() error {
	o = o.WithDefaults()
	problems := []error{
		input.AtLeast("--runs", o.Runs, 0),
		input.AtLeast("--max-time", o.MaxTime, 0),
		input.AtLeast("--cold-runs", o.ColdRuns, 0),
		input.AtLeast("--settle", *o.Settle, 0),
		input.AtLeast("--max-resources", *o.MaxResources, 0),
		input.OneOf("--encoding", []string{"o200k_base", "cl100k_base"}, o.Encoding),
		input.OneOf("--allow", check.IDs(), o.Allow...),
		input.OneOf("--checks", check.IDs(), o.Checks...),
		input.OneOf("the rung of a --token", check.TokenKinds(), slices.Sorted(maps.Keys(o.Tokens))...),
		input.OneOf("--host", hosts.IDs(), o.Host),
		o.Client.Validate(),
		o.Load.Validate(),
		validateCalls(o.Calls),
		validateBudgets(o.Budgets),
		render.Validate(slices.Concat(o.Models, metric.Models(o.Budgets))...),
		validateShard(o.Shard),
		validateEnv(o.Env),
		validateHeaders(o.Headers),
	}
	if o.NoNetwork && (o.Cold || slices.Contains(o.Measure, MeasureCold)) {
		problems = append(problems, errors.New("a cold start downloads the server, so it cannot go with --no-network"))
	}
	if o.Precision != nil && !(*o.Precision > 0) {
		problems = append(problems, errors.New("--precision must be above 0, such as 3%"))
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

func validateEnv(pairs []string) error {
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

func validateBudgets(budgets map[string]float64) error {
	var names []string
	for _, m := range metric.Budgeted() {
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

// FirstGiven is the first list that is not empty.
func FirstGiven[T any](lists ...[]T) []T {
	for _, list := range lists {
		if len(list) > 0 {
			return list
		}
	}
	return nil
}

// Layered joins maps into a new one, in which the later win.
func Layered[V any](layers ...map[string]V) map[string]V {
	joined := map[string]V{}
	for _, layer := range layers {
		maps.Copy(joined, layer)
	}
	return joined
}
