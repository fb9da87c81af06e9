// Package label has the names that users see for the parts of a startup profile and for optimizations. The profiler stores these
// names in new records, and the report uses the same package to show older records in the current wording.
package label

import (
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
)

// Names of the parts that are not a dependency or a file.
const (
	OffCPU      = "off-CPU"
	FirstReply  = "waiting for the first reply"
	Handshake   = "handshake and tools/list"
	NotProfiled = "server (not profiled)"
)

// Runtime returns the name of the part in which a runtime boots, before it runs any of the server's code.
func Runtime(name string) string { return name + " runtime" }

// renamedParts maps the kind and name of a part in an older record to its current name.
var renamedParts = map[[2]string]string{
	{record.PartWaiting, "off the processor"}:      OffCPU,
	{record.PartWaiting, "the first reply"}:        FirstReply,
	{record.PartProtocol, "handshake and listing"}: Handshake,
	{record.PartOwn, "the server, not profiled"}:   NotProfiled,
}

// Part returns the current name of a part that a record stores under the given name and kind.
func Part(name, kind string) string {
	if current, ok := renamedParts[[2]string{kind, name}]; ok {
		return current
	}
	if runtime, ok := strings.CutSuffix(name, " itself"); ok && kind == record.PartRuntime {
		return Runtime(runtime)
	}
	return name
}

// NoProfiler explains why the breakdown is limited for a server that runs as the given program.
func NoProfiler(program string) string {
	return "mcpfine can only profile Node, Python and Go, and this server runs as " + program
}

// Coarse returns the current wording of a record's Why.Coarse.
func Coarse(stored string) string {
	if program, ok := strings.CutPrefix(stored, "mcpfine has instruments for Node, Python and Go, and none for "); ok {
		return NoProfiler(program)
	}
	return stored
}

// The ids of the optimizations. The id of a combination joins them with "+".
const (
	Direct         = "direct"
	Bytecode       = "bytecode"
	SubpathImports = "subpath-imports"
	PauseGC        = "pause-gc"
	DeferBuild     = "defer-build"
	LazyImports    = "lazy-imports"
	Bundle         = "bundle"
	CompileCache   = "compile-cache"
)

// optimizations has each id with its title, in the order in which a combination lists them.
var optimizations = [][2]string{
	{Direct, "start the server directly"},
	{Bytecode, "precompile Python bytecode"},
	{SubpathImports, "import subpaths"},
	{PauseGC, "disable GC during imports"},
	{DeferBuild, "defer building pydantic models"},
	{LazyImports, "import slow modules lazily"},
	{Bundle, "bundle the server"},
	{CompileCache, "enable Node's compile cache"},
}

// OptimizationIDs returns the id of every optimization.
func OptimizationIDs() (ids []string) {
	for _, o := range optimizations {
		ids = append(ids, o[0])
	}
	return ids
}

// Optimization returns the title of an optimization or a combination, or "" if the id is unknown.
func Optimization(id string) string {
	var titles []string
	for part := range strings.SplitSeq(id, "+") {
		i := slices.Index(OptimizationIDs(), part)
		if i < 0 {
			return ""
		}
		titles = append(titles, optimizations[i][1])
	}
	if last := len(titles) - 1; last > 0 {
		titles[last] = "and " + titles[last]
	}
	title := strings.Join(titles, ", ")
	return strings.ToUpper(title[:1]) + title[1:]
}
