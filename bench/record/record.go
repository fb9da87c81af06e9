// Package record defines run.json, mcpfine's only stored format. It holds raw samples and captured
// payloads beside their summaries. A section that was not measured is absent, never zero.
package record

import (
	"cmp"
	"slices"
	"time"
)

// Format is the version that this release writes.
const Format = 1

// Run is everything that one command measured.
type Run struct {
	Format  int       `json:"format"`
	Version string    `json:"mcpfine,omitzero" mask:"no"`
	Date    time.Time `json:"date,omitzero"`
	// Command repeats the run.
	Command  string   `json:"command,omitzero"`
	Seed     uint32   `json:"seed"`
	Machine  *Machine `json:"machine,omitzero" mask:"no"`
	Encoding string   `json:"encoding,omitzero" mask:"no"`
	// Context is a context window in tokens, and Price the cost of a million, if the user gave them.
	Context int     `json:"context,omitzero"`
	Price   float64 `json:"price,omitzero"`
	// Currency is that of Price. Without it, costs are shown in dollars.
	Currency string `json:"currency,omitzero"`
	// Warmup counts the rounds that were discarded before start-up was timed.
	Warmup *int `json:"warmup,omitzero"`
	// NoNetwork is true if the servers were started without a network.
	NoNetwork bool `json:"no_network,omitzero"`
	// Config is the host's config file that the targets came from.
	Config string `json:"config,omitzero"`
	// View is ViewTables or its like, and says which tables answer the command.
	View string `json:"view,omitzero" mask:"no"`
	// Verdict is how the run ended. The first release did not write it.
	Verdict *Verdict `json:"verdict,omitzero"`
	// Interrupted means that the run was stopped, and holds what had been measured by then.
	Interrupted bool       `json:"interrupted,omitzero"`
	Targets     []*Target  `json:"targets"`
	Runtimes    []*Runtime `json:"runtimes,omitempty"`
	Precision   *Precision `json:"precision,omitzero"`
	Registry    *Registry  `json:"registry,omitzero"`
	Gate        *Gate      `json:"gate,omitzero"`
	Commits     *Commits   `json:"commits,omitzero" mask:"no"`
	History     *History   `json:"history,omitzero"`
	Shard       *Shard     `json:"shard,omitzero"`
	// Parts describes the runs that were merged into this one.
	Parts []Part `json:"parts,omitempty"`
}

// The views of a run. Each command names its own.
const (
	ViewTables  = "tables" // the main table of all that was measured
	ViewSuite   = "suite"  // the same, or one screen for the incident servers
	ViewSetup   = "setup"  // the same, or one table for the servers in a host's config
	ViewWhy     = "why"
	ViewSession = "session"
	ViewCompare = "compare"
	ViewHistory = "history"
	ViewHosts   = "hosts"
	ViewTap     = "tap"
	ViewReview  = "review"
)

// Part is one of several merged runs.
type Part struct {
	Date    time.Time `json:"date,omitzero"`
	Command string    `json:"command,omitzero"`
	Machine *Machine  `json:"machine,omitzero"`
	Shard   *Shard    `json:"shard,omitzero"`
}

// Machine is where a run was measured.
type Machine struct {
	OS    string `json:"os"`
	Arch  string `json:"arch"`
	CPU   string `json:"cpu,omitzero"`
	Cores int    `json:"cores"`
	// Load is the one-minute load average when the run began.
	Load *float64 `json:"load,omitzero"`
	// Environment names the variables that were set and that are known to change start-up times.
	Environment []string    `json:"environment,omitempty"`
	Conditions  *Conditions `json:"conditions,omitzero"`
}

// Runtime is an interpreter or toolchain, with the time that its empty program takes from spawn to exit.
type Runtime struct {
	Name  string  `json:"name" mask:"no"`
	Empty *Timing `json:"empty,omitzero"`
}

