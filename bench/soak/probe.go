package soak

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/internal/hook"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/client/proc"
	"github.com/mcpfine/mcpfine/internal/client/wire"
	"github.com/mcpfine/mcpfine/launcher/server"
)

// probe implements meter for a real server.
type probe struct {
	*launch
	// previous lists the processes in the previous sample. A process is measured only after it has appeared in two consecutive
	// samples, so that long-lived children count and the short-lived child of a single call does not.
	previous, measured []proc.Watched
	// open and programs count the file descriptors and the processes by name, at the first sample and at the latest.
	open, programs [2]map[string]int
	// isNearDescriptorLimit is true if a process will soon be unable to open files.
	isNearDescriptorLimit bool
	// runtime names the runtime whose heap is read. If reading fails twice in a row, runtime is cleared and heapErr is the reason.
	runtime string
	heapErr error
}

// To protect the machine, the workload stops once the server has added this many processes or file descriptors.
const (
	maxProcesses   = 200
	maxDescriptors = 10_000
)

func newProbe(l *launch) *probe {
	p := &probe{launch: l, previous: l.serverProcesses()}
	if l.inspector != nil {
		l.inspector.Attach(pidsOf(p.previous))
		p.runtime = l.inspector.Runtime()
	}
	return p
}

// sample reads the heap first, because that runs the GC, which also closes unreferenced files.
func (p *probe) sample(ctx context.Context) (sample record.SoakSample, err error) {
	sample.HeapBytes = p.heapSize(ctx)
	members := p.serverProcesses()
	if len(members) == 0 || ctx.Err() != nil {
		return sample, cmp.Or(context.Cause(ctx), wire.ErrClosed)
	}
	open, programs := map[string]int{}, map[string]int{"unreaped children": proc.Zombies(pidsOf(members))}
	p.measured = nil
	for _, member := range members {
		programs[member.Name]++
		if slices.Contains(pidsOf(p.previous), member.PID) {
			p.measured = append(p.measured, member)
		}
	}
	for _, member := range p.measured {
		descriptors, err := proc.Descriptors(member.PID)
		if err != nil {
			continue
		}
		for name, count := range descriptors {
			open[name] += count
		}
		sample.Descriptors = new(sum(open))
		p.isNearDescriptorLimit = p.isNearDescriptorLimit || sum(descriptors) > proc.DescriptorLimit(member.PID)/4*3
	}
	sample.AllocatedBytes, sample.Processes = allocatedBy(p.measured), sum(programs)
	if p.programs[0] == nil {
		p.open[0], p.programs[0] = open, programs
	}
	p.previous, p.open[1], p.programs[1] = members, open, programs
	return sample, nil
}

func (p *probe) heapSize(ctx context.Context) *int64 {
	if p.runtime == "" {
		return nil
	}
	p.inspector.Attach(pidsOf(p.previous))
	size, err := p.inspector.Size(ctx)
	if err != nil && p.programs[0] != nil { // retry once if the heap has been read before
		size, err = p.inspector.Size(ctx)
	}
	if err != nil { // the next request shows whether the server itself is still alive
		p.runtime, p.heapErr = "", err
		return nil
	}
	p.runtime = cmp.Or(p.inspector.Runtime(), p.runtime)
	return &size
}

func (p *probe) isNearMemoryCap() bool { return p.nearCap.Load() }

func (p *probe) hasTooManyHandles() bool {
	added := func(tallies [2]map[string]int) int { return sum(tallies[1]) - sum(tallies[0]) }
	return p.isNearDescriptorLimit || added(p.open) > maxDescriptors || added(p.programs) > maxProcesses
}

func (p *probe) garbageAllowed(start float64) (bytes float64) {
	for _, process := range p.measured {
		bytes = max(bytes, p.garbageAllowedIn(process, start))
	}
	return bytes
}

func (p *probe) garbageAllowedIn(process proc.Watched, start float64) float64 {
	name := strings.TrimSuffix(process.Name, ".exe")
	hasOurJavaFlags := strings.HasPrefix(hook.Variable(p.connector.Target, "JAVA_TOOL_OPTIONS"), eagerJavaFlags)
	isGCForced := p.inspector != nil && (name == "java" && hasOurJavaFlags || p.runtime != "" && p.inspector.IsAttached(process.PID))
	switch runtime := server.RuntimeOf(name).Name(); {
	case runtime == "python": // Python frees most objects immediately, and the rest after the heap grows by a quarter
		return start / 4
	case isGCForced:
		return max(48e6, start)
	case name == "java" || name == "dotnet": // these runtimes size their heaps from the machine's memory
		return max(4e9, start)
	case slices.Contains([]string{"node", "bun", "deno"}, runtime) || name == "MainThread":
		return max(400e6, 4*start)
	}
	return start // Go's heap doubles between collections
}

func sum(tally map[string]int) (total int) {
	for _, count := range tally {
		total += count
	}
	return total
}

// mostAdded returns the name that accounts for more than half of a tally's increase, or "" if there is none.
func mostAdded(tallies [2]map[string]int) string {
	for name, count := range tallies[1] {
		if 2*(count-tallies[0][name]) > sum(tallies[1])-sum(tallies[0]) {
			return name
		}
	}
	return ""
}
