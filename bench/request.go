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

// Request is what is asked of one target. Its keys can stand at the top of a suite file and in each entry.
type Request struct {
	Measure         []string `yaml:"measure"`
	launcher.Client `yaml:",inline"`
	// Budgets are limits by metric.
	Budgets       map[string]float64 `yaml:"-"`
	Load          Load               `yaml:"load"`
	Soak          Soak               `yaml:"soak"`
	Models        []string           `yaml:"models"`
	FailOnRefusal bool               `yaml:"fail_on_refusal"`
	// Hosts are those to run, each as ID or ID@VERSION.
	Hosts  []string      `yaml:"hosts"`
	Calls  []script.Call `yaml:"calls"`
	Checks []string      `yaml:"checks"`
	Allow  []string      `yaml:"allow"`
	// MoreRounds are timed after the usual ones, unless the options say how many there are to be.
	MoreRounds int `yaml:"more_rounds"`
	// FootprintIfKnown counts the install without a launch, and says nothing if it cannot be found.
	FootprintIfKnown bool `yaml:"-"`
	// Side is base or head in a comparison. Tree is where a side that was built from git must run from.
	Side string `yaml:"-"`
	Tree *Tree  `yaml:"-"`
}

// Wants reports whether any of the measurements is to be made.
func (r *Request) Wants(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return slices.Contains(r.Measure, name) })
}

// OverriddenBy lets what another request gives win over this one.
func (r Request) OverriddenBy(other Request) Request {
	r.Measure = FirstGiven(other.Measure, r.Measure)
	r.Client = r.Client.OverriddenBy(other.Client)
	r.Budgets = Layered(r.Budgets, other.Budgets)
	r.Load = other.Load.Or(r.Load)
	r.Soak = other.Soak.Or(r.Soak)
	r.Models = FirstGiven(other.Models, r.Models)
	r.FailOnRefusal = r.FailOnRefusal || other.FailOnRefusal
	r.Hosts = FirstGiven(other.Hosts, r.Hosts)
	r.Calls = FirstGiven(other.Calls, r.Calls)
	r.Checks = FirstGiven(other.Checks, r.Checks)
	r.Allow = slices.Concat(other.Allow, r.Allow)
	r.MoreRounds = cmp.Or(other.MoreRounds, r.MoreRounds)
	return r
}

// Load says how to load a server. Zero values give the defaults.
type Load struct {
	Duration time.Duration `yaml:"duration"`
	// Concurrency is the most requests in flight, and Rate the requests a second. At a rate of 0, each request
	// is sent as soon as an earlier one is answered.
	Concurrency int     `yaml:"concurrency"`
	Rate        float64 `yaml:"rate"`
	// Session has each client play the calls in order, over HTTP in a session of its own.
	Session bool `yaml:"session"`
	// Calls stand in for those of the other measurements. Without any, tools/list is repeated.
	Calls []script.Call `yaml:"calls"`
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

// Soak says how to soak a server. Zero values give the defaults.
type Soak struct {
	// Duration is how long the calls are repeated. MemoryCap is the server's memory at which that stops.
	Duration  time.Duration `yaml:"duration"`
	MemoryCap Size          `yaml:"memory_cap"`
	// CacheSize and CacheTTL describe the largest cache whose growth is not a leak.
	CacheSize *int           `yaml:"cache_size"`
	CacheTTL  *time.Duration `yaml:"cache_ttl"`
}

// Or fills what is not given from other settings.
func (s Soak) Or(other Soak) Soak {
	return Soak{
		Duration: cmp.Or(s.Duration, other.Duration), MemoryCap: cmp.Or(s.MemoryCap, other.MemoryCap),
		CacheSize: cmp.Or(s.CacheSize, other.CacheSize), CacheTTL: cmp.Or(s.CacheTTL, other.CacheTTL),
	}
}

// Size is a number of bytes, which is typed with its unit.
type Size int64

// Set reads a size such as 500MB.
func (s *Size) Set(text string) error {
	bytes, err := metric.Bytes.Parse(text)
	*s = Size(bytes)
	return err
}

// UnmarshalYAML reads the same in a suite file.
func (s *Size) UnmarshalYAML(node *yaml.Node) error {
	if err := s.Set(node.Value); err != nil {
		return fmt.Errorf("line %d: %w", node.Line, err)
	}
	return nil
}

// Tree is where one side of a comparison should run from.
type Tree struct {
	// Root is the side's own tree, Other the other side's if there is one, and Checkout the user's.
	Root, Other, Checkout string
	// Changed lists the files that differ between the sides, relative to a root.
	Changed []string
	// Differs tells the same of any one file, also of one that a build has made.
	Differs func(name string) bool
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
