package trace

import (
	"context"
	"net/url"
	"strconv"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/client/proc"
	"github.com/mcpfine/mcpfine/internal/lazy"
	"github.com/mcpfine/mcpfine/internal/stat"
)

var unseenPart = Part{"the first reply", record.PartWaiting}

// OfConnection splits the time to the tools of a server that was running already.
func OfConnection(firstReplyMS, totalMS float64) map[Use]float64 {
	return map[Use]float64{{Part: unseenPart}: firstReplyMS, {Part: protocolPart}: totalMS - firstReplyMS}
}

// splitFromOutside is for a server without hooks. Its process tree tells the launcher's time and how long the server
// was off the processor, and Go tells how long each package took to initialize.
func (s *Survey) splitFromOutside(ctx context.Context, l *Launch, seen observed) {
	rest := stat.Milliseconds(seen.firstReply.Sub(seen.started))
	l.add(Use{Part: protocolPart}, l.TotalMS-rest)
	take := func(part Part, ms float64) {
		ms = max(0, min(ms, rest))
		l.add(Use{Part: part}, ms)
		rest -= ms
	}
	if seen.server.Elsewhere {
		take(unseenPart, rest)
		return
	}
	launcherMS := stat.Milliseconds(seen.server.StartedAfter)
	take(s.launcher(), launcherMS)
	// On a busy machine, work takes longer because it waits for a core. That is not a wait that the server could avoid.
	take(Part{"off the processor", record.PartWaiting}, l.TotalMS-launcherMS-stat.Milliseconds(seen.server.CPU+seen.server.Queued))
	if s.Runtime == Go {
		for _, init := range goInits(seen.stderr) {
			take(s.goOwner(init.name), init.ms)
		}
		take(Part{"main", record.PartOwn}, rest)
		return
	}
	if install := s.target.Install; install != nil {
		if empty, err := proc.Run(ctx, s.target.Sandbox.Confine(proc.Command{Argv: install.Empty, Env: s.target.Env})); err == nil {
			take(s.runtimeItself(), stat.Milliseconds(empty.Elapsed))
		}
	}
	take(Part{"the server, not profiled", record.PartOwn}, rest)
}

type goInit struct {
	name string
	ms   float64
}

var initTrace = lazy.Regexp(`(?m)^init (\S+) @[\d.]+ ms, ([\d.]+) ms clock`)

// goInits reads the last program's trace, since go run and the compiler write theirs first.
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

func (s *Survey) goOwner(name string) Part {
	name, _ = url.PathUnescape(name) // the linker escapes the dots in a last element
	holds := func(module string) bool { return name == module || strings.HasPrefix(name, module+"/") }
	longest := ""
	for _, dependency := range s.build.Deps {
		if holds(dependency.Path) && len(dependency.Path) > len(longest) {
			longest = dependency.Path
		}
	}
	switch {
	case longest != "":
		return Part{longest, record.PartPackage}
	case name == "main" || holds(s.build.Main.Path):
		return Part{name, record.PartOwn}
	}
	return libraryPart
}