// Target is one server under one launcher: a row of the tables.
type Target struct {
	// ID is unique in the run, and is how the rest of the record refers to the target. Name is for people.
	ID   string `json:"id,omitzero" mask:"no"`
	Name string `json:"name" mask:"no"`
	// Labels say what the target is, under the keys LabelKind and its like, and any that the user gave.
	Labels map[string]string `json:"labels,omitempty" mask:"no"`
	// Parameters holds the values that -L gave this target, and VariantOf what was typed, with its placeholders.
	Parameters map[string]string `json:"parameters,omitempty"`
	VariantOf  string            `json:"variant_of,omitzero"`
	// Server is shared by the rows that start the same server in different ways.
	Server   string `json:"server,omitzero" mask:"no"`
	Launcher string `json:"launcher,omitzero" mask:"no"`
	// Direct is true when the launcher is the runtime itself.
	Direct bool `json:"direct,omitzero"`
	// Runtime names an element of Run.Runtimes.
	Runtime string `json:"runtime,omitzero" mask:"no"`
	Command string `json:"command,omitzero"`
	// Arguments name the target in another command of mcpfine's, if it can be typed.
	Arguments string            `json:"arguments,omitzero"`
	Versions  map[string]string `json:"versions,omitempty" mask:"no"`
	// Side is base or head in a comparison. Part counts from 1 in Run.Parts.
	Side string `json:"side,omitzero" mask:"no"`
	Part int    `json:"part,omitzero"`
	// Asked names the measurements that were planned, with "memory" wherever startup is timed on this machine. A comparison
	// that lacks a figure of one of them cannot pass.
	Asked []string `json:"asked,omitempty" mask:"no"`
	// FromSavedRun is true of a side of a comparison that was read from an earlier run. Asked is then that run's.
	FromSavedRun bool `json:"from_saved_run,omitzero"`
	// Defaults names those of Asked that the user did not name. If one of them is Unobservable on both sides, a comparison
	// says so and can still pass.
	Defaults []string `json:"defaults,omitempty" mask:"no"`
	// Unobservable says, by measurement, why mcpfine could not see a figure of this server.
	Unobservable map[string]string `json:"unobservable,omitempty"`
	// Budgets are limits by metric.
	Budgets map[string]float64 `json:"budgets,omitempty" mask:"no"`

	Skipped  string    `json:"skipped,omitzero"`
	Error    *Failure  `json:"error,omitzero"`
	Warnings []Warning `json:"warnings,omitempty"`
	Protocol *Protocol `json:"protocol,omitzero"`
	Identity *Identity `json:"identity,omitzero"`

	Startup *Timing `json:"startup,omitzero"`
	Phases  *Phases `json:"phases,omitzero"`
	// CPU is the processor time that the tree had used once it had listed its tools.
	CPU *Timing `json:"cpu,omitzero"`
	// Cold is start-up with an empty package cache, which depends on the network.
	Cold      *Timing    `json:"cold,omitzero"`
	Memory    *Memory    `json:"memory,omitzero"`
	Settled   *Settled   `json:"settled,omitzero"`
	Footprint *Footprint `json:"footprint,omitzero"`
	Why       *Why       `json:"why,omitzero"`
	Patch     *Patch     `json:"patch,omitzero"`
	// Causes are set on the head of a comparison that starts slower or holds more than its base.
	Causes []Cause `json:"causes,omitempty"`
	// Versus is against the run's reference, and VersusDirect against the same server with no launcher.
	Versus       *Versus `json:"versus,omitzero"`
	VersusDirect *Versus `json:"versus_direct,omitzero"`
	// BeyondRuntime is how much longer start-up takes than the empty program of its runtime.
	BeyondRuntime *TimeDifference `json:"beyond_runtime,omitzero"`

	Tools             *Tools   `json:"tools,omitzero"`
	Instructions      *Text    `json:"instructions,omitzero"`
	Resources         *Listing `json:"resources,omitzero"`
	ResourceTemplates *Listing `json:"resource_templates,omitzero"`
	Prompts           *Listing `json:"prompts,omitzero"`
	// Offers says what a side of a comparison offers to each kind of client. The first is to the client that was measured.
	Offers []Offer `json:"offers,omitempty"`
	// ResultRule is the form in which the results of calls are counted: that of the target's host, or else FormHeavier.
	ResultRule string    `json:"result_rule,omitzero" mask:"no"`
	Payloads   []Payload `json:"payloads,omitempty"`

	Hosts []HostRun `json:"hosts,omitempty"`

	// Refusals are the faults for which a provider or a client would turn tools away, and FailOnRefusal makes any fail the gate.
	Refusals      *Refusals `json:"refusals,omitzero"`
	FailOnRefusal bool      `json:"fail_on_refusal,omitzero"`

	Checks    []Check    `json:"checks,omitempty"`
	Behaviour *Behaviour `json:"behaviour,omitzero"`
	Load      *Load      `json:"load,omitzero"`
	Soak      *Soak      `json:"soak,omitzero"`
	Tap       *Tap       `json:"tap,omitzero"`
	Session   *Session   `json:"session,omitzero"`
	// Noise has each kind of line on stdout that is no message, from a side of a comparison. NoiseAllowed lets a new one pass.
	Noise        []string `json:"noise,omitempty"`
	NoiseAllowed bool     `json:"noise_allowed,omitzero"`
	// WrongAnswers tells of each named call that did not give what was expected of it, outside check.
	WrongAnswers []string `json:"wrong_answers,omitempty"`
	// Actions are what a review finds most worth doing, the best first.
	Actions []Action `json:"actions,omitempty"`
}

