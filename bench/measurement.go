package bench

import (
	"context"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/finding"
	"github.com/mcpfine/mcpfine/internal/metric"
	"github.com/mcpfine/mcpfine/launcher"
)

// The measurements that other code must know by name.
const (
	MeasureStartup   = "startup"
	MeasureTools     = "tools"  // the catalogue and instructions
	MeasureCalls     = "calls"  // the replies to the named calls
	MeasureTokens    = "tokens" // both of those, the other listings, resource bodies and errors
	MeasureFootprint = "footprint"
	MeasureCheck     = "check"
	MeasureCold      = "cold"
	MeasureLoad      = "load"
	MeasureSoak      = "soak"    // a server's long life
	MeasureProfile   = "profile" // the parts of a start-up
	MeasureWhy       = "why"     // those, and remedies
	MeasureSession   = "session"
	MeasureHosts     = "hosts"   // what real hosts give a model
	MeasureSettled   = "settled" // the tools and the memory, some time after the start
	MeasureKept      = "kept"    // the part of a soak that finds memory kept for each call
	MeasureLean      = "lean"    // an edit that makes the catalogue smaller
	MeasureOwnTree   = "own tree"
)

// Measurement describes one kind of measurement. Its flags, its budgets and its place in the gate follow from this.
type Measurement struct {
	// Name is how it is asked for, and Title heads its flags in the help. Parts can be asked for alone.
	Name, Title string
	Parts       []string
	// Needs names the measurements that it builds on, and NeedsCalls is true if it has nothing to do without named calls.
	Needs      []string
	NeedsCalls bool
	// TakesSaved and TakesProject are true if it can measure a saved reply, or a folder, in place of a server.
	TakesSaved, TakesProject bool
	// Implied is true of one that the plan adds by itself, and that cannot be asked for.
	Implied bool
	// OncePerServer is true if a launcher cannot change its figures. Of a server's launchers, only the direct one then gets it.
	OncePerServer bool
	// ByDuration is true if --duration says how long its rounds go on, and not --runs.
	ByDuration bool
	Tasks      []Task
	// Settings point at the options that are its own.
	Settings func(*Options) []Setting
	// Allows has the ids of its findings that --allow can name.
	Allows []string
	// CheckOptions names an option in its errors by its flag, and CheckRequest by its key.
	CheckOptions func(Options) error
	CheckRequest func(*Request) error
	// CheckEarly refuses a target that the user has just typed, for what in a suite would fail that target alone.
	CheckEarly func(Options, *launcher.Target) error
	Metrics    []metric.Metric
	Families   []metric.Family
	// Findings are what it has to say about a target in the verdict, beside its metrics.
	Findings func(*record.Target) []finding.Finding
	// Against, if set, marks on head the faults that base has too. They are old, and fail nothing.
	Against func(base, head *record.Target)
	// Flaw says why none of a target's figures can be trusted in a comparison. It is empty if they can.
	Flaw func(*record.Target) string
}

// Names are its own and those of its parts.
func (m Measurement) Names() []string { return append([]string{m.Name}, m.Parts...) }

// Task is one piece of a measurement's work.
type Task struct {
	Stage Stage
	// Doing is shown while it runs.
	Doing string
	// For, if set, stands in for the measurement's names in picking the jobs.
	For []string
	Run func(context.Context, *Step)
}

// Stage orders the tasks. One runs at a time, so that nothing disturbs a timing.
type Stage int

// The stages.
const (
	Install  Stage = iota // of what the measurement itself needs; this also takes the jobs of --install-only
	Verify                // that the target is the one that was meant
	Discover              // untimed launches, which find the era for the rest
	Start                 // the rounds of start-up
	Inspect               // the start and the install, before any load has touched them
	Use                   // calls and probes
	Download              // what needs the network
	Conclude              // from what has been gathered; this also takes failed jobs, and runs after an interrupt
)
