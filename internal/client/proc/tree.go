package proc

import (
	"slices"
	"time"

	"github.com/mcpfine/mcpfine/internal/client/proc/internal/reaper"
	"github.com/mcpfine/mcpfine/internal/clock"
)

// entry is one row of the system's process table.
type entry struct {
	pid, parent, group int
	startTime          int64 // pids are reused, so it takes both the pid and the start time to identify a process
	name               string
}

// members returns the running processes of the tree. A process is a member if it is in the root's process group, has the mark in
// its environment, was seen in the tree before, or descends from a member.
func (p *Process) members() []entry {
	p.knownLock.Lock()
	defer p.knownLock.Unlock()
	running := p.Status() == "" || p.supervisor != nil && !p.isReleased.Load()
	found := withDescendants(candidates(p.root.Pid), func(e entry) bool {
		if e.pid == p.root.Pid {
			return running // after the root exits, its pid may be reused by an unrelated process
		}
		startTime, seen := p.known[e.pid]
		return seen && startTime == e.startTime || e.group == p.root.Pid || slices.Contains(environment(e.pid), p.mark)
	})
	if p.supervisor != nil {
		found = slices.DeleteFunc(found, func(e entry) bool { return e.pid == p.root.Pid })
	}
	for _, member := range found {
		p.known[member.pid] = member.startTime
	}
	return found
}

// withDescendants returns the processes that match belongs, and all their descendants. A process that is older than its parent is not
// treated as a child: on Windows an orphan keeps its parent's pid, which may since have been reused by a process in the tree.
func withDescendants(table []entry, belongs func(entry) bool) (found []entry) {
	children := map[int][]entry{}
	for _, e := range table {
		if belongs(e) {
			found = append(found, e)
		} else {
			children[e.parent] = append(children[e.parent], e)
		}
	}
	for i := 0; i < len(found); i++ { // found grows as descendants join it
		for _, child := range children[found[i].pid] {
			if child.startTime >= found[i].startTime {
				found = append(found, child)
			}
		}
	}
	return found
}

// KillLeaves kills the processes of the tree that have no children. Their parents then wait for them and exit normally.
func (p *Process) KillLeaves() {
	members := p.members()
	for _, member := range members {
		if !slices.ContainsFunc(members, func(other entry) bool { return other.parent == member.pid }) {
			kill(member)
		}
	}
}

// Grace sets how long Stop waits after closing stdin and after sending SIGTERM.
type Grace struct{ EOF, Term time.Duration }

// DefaultGrace is long enough for an interpreter to shut down on a busy machine.
var DefaultGrace = Grace{EOF: 2 * time.Second, Term: 2 * time.Second}

const (
	killWait     = 2 * time.Second
	leftoverWait = 250 * time.Millisecond // how long children get to exit after the program has exited
	pipeWait     = 250 * time.Millisecond
	pollInterval = 5 * time.Millisecond
)

// Ending describes how a process tree shut down.
type Ending struct {
	// OnEOF is true if the program exited without a signal from mcpfine. Elapsed is how long that took after stdin was closed.
	OnEOF   bool
	Elapsed time.Duration
	// Signalled names the processes that needed SIGTERM; Killed is true if any needed SIGKILL too.
	Signalled []string
	Killed    bool
	// ContainerErr says why the program's container could not be removed.
	ContainerErr error
}

// Stop shuts the tree down as the stdio transport specifies: close stdin, wait, SIGTERM, wait, SIGKILL.
// Stdout stays open, and reads from it stop shortly afterward.
func (p *Process) Stop(grace Grace) (ending Ending) {
	p.members() // record the children now, while they can still be traced through their parents
	closed := clock.Now()
	_ = p.Stdin.Close()
	empty := false
	ending.OnEOF = closesWithin(p.Exited(), grace.EOF)
	if ending.OnEOF {
		ending.Elapsed = max(0, p.exitedAt.Sub(closed))
		empty = p.emptiesWithin(min(grace.EOF, leftoverWait), nil)
	}
	if !empty {
		for _, member := range p.members() {
			ending.Signalled = append(ending.Signalled, member.name)
			terminate(member)
		}
	}
	if len(ending.Signalled) > 0 && !p.emptiesWithin(grace.Term, nil) {
		ending.Killed = true
		p.emptiesWithin(killWait, kill)
	}
	if !closesWithin(p.Exited(), killWait) {
		_ = p.root.Kill()
	}
	p.release()
	if p.Container != nil {
		ending.ContainerErr = p.Container.remove()
	}
	// A process that could not be traced may still hold the pipes.
	deadline := time.Now().Add(pipeWait)
	_ = p.Stdout.SetReadDeadline(deadline)
	_ = p.stderr.file.SetReadDeadline(deadline)
	closesWithin(p.stderr.drained, 2*pipeWait)
	return ending
}

// emptiesWithin reports whether every process in the tree exits within the limit. If signal is set, each poll sends it to all members.
func (p *Process) emptiesWithin(limit time.Duration, signal func(entry)) bool {
	deadline := time.Now().Add(limit)
	for {
		members := p.members()
		if len(members) == 0 {
			return true
		}
		if time.Now().After(deadline) {
			return false
		}
		if signal != nil {
			for _, member := range members {
				signal(member)
			}
		}
		time.Sleep(pollInterval)
	}
}

func closesWithin(done <-chan struct{}, limit time.Duration) bool {
	select { // with a limit of zero, the select below would choose at random
	case <-done:
		return true
	default:
	}
	select {
	case <-done:
		return true
	case <-time.After(limit):
		return false
	}
}

// CloseOutputs closes stdout and stderr, as happens when a host crashes. The program's next write to either one fails.
func (p *Process) CloseOutputs() { _, _ = p.Stdout.Close(), p.stderr.file.Close() }

// Preload does one-time setup that would disturb the first launches: it reads the process table, and waits for the reaper to start.
func Preload() {
	youngerProcesses()
	reaper.AwaitIdle()
}

// Shutdown stops the reaper, the helper process that cleans up if mcpfine is killed. Call it just before exiting.
func Shutdown() { reaper.Stop() }