// Identity says which server a command started, as seen in a launch.
type Identity struct {
	// Runtime is node, python, bun, deno, native, or the name of another interpreter.
	Runtime string `json:"runtime,omitzero" mask:"no"`
	// Entry is the server's main file, and Project the nearest folder with a manifest such as package.json.
	Entry   string `json:"entry,omitzero"`
	Project string `json:"project,omitzero"`
	// SDK is the MCP package that the server is built on, and SDKVersion its installed version.
	SDK        string `json:"sdk,omitzero" mask:"no"`
	SDKVersion string `json:"sdk_version,omitzero"`
	// Unknown says why the server's files could not be found.
	Unknown string `json:"unknown,omitzero"`
}

// CannotObserve notes why a measurement has no figure. The gate decides what follows from that.
func (t *Target) CannotObserve(measurement, reason string) {
	if t.Unobservable == nil {
		t.Unobservable = map[string]string{}
	}
	t.Unobservable[measurement] = reason
}

// Under is the command line that gives the target to a command, such as "why --runs 5".
func (t *Target) Under(command string) string {
	return "mcpfine " + command + " " + cmp.Or(t.Arguments, "TARGET")
}

// AskedMemory is the word of Target.Asked for memory, which is read in the rounds of start-up.
const AskedMemory = "memory"

// OnlyInstalled is the Skipped of a target that was installed, in a run that was to do no more.
const OnlyInstalled = "installed, and not started"

// Measurable reports whether the target is neither skipped nor failed.
func (t *Target) Measurable() bool { return t.Skipped == "" && t.Error == nil }

// Warn adds a warning unless one with the id is there already.
func (t *Target) Warn(id, message string) {
	if !t.HasWarning(id) {
		t.Warnings = append(t.Warnings, Warning{id, message})
	}
}

// Warning is something that was forgiven, or that bears on a number.
type Warning struct {
	ID      string `json:"id" mask:"no"`
	Message string `json:"message"`
}

// Failure says why a target could not be measured.
type Failure struct {
	Step    string `json:"step" mask:"no"`
	Message string `json:"message"`
	// Status is how the process ended by itself, and Stderr the end of what it wrote there.
	Status string `json:"status,omitzero" mask:"no"`
	Stderr string `json:"stderr,omitzero"`
	// Cause is the line of Stderr that says why the process ended, if one could be told.
	Cause string `json:"cause,omitzero"`
}

func (f *Failure) Error() string {
	text := f.Step + ": " + f.Message
	if f.Status != "" {
		text += " (" + f.Status + ")"
	}
	if f.Cause != "" {
		text += ": " + f.Cause
	}
	return text
}

// Protocol is what was spoken.
type Protocol struct {
	Era                string   `json:"era" mask:"no"`
	Version            string   `json:"version"`
	Transport          string   `json:"transport,omitzero" mask:"no"`
	ServerName         string   `json:"server_name,omitzero"`
	ServerVersion      string   `json:"server_version,omitzero"`
	ClientCapabilities []string `json:"client_capabilities,omitempty" mask:"no"`
}

// HasWarning reports whether the target has a warning with the id.
func (t *Target) HasWarning(id string) bool {
	return slices.ContainsFunc(t.Warnings, func(w Warning) bool { return w.ID == id })
}
