package proc

import (
	"errors"
	"slices"
	"time"

	"github.com/mcpfine/mcpfine/internal/client/proc/internal/reaper"
	"github.com/mcpfine/mcpfine/internal/wrapper"
)

// Usage is what a whole tree holds now, and has used so far.
type Usage struct {
	// Resident is the tree's memory, and Launcher how much of that the launchers and shells add that only wait for a child.
	Resident, Launcher int64
	// Counted is the way in which it was counted, as record.Memory has it.
	Counted   string
	Processes int
	CPU       time.Duration
}

func isLauncher(e entry) bool { return wrapper.KindOf(e.name) == wrapper.Launcher }

// onlyWaits is true of a launcher that has started its child, and of the reaper of an mcpfine tap in the tree.
func onlyWaits(members []entry, e entry) bool {
	return isLauncher(e) && hasChild(members, e.pid) || len(members) > 1 && reaper.IsReaper(environment(e.pid))
}

// relays reports whether a program only passes on to a container or another machine.
func relays(program string) bool { return wrapper.KindOf(program) == wrapper.Relay }

// ErrElsewhere reports a tree that only relays to the server.
var ErrElsewhere = errors.New("the server runs in a container or on another machine, outside the process tree")

// Usage reads the tree from outside. A child's rusage would not do: on Linux it includes the memory
// that its parent held at the fork.
func (p *Process) Usage() (usage Usage, err error) {
	if p.Container != nil { // the client may be a script, and have another name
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
	usage.Processes = len(all)
	usage.Resident, usage.Counted = residentIn(all)
	if len(serving) < len(all) {
		server, _ := residentIn(serving)
		usage.Launcher = max(0, usage.Resident-server)
	}
	if usage.Resident == 0 {
		err = errors.New("the server had gone, or could not be read")
	}
	return usage, err
}

func hasChild(members []entry, pid int) bool {
	return slices.ContainsFunc(members, func(e entry) bool { return e.parent == pid })
}
