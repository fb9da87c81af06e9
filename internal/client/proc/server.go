package proc

import (
	"slices"
	"time"
)

// Server is the process of a tree that its launchers started.
type Server struct {
	Link
	// Launched is true unless it is the root. StartedAfter is the time from the root's birth to its own, which Linux tells to 10 ms.
	Launched     bool
	StartedAfter time.Duration
	// CPU counts the processes below it too. So does Queued, the time that they were ready to run and had no free core.
	CPU, Queued time.Duration
	// Elsewhere is true if it only relays to a container or another machine.
	Elsewhere bool
}

// Server follows launchers and shells down from the root, each to its youngest child.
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
		StartedAfter: time.Duration(found.born-root.born) * birthUnit,
		Elsewhere:    p.Container != nil || relays(found.name),
	}
	for _, member := range withDescendants(members, func(e entry) bool { return e == found }) {
		server.CPU += cpuOf(member.pid)
		server.Queued += queuedFor(member.pid)
	}
	return server
}
