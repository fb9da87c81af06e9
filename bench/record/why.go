package record

import (
	"cmp"
	"slices"
)

// The kinds of part that a start-up is made of.
const (
	PartLauncher = "launcher"
	PartRuntime  = "runtime"
	PartPackage  = "package"
	PartOwn      = "own"
	PartWaiting  = "waiting"
	PartProtocol = "protocol"
)

// PartKinds lists the kinds, roughly in the order in which a start meets them.
func PartKinds() []string {
	return []string{PartLauncher, PartRuntime, PartPackage, PartOwn, PartWaiting, PartProtocol}
}

// Why is where a target's start-up goes, and what would shorten it.
type Why struct {
	// Runtime is node, python or go. For any other it is absent, and Coarse says why the parts are few.
	Runtime string `json:"runtime,omitzero" mask:"no"`
	Coarse  string `json:"coarse,omitzero"`
	// Packages counts those that Node or Python loaded, and Files their files. One that took too little time to be seen is no part.
	Packages int `json:"packages,omitzero"`
	Files    int `json:"files,omitzero"`
	// Parts sum to the median of Target.Startup. The longest is first.
	Parts []StartPart `json:"parts"`
	// Flame holds the same time by chain of imports.
	Flame []Frame `json:"flame,omitempty"`
	// Profiled is the start-up of the launches that gave the shares, and Overhead how much longer they took than the others.
	Profiled *Timing         `json:"profiled,omitzero"`
	Overhead *TimeDifference `json:"overhead,omitzero"`
	// Trials counts the remedies that were timed.
	Trials   int      `json:"trials,omitzero"`
	Remedies []Remedy `json:"remedies,omitempty"`
}

// ByKind sums the parts of each kind.
func (w *Why) ByKind() map[string]float64 {
	sums := map[string]float64{}
	for _, p := range w.Parts {
		sums[p.Kind] += p.MS
	}
	return sums
}

// LargestKind is the kind of part that takes most of the start.
func (w *Why) LargestKind() (kind string, ms float64) {
	sums := w.ByKind()
	kind = slices.MaxFunc(PartKinds(), func(a, b string) int { return cmp.Compare(sums[a], sums[b]) })
	return kind, sums[kind]
}

// StartPart is one part of a start-up.
type StartPart struct {
	Name string  `json:"name"`
	Kind string  `json:"kind" mask:"no"`
	MS   float64 `json:"ms"`
	// Via is the chain of imports that leads to it, as in "server.js:4 > sdk > zod".
	Via string `json:"via,omitzero"`
	// Files counts what it loads. These times are within MS, whose rest is spent running.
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

// What came of a remedy.
const (
	RemedySaves  = "saves"
	RemedyNoGain = "no gain"
	// RemedyInconclusive is neither proven nor ruled out.
	RemedyInconclusive = "inconclusive"
	RemedyFailed       = "failed"
	RemedyNotTried     = "not tried"
)

// Remedy is a change that might shorten a start-up.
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
	// Files are those that it edits. A remedy without any changes how the server is started.
	Files []string `json:"files,omitempty"`
	// Ceiling marks, in an earlier record, a saving that the real change can at best reach.
	Ceiling bool `json:"ceiling,omitzero"`
	// How is the change to make, a step a line. Reason says why it failed or was not tried.
	How    string `json:"how"`
	Reason string `json:"reason,omitzero"`
}

// Patch is a set of edits that was proven on a copy.
type Patch struct {
	// None says why there is none, where one was asked for.
	None string `json:"none,omitzero"`
	// Remedy is its id, if it shortens the start. One that makes the catalogue smaller has the tokens that it saves.
	Remedy           string   `json:"remedy,omitzero" mask:"no"`
	SavesTokens      int      `json:"saves_tokens,omitzero"`
	SavesModelTokens int      `json:"saves_model_tokens,omitzero"`
	Files            []string `json:"files,omitempty"`
	// Unchecked says what the proof has not exercised.
	Unchecked string `json:"unchecked,omitzero"`
	// Diff is for git apply. It is the author's source, and so is never saved in a record.
	Diff string `json:"-" mask:"no"`
}

// Cause is a part of the start-up that takes longer in head than in base.
type Cause struct {
	Name string `json:"name"`
	Kind string `json:"kind" mask:"no"`
	Via  string `json:"via,omitzero"`
	// New is true of a package or file that base does not load.
	New bool `json:"new,omitzero"`
	TimeDifference
}
