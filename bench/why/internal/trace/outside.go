package trace

import (
	"context"
	"net/url"
	"strconv"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/bench/why/label"
	"github.com/mcpfine/mcpfine/internal/client/proc"
	"github.com/mcpfine/mcpfine/internal/lazy"
	"github.com/mcpfine/mcpfine/internal/stat"
)

var firstReplyPart = Part{label.FirstReply, record.PartWaiting}

// OfConnection splits the time from connecting to receiving the tool list, for a server that was already running.
func OfConnection(firstReplyMS, totalMS float64) map[Bucket]float64 {
	return map[Bucket]float64{{Part: firstReplyPart}: firstReplyMS, {Part: protocolPart}: totalMS - firstReplyMS}
}

// splitFromOutside breaks down the startup of a server that has no hook. The process tree shows the launcher's time and the server's
// off-CPU time. For Go, inittrace also reports how long each package took to initialize.
func (s *Server) splitFromOutside(ctx context.Context, l *Launch, seen observed) {
	rest := stat.Milliseconds(seen.firstReply.Sub(seen.started))
	l.add(Bucket{Part: protocolPart}, l.TotalMS-rest)
	take := func(part Part, ms float64) {
		ms = max(0, min(ms, rest))
		l.add(Bucket{Part: part}, ms)
		rest -= ms
	}
	if seen.server.Elsewhere {
		take(firstReplyPart, rest)
		return
	}
	launcherMS := stat.Milliseconds(seen.server.StartedAfter)
	take(s.launcher(), launcherMS)
	// Time spent queued for a core on a busy machine does not count as off-CPU time, because the server cannot avoid it.
	take(Part{label.OffCPU, record.PartWaiting}, l.TotalMS-launcherMS-stat.Milliseconds(seen.server.CPU+seen.server.Queued))
	if s.Runtime == Go {
		for _, init := range goInits(seen.stderr) {
			take(s.goOwner(init.name), init.ms)
		}
		take(Part{"main", record.PartOwn}, rest)
		return
	}
	if install := s.target.Install; install != nil {
		if empty, err := proc.Run(ctx, s.target.Sandbox.Confine(proc.Command{Argv: install.Empty, Env: s.target.Env})); err == nil {
			take(s.runtimePart(), stat.Milliseconds(empty.Elapsed))
		}
	}
	take(Part{label.NotProfiled, record.PartOwn}, rest)
}

type goInit struct {
	name string
	ms   float64
}

var initTrace = lazy.Regexp(`(?m)^init (\S+) @[\d.]+ ms, ([\d.]+) ms clock`)

// goInits parses the last inittrace in stderr. Earlier traces come from go run and the compiler.
func goInits(stderr string) (inits []goInit) {
	for _, match := range initTrace().FindAllStringSubmatch(stderr, -1) {
		if match[1] == "runtime" {
			inits = nil
		}
		ms, _ := strconv.ParseFloat(match[2], 64)
		inits = append(inits, goInit{match[1], ms})
	}
	return inits
}

// goOwner returns the part that a Go package belongs to: a dependency's module, the server's own code, or the standard library.
func (s *Server) goOwner(name string) Part {
	name, _ = url.PathUnescape(name) // The linker escapes dots in the last element of an import path.
	contains := func(module string) bool { return name == module || strings.HasPrefix(name, module+"/") }
	longest := ""
	for _, dependency := range s.build.Deps {
		if contains(dependency.Path) && len(dependency.Path) > len(longest) {
			longest = dependency.Path
		}
	}
	switch {
	case longest != "":
		return Part{longest, record.PartPackage}
	case name == "main" || contains(s.build.Main.Path):
		return Part{name, record.PartOwn}
	}
	return libraryPart
}
