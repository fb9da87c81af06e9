package proc

import (
	"errors"
	"slices"
	"time"

	"github.com/mcpfine/mcpfine/internal/client/proc/internal/reaper"
	"github.com/mcpfine/mcpfine/internal/wrapper"
)

// Usage is the current memory and the total CPU time of a process tree.
type Usage struct {
	// Resident is the tree's memory. Launcher is the part of it that belongs to launchers and shells that only wait for a child.
	Resident, Launcher int64
	// Counted is the counting method, with the values that record.Memory uses.
	Counted   string
	Processes int
	CPU       time.Duration
	// MainThread is nil if the system does not report it, or if the server is more than one process.
	MainThread *ThreadUsage
}

// ThreadUsage is a thread's CPU time, and how long other programs kept the thread from a core.
type ThreadUsage struct{ CPU, Contended time.Duration }

func isLauncher(e entry) bool { return wrapper.KindOf(e.name) == wrapper.Launcher }

// onlyWaits reports whether a process is a launcher that has started its child, or the reaper of an "mcpfine tap" in the tree.
func onlyWaits(members []entry, e entry) bool {
	return isLauncher(e) && hasChild(members, e.pid) || len(members) > 1 && reaper.IsReaper(environment(e.pid))
}

// relays reports whether a program only forwards to a container or another machine.
func relays(program string) bool { return wrapper.KindOf(program) == wrapper.Relay }

// ErrElsewhere reports a tree that only relays to the server.
var ErrElsewhere = errors.New("the server runs in a container or on another machine, outside the process tree")

// Usage measures the tree from outside. The child's rusage would be wrong: on Linux it includes the memory that the parent
// had at the time of the fork.
func (p *Process) Usage() (usage Usage, err error) {
	if p.Container != nil { // the engine's client may be a script that runs under another name
		return Usage{}, ErrElsewhere
	}
	members := p.members()
	var all, serving []int
	for _, member := range members {
		if relays(member.name) {
			return Usage{}, ErrElsewhere
		}
		usage.CPU += cpuOf(member.pid)
		all = append(all, member.pid)
		if !onlyWaits(members, member) {
			serving = append(serving, member.pid)
		}
	}
	if len(serving) == 1 {
		usage.MainThread = mainThreadOf(serving[0], usage.CPU)
	}
	usage.Processes = len(all)
	usage.Resident, usage.Counted = residentIn(all)
	if len(serving) < len(all) {
		server, _ := residentIn(serving)
		usage.Launcher = max(0, usage.Resident-server)
	}
	if usage.Resident == 0 {
		err = errors.New("the server had already exited, or its memory usage could not be read")
	}
	return usage, err
}

func hasChild(members []entry, pid int) bool {
	return slices.ContainsFunc(members, func(e entry) bool { return e.parent == pid })
}
