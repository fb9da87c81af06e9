package record

import (
	"cmp"
	"slices"
)

// The kinds of part in a breakdown of startup time.
const (
	PartLauncher = "launcher"
	PartRuntime  = "runtime"
	PartPackage  = "package"
	PartOwn      = "own"
	PartWaiting  = "waiting"
	PartProtocol = "protocol"
)

// PartKinds returns the kinds, roughly in the order in which they occur during startup.
func PartKinds() []string {
	return []string{PartLauncher, PartRuntime, PartPackage, PartOwn, PartWaiting, PartProtocol}
}

// Why is the breakdown of a target's startup time, with the optimizations that were tried.
type Why struct {
	// Runtime is node, python or go. For any other runtime it is absent, and Coarse says why the breakdown has few parts.
	Runtime string `json:"runtime,omitzero" mask:"no"`
	Coarse  string `json:"coarse,omitzero"`
	// Packages and Files count what Node or Python loaded. A package that loaded too quickly to be measured has no part.
	Packages int `json:"packages,omitzero"`
	Files    int `json:"files,omitzero"`
	// CanEnableCompileCache is true for a Node server that has the compile cache off, on a version of Node that supports it.
	CanEnableCompileCache bool `json:"can_enable_compile_cache,omitzero"`
	// Parts add up to the median of Target.Startup, and are sorted with the slowest first.
	Parts []StartPart `json:"parts"`
	// Flame has the same time broken down by import chain.
	Flame []Frame `json:"flame,omitempty"`
	// Profiled is the startup time of the profiled launches, and Overhead is how much slower they were than the others.
	Profiled *Timing         `json:"profiled,omitzero"`
	Overhead *TimeDifference `json:"overhead,omitzero"`
	// Trials is the number of optimizations that were timed.
	Trials   int      `json:"trials,omitzero"`
	Remedies []Remedy `json:"remedies,omitempty"`
	// Calls has the profile of each named call. CallsLimited says what those profiles lack, and why.
	Calls        []CallProfile `json:"calls,omitempty"`
	CallsLimited string        `json:"calls_limited,omitzero"`
}

// ByKind sums the parts of each kind.
func (w *Why) ByKind() map[string]float64 {
	sums := map[string]float64{}
	for _, p := range w.Parts {
		sums[p.Kind] += p.MS
	}
	return sums
}

// LargestKind returns the kind of part that takes the most time.
func (w *Why) LargestKind() (kind string, ms float64) {
	sums := w.ByKind()
	kind = slices.MaxFunc(PartKinds(), func(a, b string) int { return cmp.Compare(sums[a], sums[b]) })
	return kind, sums[kind]
}

// StartPart is one part of a server's startup time.
type StartPart struct {
	Name string  `json:"name"`
	Kind string  `json:"kind" mask:"no"`
	MS   float64 `json:"ms"`
	// Via is the chain of imports that leads to it, as in "server.js:4 > sdk > zod".
	Via string `json:"via,omitzero"`
	// Files is the number of files that it loads. The three times are included in MS, and the rest of MS is spent running code.
	Files       int     `json:"files,omitzero"`
	FindingMS   float64 `json:"finding_ms,omitzero"`
	ReadingMS   float64 `json:"reading_ms,omitzero"`
	CompilingMS float64 `json:"compiling_ms,omitzero"`
}

// Frame is one box of a flame graph. MS includes the frames within it.
type Frame struct {
	Name   string  `json:"name"`
	Kind   string  `json:"kind" mask:"no"`
	MS     float64 `json:"ms"`
	Within []Frame `json:"within,omitempty"`
}

// The outcomes of trying an optimization.
const (
	RemedySaves  = "saves"
	RemedyNoGain = "no gain"
	// RemedyInconclusive means that a saving was neither confirmed nor ruled out.
	RemedyInconclusive = "inconclusive"
	RemedyFailed       = "failed"
	RemedyNotTried     = "not tried"
)

// Remedy is an optimization that might reduce startup time.
type Remedy struct {
	ID      string `json:"id" mask:"no"`
	Title   string `json:"title" mask:"no"`
	Outcome string `json:"outcome" mask:"no"`
	// SavesMS is the typical saving within a round, with its confidence interval. All three are absent unless it was timed.
	SavesMS *float64 `json:"saves_ms,omitzero"`
	LowMS   *float64 `json:"low_ms,omitzero"`
	HighMS  *float64 `json:"high_ms,omitzero"`
	// Before and After are the launches without the change and with it, from the same rounds.
	Before *Timing `json:"before,omitzero"`
	After  *Timing `json:"after,omitzero"`
	// Files lists the files that the optimization edits. If there are none, it changes how the server is started.
	Files []string `json:"files,omitempty"`
	// LinesChanged counts the lines that the patch adds or removes.
	LinesChanged int `json:"lines_changed,omitzero"`
	// PackageBytes is the unpacked size of the npm package without the patch, and AddedBytes is what the patch adds to it.
	PackageBytes int64  `json:"package_bytes,omitzero"`
	AddedBytes   *int64 `json:"added_bytes,omitzero"`
	// Ceiling is only set in older records. It marks a saving that is an upper bound for the real change.
	Ceiling bool `json:"ceiling,omitzero"`
	// How describes the change, with one step per line. Reason says why it failed or was not tried.
	How    string `json:"how"`
	Reason string `json:"reason,omitzero"`
}

// OnlyEstimated is the Reason of an optimization that was timed in a few rounds, and was not chosen for more.
const OnlyEstimated = "only estimated; use --remedy to measure it fully"

// Patch is a set of edits that was verified on a copy of the project.
type Patch struct {
	// None says why there is no patch, if the user asked for one.
	None string `json:"none,omitzero"`
	// Remedy is the optimization's id, for a startup patch. A patch that shrinks the tool list has the tokens that it saves instead.
	Remedy           string   `json:"remedy,omitzero" mask:"no"`
	SavesTokens      int      `json:"saves_tokens,omitzero"`
	SavesModelTokens int      `json:"saves_model_tokens,omitzero"`
	Files            []string `json:"files,omitempty"`
	// ToolsExercised counts the tools that succeeded or sent a request while the patch was verified.
	ToolsExercised int `json:"tools_exercised,omitzero"`
	// Unchecked says what the verification did not cover.
	Unchecked string `json:"unchecked,omitzero"`
	// Diff is the patch, for git apply. It contains the author's source code, so it is never saved in a record.
	Diff string `json:"-" mask:"no"`
}

// Cause is a part of startup that takes longer in head than in base.
type Cause struct {
	Name string `json:"name"`
	Kind string `json:"kind" mask:"no"`
	Via  string `json:"via,omitzero"`
	// New is true for a package or file that base does not load.
	New bool `json:"new,omitzero"`
	TimeDifference
}
