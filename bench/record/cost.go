package record

import "github.com/mcpfine/mcpfine/internal/stat"

// Memory is the resident memory of the whole process tree once it has listed its tools.
type Memory struct {
	SamplesBytes []int64 `json:"samples_bytes"`
	// Rounds is as in Timing.
	Rounds      []int `json:"rounds,omitempty"`
	MedianBytes int64 `json:"median_bytes"`
	// LauncherBytes is the median part held by launchers and shells that wait for the server.
	LauncherBytes int64 `json:"launcher_bytes"`
	// Counted says how a page that several of the processes share was counted.
	Counted string `json:"counted,omitzero" mask:"no"`
	// Processes is the most that the tree had in any launch. It is absent for a container, and where it is not known.
	Processes int `json:"processes,omitzero"`
}

// The ways to count memory.
const (
	CountedOnce     = "once"   // a page counts once in the tree
	CountedSum      = "sum"    // it counts for each process, which gives an upper bound
	CountedByEngine = "engine" // the figure is a container engine's
)

// Series gives the samples by round. It is safe on nil.
func (m *Memory) Series() stat.Series {
	if m == nil {
		return nil
	}
	return stat.NewSeries(stat.Floats(m.SamplesBytes), m.Rounds)
}

// Footprint is what a user must install, and what of that is loaded at start.
type Footprint struct {
	// Packages is absent for a native program that does not list its modules.
	Packages *int  `json:"packages,omitzero"`
	Files    int   `json:"files"`
	Bytes    int64 `json:"bytes"`
	// Image is true if Bytes is the size of a container's image, runtime included. Its files are not counted.
	Image bool `json:"image,omitzero"`
	// ImageStore names the engine and its store, by which an image's size is the packed, the unpacked or both.
	ImageStore string `json:"image_store,omitzero"`
	// Installed lists the packages, heaviest first.
	Installed []Package `json:"installed,omitempty"`
	// RuntimeRequired is the strictest lower bound that a package declares, such as "node 20".
	RuntimeRequired string `json:"runtime_required,omitzero" mask:"no"`
	RequiredBy      string `json:"required_by,omitzero"`
	// SourceLines (not blank) and SourceBytes are for the incident servers.
	SourceLines int `json:"source_lines,omitzero"`
	SourceBytes int `json:"source_bytes,omitzero"`

	LoadedPackages *int `json:"loaded_packages,omitzero"`
	// Imports lists what was loaded, costliest first where the runtime can tell.
	Imports []Import `json:"imports,omitempty"`
	// LoadedNotMeasured says why LoadedPackages is absent.
	LoadedNotMeasured string `json:"loaded_not_measured,omitzero"`
}

// Package is one installed package, or one module of a Go program, which has no size of its own.
type Package struct {
	Name    string `json:"name"`
	Version string `json:"version,omitzero"`
	Files   int    `json:"files,omitzero"`
	Bytes   int64  `json:"bytes,omitzero"`
	// Requires is the least runtime that it declares, such as "node 18".
	Requires string `json:"requires,omitzero" mask:"no"`
}

// Import is one package that was loaded.
type Import struct {
	Name    string `json:"name"`
	Version string `json:"version,omitzero"`
	Modules int    `json:"modules"`
	// SelfMS is the time in the package's own modules under the profiler, which runs high.
	SelfMS *float64 `json:"self_ms,omitzero"`
}

// Phases cuts start-up at the first reply and at the end of the handshake. Shutdown, from closing
// stdin to the exit, is no part of start-up, and is absent if the server had to be signalled.
type Phases struct {
	FirstReply *Timing `json:"first_reply"`
	Handshake  *Timing `json:"handshake"`
	Listing    *Timing `json:"listing"`
	Shutdown   *Timing `json:"shutdown,omitzero"`
}
