// Package record defines run.json, the file in which mcpfine stores a run. It holds raw samples and captured
// payloads as well as their summaries. Anything that was not measured is absent, never zero.
package record

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// Format is the version that this release writes.
const Format = 1

// Run is everything that one command measured.
type Run struct {
	Format  int       `json:"format"`
	Version string    `json:"mcpfine,omitzero" mask:"no"`
	Date    time.Time `json:"date,omitzero"`
	// Command is the command line that repeats the run.
	Command  string   `json:"command,omitzero"`
	Seed     uint32   `json:"seed"`
	Machine  *Machine `json:"machine,omitzero" mask:"no"`
	Encoding string   `json:"encoding,omitzero" mask:"no"`
	// Context is the size of a context window in tokens, and Price is the cost of a million tokens, if the user gave them.
	Context int     `json:"context,omitzero"`
	Price   float64 `json:"price,omitzero"`
	// Currency is the currency of Price. The default is dollars.
	Currency string `json:"currency,omitzero"`
	// Warmup is the number of rounds that were discarded before startup was timed.
	Warmup *int `json:"warmup,omitzero"`
	// NoNetwork is true if the servers were started without a network.
	NoNetwork bool `json:"no_network,omitzero"`
	// Config is the host's config file that the targets came from.
	Config string `json:"config,omitzero"`
	// View is one of the View constants. It selects the tables that are shown by default.
	View string `json:"view,omitzero" mask:"no"`
	// Verdict is how the run ended. The first release did not write it.
	Verdict *Verdict `json:"verdict,omitzero"`
	// Interrupted is true if the run was stopped early. The record then has what was measured until then.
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

// The views of a run. Each command sets its own.
const (
	ViewTables  = "tables" // the main table of each measurement
	ViewSuite   = "suite"  // like ViewTables, but a short summary for the built-in servers
	ViewSetup   = "setup"  // like ViewTables, but one table for the servers in a host's config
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
	// Environment names the variables that were set and are known to affect startup time.
	Environment []string    `json:"environment,omitempty"`
	Conditions  *Conditions `json:"conditions,omitzero"`
}

// Runtime is an interpreter or toolchain, with the time that an empty program takes on it from spawn to exit.
type Runtime struct {
	Name  string  `json:"name" mask:"no"`
	Empty *Timing `json:"empty,omitzero"`
}

// Target is one server started with one launcher. It is one row in most tables.
type Target struct {
	// ID is unique within the run, and is how the rest of the record refers to the target. Name is for display.
	ID   string `json:"id,omitzero" mask:"no"`
	Name string `json:"name" mask:"no"`
	// Labels describe the target. The keys are the Label constants, plus any that the user set.
	Labels map[string]string `json:"labels,omitempty" mask:"no"`
	// Parameters has the values that -L gave this target, and VariantOf is the target as typed, with its placeholders.
	Parameters map[string]string `json:"parameters,omitempty"`
	VariantOf  string            `json:"variant_of,omitzero"`
	// Server is the same for all the targets that start one server with different launchers.
	Server   string `json:"server,omitzero" mask:"no"`
	Launcher string `json:"launcher,omitzero" mask:"no"`
	// Direct is true when the launcher is the runtime itself.
	Direct bool `json:"direct,omitzero"`
	// Runtime names an element of Run.Runtimes.
	Runtime string `json:"runtime,omitzero" mask:"no"`
	Command string `json:"command,omitzero"`
	// Arguments are the command-line arguments that select this target in another mcpfine command, if there are any.
	Arguments string `json:"arguments,omitzero"`
	// FoundIn says which of the project's files the target came from, if the user did not name it.
	FoundIn  string            `json:"found_in,omitzero"`
	Versions map[string]string `json:"versions,omitempty" mask:"no"`
	// Side is "base" or "head" in a comparison. Part is an index into Run.Parts, starting at 1.
	Side string `json:"side,omitzero" mask:"no"`
	Part int    `json:"part,omitzero"`
	// Asked names the measurements that were planned. It includes "memory" whenever startup is timed on this machine.
	// A comparison cannot pass if it lacks a figure for any of them.
	Asked []string `json:"asked,omitempty" mask:"no"`
	// FromSavedRun is true for a side of a comparison that was read from an earlier run. Asked is then that run's list.
	FromSavedRun bool `json:"from_saved_run,omitzero"`
	// Defaults names the measurements in Asked that the user did not request explicitly. If one of them is Unobservable on
	// both sides, a comparison reports that and can still pass.
	Defaults []string `json:"defaults,omitempty" mask:"no"`
	// Unobservable maps a measurement to the reason why mcpfine could not make it for this server.
	Unobservable map[string]string `json:"unobservable,omitempty"`
	// Budgets maps a metric to its budget.
	Budgets map[string]float64 `json:"budgets,omitempty" mask:"no"`

	Skipped  string    `json:"skipped,omitzero"`
	Error    *Failure  `json:"error,omitzero"`
	Warnings []Warning `json:"warnings,omitempty"`
	Protocol *Protocol `json:"protocol,omitzero"`
	Identity *Identity `json:"identity,omitzero"`

	Startup *Timing `json:"startup,omitzero"`
	Phases  *Phases `json:"phases,omitzero"`
	// CPU is the CPU time that the process tree had used when it had listed its tools.
	CPU *Timing `json:"cpu,omitzero"`
	// Uncontended is the startup time without the time that the server's main thread waited for a core that other programs were using.
	// It is only recorded in a comparison, on Linux.
	Uncontended *Timing `json:"uncontended,omitzero"`
	// MainThreadCPU is the main thread's part of CPU. It is recorded together with Uncontended.
	MainThreadCPU *Timing `json:"main_thread_cpu,omitzero"`
	// Cold is the startup time with an empty package cache, which depends on the network.
	Cold      *Timing    `json:"cold,omitzero"`
	Memory    *Memory    `json:"memory,omitzero"`
	Settled   *Settled   `json:"settled,omitzero"`
	Footprint *Footprint `json:"footprint,omitzero"`
	Why       *Why       `json:"why,omitzero"`
	Patch     *Patch     `json:"patch,omitzero"`
	// Causes is set for the head of a comparison if it starts more slowly or uses more memory than base.
	Causes []Cause `json:"causes,omitempty"`
	// Versus compares the target with the run's reference, and VersusDirect compares it with the same server without a launcher.
	Versus       *Versus `json:"versus,omitzero"`
	VersusDirect *Versus `json:"versus_direct,omitzero"`
	// BeyondRuntime is how much longer startup takes than an empty program on the same runtime.
	BeyondRuntime *TimeDifference `json:"beyond_runtime,omitzero"`

	Tools             *Tools   `json:"tools,omitzero"`
	Instructions      *Text    `json:"instructions,omitzero"`
	Resources         *Listing `json:"resources,omitzero"`
	ResourceTemplates *Listing `json:"resource_templates,omitzero"`
	Prompts           *Listing `json:"prompts,omitzero"`
	// Skills has the name and description of each skill, if the server offers skills.
	Skills *Listing `json:"skills,omitzero"`
	// Offers has what one side of a comparison offers to each kind of client. The first is for the client that was measured.
	Offers []Offer `json:"offers,omitempty"`
	// ResultRule is the form in which call results are counted: the form that the target's host uses, or else FormHeavier.
	ResultRule string    `json:"result_rule,omitzero" mask:"no"`
	Payloads   []Payload `json:"payloads,omitempty"`

	Hosts []HostRun `json:"hosts,omitempty"`

	// Refusals has the problems for which a provider or client would reject tools. With FailOnRefusal, any of them fails the gate.
	Refusals      *Refusals `json:"refusals,omitzero"`
	FailOnRefusal bool      `json:"fail_on_refusal,omitzero"`

	Checks    []Check    `json:"checks,omitempty"`
	Behaviour *Behaviour `json:"behaviour,omitzero"`
	Load      *Load      `json:"load,omitzero"`
	Soak      *Soak      `json:"soak,omitzero"`
	Smoke     *Smoke     `json:"smoke,omitzero"`
	Replay    *Replay    `json:"replay,omitzero"`
	Tap       *Tap       `json:"tap,omitzero"`
	Session   *Session   `json:"session,omitzero"`
	// Noise has each distinct non-MCP line on stdout, for a side of a comparison. NoiseAllowed lets new lines pass the gate.
	Noise        []string `json:"noise,omitempty"`
	NoiseAllowed bool     `json:"noise_allowed,omitzero"`
	// WrongAnswers describes each call that did not return its expected result, in commands other than check.
	WrongAnswers []string `json:"wrong_answers,omitempty"`
	// Actions are the fixes that review recommends, most important first.
	Actions []Action `json:"actions,omitempty"`
}

// Identity describes the server that a command started, as observed during a launch.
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

// CannotObserve records why a measurement could not be made. The gate decides how that affects the verdict.
func (t *Target) CannotObserve(measurement, reason string) {
	if t.Unobservable == nil {
		t.Unobservable = map[string]string{}
	}
	t.Unobservable[measurement] = reason
}

// Under returns the command line that runs an mcpfine command, such as "why --runs 5", on this target.
func (t *Target) Under(command string) string {
	if t.FoundIn != "" {
		return strings.TrimSpace("mcpfine " + command + " " + t.Arguments)
	}
	return "mcpfine " + command + " " + cmp.Or(t.Arguments, "TARGET")
}

// AskedMemory is the entry in Target.Asked for memory, which is measured during the startup rounds.
const AskedMemory = "memory"

// OnlyInstalled is the value of Skipped for a target that was installed with --install-only.
const OnlyInstalled = "installed, and not started"

// Measurable reports whether the target is neither skipped nor failed.
func (t *Target) Measurable() bool { return t.Skipped == "" && t.Error == nil }

// Warn adds a warning, unless the target already has one with that id.
func (t *Target) Warn(id, message string) {
	if !t.HasWarning(id) {
		t.Warnings = append(t.Warnings, Warning{id, message})
	}
}

// Warning is a problem that mcpfine tolerated, or a fact that affects a figure.
type Warning struct {
	ID      string `json:"id" mask:"no"`
	Message string `json:"message"`
}

// Failure says why a target could not be measured.
type Failure struct {
	Step    string `json:"step" mask:"no"`
	Message string `json:"message"`
	// Status is the exit status if the process exited by itself, and Stderr is the end of its stderr.
	Status string `json:"status,omitzero" mask:"no"`
	Stderr string `json:"stderr,omitzero"`
	// Cause is the line of Stderr that explains the exit, if mcpfine could identify one.
	Cause string `json:"cause,omitzero"`
	// Needs is what the server asked for when it refused to start, if mcpfine recognized that.
	Needs *Needs `json:"needs,omitzero"`
}

// Needs is one thing that a server's command lacks.
type Needs struct {
	// Variable is an environment variable, and Flag is a flag that takes a value. Both are names only.
	Variable string `json:"variable,omitzero"`
	Flag     string `json:"flag,omitzero"`
	// Arguments can be appended to the command as they are.
	Arguments []string `json:"arguments,omitempty"`
	// Stdio is true if the server started in HTTP mode.
	Stdio bool `json:"stdio,omitzero"`
}

// Error returns the step and the problem, then what the server said, and then any advice.
func (f *Failure) Error() string {
	problem, advice, hasAdvice := strings.Cut(f.Message, "; ")
	text := f.Step + ": " + problem
	if f.Status != "" {
		text += " (" + f.Status + ")"
	}
	if f.Cause != "" {
		text += ": " + f.Cause
	}
	if hasAdvice {
		text = strings.TrimSuffix(text, ".") + "; " + advice
	}
	return text
}

// Protocol describes the protocol that was used with a server.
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
