package record

import (
	"math"
	"slices"

	"github.com/mcpfine/mcpfine/internal/stat"
)

// Memory is the resident memory of the whole process tree after it has listed its tools.
type Memory struct {
	SamplesBytes []int64 `json:"samples_bytes"`
	// Rounds has the same meaning as in Timing.
	Rounds      []int `json:"rounds,omitempty"`
	MedianBytes int64 `json:"median_bytes"`
	// LauncherBytes is the median memory of the launchers and shells that stay running alongside the server.
	LauncherBytes int64 `json:"launcher_bytes"`
	// Counted says how pages that several processes share were counted.
	Counted string `json:"counted,omitzero" mask:"no"`
	// Processes is the largest number of processes in any launch. It is absent for a container, or if it is unknown.
	Processes int `json:"processes,omitzero"`
}

// The ways to count memory.
const (
	CountedOnce      = "once"      // a shared page counts once for the tree
	CountedSum       = "sum"       // a shared page counts for each process, which gives an upper bound
	CountedFootprint = "footprint" // the sum of macOS's footprints, which include compressed pages and exclude mapped files
	CountedByEngine  = "engine"    // as reported by a container engine
)

// Series returns the samples by round. The receiver may be nil.
func (m *Memory) Series() stat.Series {
	if m == nil {
		return nil
	}
	return stat.NewSeries(stat.Floats(m.SamplesBytes), m.Rounds)
}

// Settled describes an untimed launch that was kept running after its first tools/list. The recorded tools are its final list.
type Settled struct {
	WatchedMS float64 `json:"watched_ms"`
	// ListedBytes is the memory at the first tools/list. SamplesBytes is the memory at the end of the wait. It has samples from
	// further launches if the two differ a lot.
	ListedBytes  int64   `json:"listed_bytes,omitzero"`
	SamplesBytes []int64 `json:"samples_bytes,omitempty"`
}

// Bytes returns the median, or nil if memory was not measured. The receiver may be nil.
func (s *Settled) Bytes() *float64 {
	if s == nil || len(s.SamplesBytes) == 0 {
		return nil
	}
	return new(stat.Median(stat.Floats(s.SamplesBytes)))
}

// Moved reports whether memory changed during the wait by more than GC or JIT compilation would explain.
func (s *Settled) Moved() bool {
	return s.Bytes() != nil && AreFarApart(float64(s.ListedBytes), *s.Bytes())
}

// AreFarApart reports whether two single readings of memory differ by more than 5 MB and more than 10%.
func AreFarApart(a, b float64) bool { return math.Abs(a-b) > max(5e6, min(a, b)/10) }

// Footprint describes what a user has to install, and how much of it is loaded at startup.
type Footprint struct {
	// Packages is absent for a native program that does not list its modules.
	Packages *int  `json:"packages,omitzero"`
	Files    int   `json:"files"`
	Bytes    int64 `json:"bytes"`
	// OwnBytes is the part of Bytes that is the server's own published files. OwnFiles lists the largest of them.
	OwnBytes *int64 `json:"own_bytes,omitzero"`
	OwnFiles []File `json:"own_files,omitempty"`
	// Undeclared names the packages that the server loads but does not declare. Unused names those that it declares but never imports.
	Undeclared []string `json:"undeclared,omitempty"`
	Unused     []string `json:"unused,omitempty"`
	// Lacking names the Undeclared packages that no dependency installs either, so that they are missing from a user's install.
	Lacking []string `json:"lacking,omitempty"`
	// Image is true if Bytes is the size of a container image, including the runtime. An image's files are not counted.
	Image bool `json:"image,omitzero"`
	// ImageStore names the engine and its image store, which decides whether the size is compressed, uncompressed or the sum of both.
	ImageStore string `json:"image_store,omitzero"`
	// Installed lists the packages, largest first.
	Installed []Package `json:"installed,omitempty"`
	// RuntimeRequired is the highest minimum runtime version that any package declares, such as "node 20".
	RuntimeRequired string `json:"runtime_required,omitzero" mask:"no"`
	RequiredBy      string `json:"required_by,omitzero"`
	// SourceLines (without blank lines) and SourceBytes are only set for the built-in servers.
	SourceLines int `json:"source_lines,omitzero"`
	SourceBytes int `json:"source_bytes,omitzero"`

	LoadedPackages *int `json:"loaded_packages,omitzero"`
	// Imports lists the packages that were loaded, slowest first if the runtime reports their times.
	Imports []Import `json:"imports,omitempty"`
	// LoadedNotMeasured says why LoadedPackages is absent.
	LoadedNotMeasured string `json:"loaded_not_measured,omitzero"`
}

// File is one of a server's own files.
type File struct {
	Path  string `json:"path"`
	Bytes int64  `json:"bytes"`
}

// Package is an installed package, or a module of a Go program. Go modules have no size.
type Package struct {
	Name    string `json:"name"`
	Version string `json:"version,omitzero"`
	Files   int    `json:"files,omitzero"`
	Bytes   int64  `json:"bytes,omitzero"`
	// Own marks the server's own package.
	Own bool `json:"own,omitzero"`
	// Requires is the minimum runtime version that the package declares, such as "node 18".
	Requires string `json:"requires,omitzero" mask:"no"`
}

// Import is one package that was loaded.
type Import struct {
	Name    string `json:"name"`
	Version string `json:"version,omitzero"`
	Modules int    `json:"modules"`
	// SelfMS is the time spent in the package's own modules. It is measured under a profiler, which inflates it.
	SelfMS *float64 `json:"self_ms,omitzero"`
}

// Phases splits startup time at the first response and at the end of the handshake. Shutdown is the time from closing
// stdin to the exit. It is not part of startup, and is absent if the server only exited after a signal.
type Phases struct {
	FirstReply *Timing `json:"first_reply"`
	Handshake  *Timing `json:"handshake"`
	Listing    *Timing `json:"listing"`
	Shutdown   *Timing `json:"shutdown,omitzero"`
}

// Loads reports whether the server loads a package at startup.
func (f *Footprint) Loads(p Package) bool {
	return slices.ContainsFunc(f.Imports, func(i Import) bool { return i.Name == p.Name && i.Version == p.Version })
}

// LoadedBytes returns the size of the packages that are loaded at startup. The project's own files always count as loaded.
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
