package bench

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/mcpfine/mcpfine/bench/script"
	"github.com/mcpfine/mcpfine/internal/metric"
	"github.com/mcpfine/mcpfine/launcher"
)

// Request says what to measure on one target. Its keys can appear at the top of a suite file and in each entry.
type Request struct {
	Measure         []string `yaml:"measure"`
	launcher.Client `yaml:",inline"`
	// Budgets maps a metric to its budget.
	Budgets       map[string]float64 `yaml:"-"`
	Load          Load               `yaml:"load"`
	Soak          Soak               `yaml:"soak"`
	Models        []string           `yaml:"models"`
	FailOnRefusal bool               `yaml:"fail_on_refusal"`
	// Hosts lists the hosts to run, each as ID or ID@VERSION.
	Hosts []string `yaml:"hosts"`
	// Queries is a JSON file of queries for the hosts' tool search.
	Queries string        `yaml:"queries"`
	Calls   []script.Call `yaml:"calls"`
	// Replay is a HAR file that answers the server's requests during its calls.
	Replay string   `yaml:"replay"`
	Checks []string `yaml:"checks"`
	Allow  []string `yaml:"allow"`
	// MoreRounds is the number of extra rounds for this target. It is ignored if the options set the number of rounds.
	MoreRounds int `yaml:"more_rounds"`
	// FootprintIfKnown measures the install without an extra launch, and silently skips it if it cannot be found.
	FootprintIfKnown bool `yaml:"-"`
	// Side is "base" or "head" in a comparison. Tree is set for a side that was built from git.
	Side string `yaml:"-"`
	Tree *Tree  `yaml:"-"`
}

// Wants reports whether any of the measurements is to be made.
func (r *Request) Wants(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return slices.Contains(r.Measure, name) })
}

// OverriddenBy returns the request with every setting that other has replacing its own.
func (r Request) OverriddenBy(other Request) Request {
	r.Measure = FirstGiven(other.Measure, r.Measure)
	r.Client = r.Client.OverriddenBy(other.Client)
	r.Budgets = Layered(r.Budgets, other.Budgets)
	r.Load = other.Load.Or(r.Load)
	r.Soak = other.Soak.Or(r.Soak)
	r.Models = FirstGiven(other.Models, r.Models)
	r.FailOnRefusal = r.FailOnRefusal || other.FailOnRefusal
	r.Hosts = FirstGiven(other.Hosts, r.Hosts)
	r.Queries = cmp.Or(other.Queries, r.Queries)
	r.Calls = FirstGiven(other.Calls, r.Calls)
	r.Replay = cmp.Or(other.Replay, r.Replay)
	r.Checks = FirstGiven(other.Checks, r.Checks)
	r.Allow = slices.Concat(other.Allow, r.Allow)
	r.MoreRounds = cmp.Or(other.MoreRounds, r.MoreRounds)
	return r
}

// Load configures a load test. Zero values select the defaults.
type Load struct {
	Duration time.Duration `yaml:"duration"`
	// Concurrency is the most requests in flight, and Rate is the requests per second. With a Rate of 0, each request
	// is sent as soon as an earlier one is answered.
	Concurrency int     `yaml:"concurrency"`
	Rate        float64 `yaml:"rate"`
	// Session makes each client send the calls in order. Over HTTP, each client has its own MCP session.
	Session bool `yaml:"session"`
	// Calls replaces the calls that the other measurements use. Without any calls, tools/list is repeated.
	Calls []script.Call `yaml:"calls"`
}

// Or returns the settings with unset fields taken from other.
func (l Load) Or(other Load) Load {
	return Load{
		Duration:    cmp.Or(l.Duration, other.Duration),
		Concurrency: cmp.Or(l.Concurrency, other.Concurrency),
		Rate:        cmp.Or(l.Rate, other.Rate),
		Calls:       FirstGiven(l.Calls, other.Calls),
		Session:     l.Session || other.Session,
	}
}

// Soak configures a soak test. Zero values select the defaults.
type Soak struct {
	// Duration is how long the calls are repeated. The test stops early if the server's memory reaches MemoryCap.
	Duration  time.Duration `yaml:"duration"`
	MemoryCap Size          `yaml:"memory_cap"`
	// CacheSize and CacheTTL describe the largest cache that is not reported as a leak.
	CacheSize *int           `yaml:"cache_size"`
	CacheTTL  *time.Duration `yaml:"cache_ttl"`
}

// Or returns the settings with unset fields taken from other.
func (s Soak) Or(other Soak) Soak {
	return Soak{
		Duration: cmp.Or(s.Duration, other.Duration), MemoryCap: cmp.Or(s.MemoryCap, other.MemoryCap),
		CacheSize: cmp.Or(s.CacheSize, other.CacheSize), CacheTTL: cmp.Or(s.CacheTTL, other.CacheTTL),
	}
}

// Size is a number of bytes that users write with a unit.
type Size int64

// Set reads a size such as 500MB.
func (s *Size) Set(text string) error {
	bytes, err := metric.Bytes.Parse(text)
	*s = Size(bytes)
	return err
}

// UnmarshalYAML reads a size in a suite file.
func (s *Size) UnmarshalYAML(node *yaml.Node) error {
	if err := s.Set(node.Value); err != nil {
		return fmt.Errorf("line %d: %w", node.Line, err)
	}
	return nil
}

// Tree describes the checkout from which one side of a comparison must run.
type Tree struct {
	// Root is this side's checkout, Other is the other side's if there is one, and Checkout is the user's own.
	Root, Other, Checkout string
	// Changed lists the tracked files that differ between the sides, relative to the root.
	Changed []string
	// Differs reports whether any one file differs between the sides, including a file that the build produced.
	Differs func(name string) bool
}

// FirstGiven returns the first list that is not empty.
func FirstGiven[T any](lists ...[]T) []T {
	for _, list := range lists {
		if len(list) > 0 {
			return list
		}
	}
	return nil
}

// Layered merges maps into a new one. Later maps override earlier ones.
func Layered[V any](layers ...map[string]V) map[string]V {
	joined := map[string]V{}
	for _, layer := range layers {
		maps.Copy(joined, layer)
	}
	return joined
}
