// Package label has the names that users see for the parts of a startup profile and for optimizations. The profiler stores these
// names in new records, and the report uses the same package to show older records in the current wording.
package label

import (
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

var optimizations = map[string]string{
	"direct":                            "Start the server directly",
	"compile-cache":                     "Enable Node's compile cache",
	"bundle":                            "Bundle the server",
	"bundle+compile-cache":              "Bundle the server, and enable the compile cache",
	"bytecode":                          "Precompile Python bytecode",
	"pause-gc":                          "Disable GC during imports",
	"pause-gc+defer-build":              "Disable GC during imports, and defer building pydantic models",
	"lazy-imports":                      "Import slow modules lazily",
	"pause-gc+lazy-imports":             "Disable GC during imports, and import slow modules lazily",
	"pause-gc+defer-build+lazy-imports": "Disable GC during imports, defer models, and import lazily",
}

// Optimization returns the title of the optimization with the given id, or "" if the id is unknown.
func Optimization(id string) string { return optimizations[id] }
