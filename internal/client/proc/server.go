package proc

import (
	"slices"
	"time"
)

// Server is the process in a tree that is the actual server, as opposed to a launcher or shell.
type Server struct {
	Link
	// Launched is true if it is not the root. StartedAfter is how long after the root it started, with 10 ms resolution on Linux.
	Launched     bool
	StartedAfter time.Duration
	// CPU and Queued include its descendants. Queued is the time spent ready to run but waiting for a free core.
	CPU, Queued time.Duration
	// Elsewhere is true if it only relays to a container or another machine.
	Elsewhere bool
}

// Server finds the server process by following launchers and shells down from the root, each to its youngest child.
func (p *Process) Server() Server {
	members := p.youngestFirst()
	root, isRunning := p.rootOf(members)
	if !isRunning {
		return Server{}
	}
	found := root
	for isLauncher(found) && hasChild(members, found.pid) {
		found = members[slices.IndexFunc(members, func(e entry) bool { return e.parent == found.pid })]
	}
	server := Server{
		Link:         linkOf(found, false),
		Launched:     found != root,
		StartedAfter: time.Duration(found.startTime-root.startTime) * startTimeUnit,
		Elsewhere:    p.Container != nil || relays(found.name),
	}
	for _, member := range withDescendants(members, func(e entry) bool { return e == found }) {
		server.CPU += cpuOf(member.pid)
		server.Queued += queuedFor(member.pid)
	}
	return server
}
