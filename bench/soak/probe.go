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

// probe is the meter of a real launch.
type probe struct {
	*launch
	// seen has the processes of the previous sample. A process is measured once it has lasted from one sample to the next, so that
	// long-lived children count and a call's short-lived child does not.
	seen, measured []proc.Watched
	// open and programs count the file descriptors and the processes by name, at the first sample and at the latest.
	open, programs [2]map[string]int
	// isNearDescriptorLimit is true if a process will soon be unable to open files.
	isNearDescriptorLimit bool
	// runtime is the one whose heap is read. If reading it fails twice in a row, runtime is cleared and heapErr says why.
	runtime string
	heapErr error
}

// The work stops after so many more processes or file descriptors, to protect the machine.
const (
	mostProcesses   = 200
	mostDescriptors = 10_000
)

func newProbe(l *launch) *probe {
	p := &probe{launch: l, seen: l.serving()}
	if l.gauge != nil {
		l.gauge.Attach(pidsOf(p.seen))
		p.runtime = l.gauge.Runtime()
	}
	return p
}

// sample reads the heap first, because a GC also closes the files that nothing refers to.
func (p *probe) sample(ctx context.Context) (sample record.SoakSample, err error) {
	sample.HeapBytes = p.heapSize(ctx)
	members := p.serving()
	if len(members) == 0 || ctx.Err() != nil {
		return sample, cmp.Or(context.Cause(ctx), wire.ErrClosed)
	}
	open, programs := map[string]int{}, map[string]int{"unreaped children": proc.Zombies(pidsOf(members))}
	p.measured = nil
	for _, member := range members {
		programs[member.Name]++
		if slices.Contains(pidsOf(p.seen), member.PID) {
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
	p.seen, p.open[1], p.programs[1] = members, open, programs
	return sample, nil
}

func (p *probe) heapSize(ctx context.Context) *int64 {
	if p.runtime == "" {
		return nil
	}
	p.gauge.Attach(pidsOf(p.seen))
	size, err := p.gauge.Size(ctx)
	if err != nil && p.programs[0] != nil { // a heap that has answered before gets a second try
		size, err = p.gauge.Size(ctx)
	}
	if err != nil { // the next request shows whether the server itself is still alive
		p.runtime, p.heapErr = "", err
		return nil
	}
	p.runtime = cmp.Or(p.gauge.Runtime(), p.runtime)
	return &size
}

func (p *probe) isNearMemoryCap() bool { return p.nearCap.Load() }

func (p *probe) hasPiledUp() bool {
	added := func(tallies [2]map[string]int) int { return sum(tallies[1]) - sum(tallies[0]) }
	return p.isNearDescriptorLimit || added(p.open) > mostDescriptors || added(p.programs) > mostProcesses
}

func (p *probe) garbageAllowed(start float64) (bytes float64) {
	for _, process := range p.measured {
		bytes = max(bytes, p.garbageAllowedIn(process, start))
	}
	return bytes
}

func (p *probe) garbageAllowedIn(process proc.Watched, start float64) float64 {
	name := strings.TrimSuffix(process.Name, ".exe")
	hasOurJavaFlags := strings.HasPrefix(hook.Variable(p.connector.Target, "JAVA_TOOL_OPTIONS"), forJava)
	isGCForced := p.gauge != nil && (name == "java" && hasOurJavaFlags || p.runtime != "" && p.gauge.Sees(process.PID))
	switch runtime := server.RuntimeOf(name).Name(); {
	case runtime == "python": // it frees most objects at once, and the rest after growing by a quarter
		return start / 4
	case isGCForced:
		return max(48e6, start)
	case name == "java" || name == "dotnet": // these size their heaps by the machine
		return max(4e9, start)
	case slices.Contains([]string{"node", "bun", "deno"}, runtime) || name == "MainThread":
		return max(400e6, 4*start)
	}
	return start // Go's heap doubles
}

func sum(tally map[string]int) (total int) {
	for _, count := range tally {
		total += count
	}
	return total
}

// mostAdded returns the name that accounts for most of a tally's increase, if there is one.
func mostAdded(tallies [2]map[string]int) string {
	for name, count := range tallies[1] {
		if 2*(count-tallies[0][name]) > sum(tallies[1])-sum(tallies[0]) {
			return name
		}
	}
	return ""
}
