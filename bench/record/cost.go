package record

import (
	"math"
	"slices"

	"github.com/mcpfine/mcpfine/internal/stat"
)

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
	CountedOnce      = "once"      // a page counts once in the tree
	CountedSum       = "sum"       // it counts for each process, which gives an upper bound
	CountedFootprint = "footprint" // the sum of what macOS charges to each process, with compressed pages and without mapped files
	CountedByEngine  = "engine"    // the figure is a container engine's
)

// Series gives the samples by round. It is safe on nil.
func (m *Memory) Series() stat.Series {
	if m == nil {
		return nil
	}
	return stat.NewSeries(stat.Floats(m.SamplesBytes), m.Rounds)
}

// Settled is an untimed launch that was watched for a while after its first list. The catalogue is the one that it ended with.
type Settled struct {
	WatchedMS float64 `json:"watched_ms"`
	// ListedBytes is its memory at the first list. SamplesBytes has that at the end, and of more launches if the two are far apart.
	ListedBytes  int64   `json:"listed_bytes,omitzero"`
	SamplesBytes []int64 `json:"samples_bytes,omitempty"`
}

// Bytes is the median, or nil if the memory was not read. It is safe on nil.
func (s *Settled) Bytes() *float64 {
	if s == nil || len(s.SamplesBytes) == 0 {
		return nil
	}
	return new(stat.Median(stat.Floats(s.SamplesBytes)))
}

// Moved reports whether the memory went further from the start's than a collector or a compiler takes it.
func (s *Settled) Moved() bool {
	return s.Bytes() != nil && AreFarApart(float64(s.ListedBytes), *s.Bytes())
}

// AreFarApart is for two readings of memory, each from one launch.
func AreFarApart(a, b float64) bool { return math.Abs(a-b) > max(5e6, min(a, b)/10) }

// Footprint is what a user must install, and what of that is loaded at start.
type Footprint struct {
	// Packages is absent for a native program that does not list its modules.
	Packages *int  `json:"packages,omitzero"`
	Files    int   `json:"files"`
	Bytes    int64 `json:"bytes"`
	// OwnBytes is the part of Bytes that is the server's own files, as its packer chooses them. OwnFiles has the largest.
	OwnBytes *int64 `json:"own_bytes,omitzero"`
	OwnFiles []File `json:"own_files,omitempty"`
	// Undeclared names the packages that it imports and loads without declaring them, and Unused those that it declares and never imports.
	Undeclared []string `json:"undeclared,omitempty"`
	Unused     []string `json:"unused,omitempty"`
	// Lacking names those of Undeclared that no declared dependency brings either, so that a user's install lacks them.
	Lacking []string `json:"lacking,omitempty"`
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

// File is one of a server's own.
type File struct {
	Path  string `json:"path"`
	Bytes int64  `json:"bytes"`
}

// Package is one installed package, or one module of a Go program, which has no size of its own.
type Package struct {
	Name    string `json:"name"`
	Version string `json:"version,omitzero"`
	Files   int    `json:"files,omitzero"`
	Bytes   int64  `json:"bytes,omitzero"`
	// Own marks the server's own package.
	Own bool `json:"own,omitzero"`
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

// Loads reports whether the server loads a package at its start.
func (f *Footprint) Loads(p Package) bool {
	return slices.ContainsFunc(f.Imports, func(i Import) bool { return i.Name == p.Name && i.Version == p.Version })
}

// LoadedBytes takes a project's own files as loaded, as it does those of a package.
func (f *Footprint) LoadedBytes() (bytes int64) {
	if f.OwnBytes != nil && !slices.ContainsFunc(f.Installed, func(p Package) bool { return p.Own }) {
		bytes = *f.OwnBytes
	}
	for _, p := range f.Installed {
		if f.Loads(p) {
			bytes += p.Bytes
		}
	}
	return bytes
}
