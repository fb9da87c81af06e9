package bench

import (
	"context"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/finding"
	"github.com/mcpfine/mcpfine/internal/metric"
	"github.com/mcpfine/mcpfine/launcher"
)

// The names of the measurements.
const (
	MeasureStartup    = "startup"
	MeasureTools      = "tools"  // the tool list and the instructions
	MeasureCalls      = "calls"  // the results of the calls given with --call
	MeasureTokens     = "tokens" // both of those, plus the other lists, resource contents and errors
	MeasureFootprint  = "footprint"
	MeasureCheck      = "check"
	MeasureCold       = "cold"
	MeasureLoad       = "load"
	MeasureSoak       = "soak"    // leaks and other problems of a long-running server
	MeasureSmoke      = "smoke"   // every tool, called while its backend fails
	MeasureProfile    = "profile" // the breakdown of startup time
	MeasureWhy        = "why"     // the breakdown, plus trials of optimizations
	MeasureSession    = "session"
	MeasureHosts      = "hosts"   // what real hosts send to a model
	MeasureSettled    = "settled" // the tools and the memory, a few seconds after startup
	MeasureRetained   = "kept"    // the part of a soak test that measures memory retained per call
	MeasureTokenPatch = "lean"    // a patch that makes the tool list smaller
	MeasureReplay     = "replay"  // answers the server's requests from a recording
	MeasureOwnTree    = "own tree"
)

// Measurement describes one kind of measurement. Its flags, its budgets and its role in the gate are derived from this description.
type Measurement struct {
	// Name is the value of --measure, and Title is the heading of its flags in the help. Each of Parts can be requested by itself.
	Name, Title string
	Parts       []string
	// Needs names the measurements that this one depends on. NeedsCalls is true if it does nothing without --call.
	Needs      []string
	NeedsCalls bool
	// TakesSaved and TakesProject are true if it can measure a saved response, or a folder, instead of a server.
	TakesSaved, TakesProject bool
	// Implied is true if the plan adds the measurement automatically, and the user cannot request it.
	Implied bool
	// OncePerServer is true if the launcher cannot affect its figures. It then only runs for a server's direct launch.
	OncePerServer bool
	// ByDuration is true if the length of its rounds is set by --duration instead of --runs.
	ByDuration bool
	Tasks      []Task
	// Settings returns the measurement's own flags.
	Settings func(*Options) []Setting
	// Allows has the ids of the findings that --allow can accept. With AllowsByTool, it also accepts them as ID:TOOL.
	Allows       []string
	AllowsByTool bool
	// CheckOptions validates options, and refers to them by flag. CheckRequest does the same by suite file key.
	CheckOptions func(Options) error
	CheckRequest func(*Request) error
	// CheckEarly rejects a command-line target at once, for a problem that in a suite would only fail that one target.
	CheckEarly func(Options, *launcher.Target) error
	Metrics    []metric.Metric
	Families   []metric.Family
	// Findings returns what the measurement contributes to the verdict, in addition to its metrics.
	Findings func(*record.Target) []finding.Finding
	// Against, if set, marks the problems of head that base also has. Those are not new, and do not fail the comparison.
	Against func(base, head *record.Target)
	// Flaw returns the reason why none of a target's figures can be trusted in a comparison, or "" if they can.
	Flaw func(*record.Target) string
}

// Names returns the measurement's name and the names of its parts.
func (m Measurement) Names() []string { return append([]string{m.Name}, m.Parts...) }

// Task is one piece of a measurement's work.
type Task struct {
	Stage Stage
	// Doing is the progress message.
	Doing string
	// For, if set, selects the jobs by these measurement names instead of the measurement's own.
	For []string
	Run func(context.Context, *Step)
}

// Stage orders the tasks. Only one task runs at a time, so that nothing disturbs a timing.
type Stage int

// The stages.
const (
	Install  Stage = iota // installs what the measurement itself needs; also runs with --install-only
	Verify                // verifies that the target is the intended server
	Discover              // untimed launches, which also detect the protocol version
	Start                 // the startup rounds
	Inspect               // inspects startup and the install, before any load affects them
	Use                   // tool calls and checks
	Download              // tasks that need the network
	Conclude              // draws conclusions from the data; also runs for failed jobs, and after an interrupt
)
