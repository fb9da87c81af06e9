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
	born               int64 // with pid, identifies a process although ids are reused
	name               string
}

// members lists the living processes of the tree. A process belongs if it is in the root's group,
// carries the mark in its environment, was seen in the tree before, or descends from one that belongs.
func (p *Process) members() []entry {
	p.knownLock.Lock()
	defer p.knownLock.Unlock()
	running := p.Status() == "" || p.supervisor != nil && !p.isReleased.Load()
	found := withDescendants(candidates(p.root.Pid), func(e entry) bool {
		if e.pid == p.root.Pid {
			return running // once it has ended, its id may be a stranger's
		}
		born, seen := p.known[e.pid]
		return seen && born == e.born || e.group == p.root.Pid || slices.Contains(environment(e.pid), p.mark)
	})
	if p.supervisor != nil {
		found = slices.DeleteFunc(found, func(e entry) bool { return e.pid == p.root.Pid })
	}
	for _, member := range found {
		p.known[member.pid] = member.born
	}
	return found
}

// withDescendants picks the processes that belong, and all below them. On Windows an orphan keeps the id of its
// parent, which one of ours may have been given since, so a process that is older than its parent is no child.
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
			if child.born >= found[i].born {
				found = append(found, child)
			}
		}
	}
	return found
}

// KillLeaves kills the processes of the tree that have no child. Their parents then end as they would, and account for them.
func (p *Process) KillLeaves() {
	members := p.members()
	for _, member := range members {
		if !slices.ContainsFunc(members, func(other entry) bool { return other.parent == member.pid }) {
			kill(member)
		}
	}
}

// Grace bounds the waits after closing stdin and after SIGTERM.
type Grace struct{ EOF, Term time.Duration }

// DefaultGrace is enough for an interpreter to unwind on a busy machine.
var DefaultGrace = Grace{EOF: 2 * time.Second, Term: 2 * time.Second}

const (
	killWait     = 2 * time.Second
	leftoverWait = 250 * time.Millisecond // children of a program that has exited get this long to follow it
	pipeWait     = 250 * time.Millisecond
	pollInterval = 5 * time.Millisecond
)

// Ending says how a tree went.
type Ending struct {
	// OnEOF is true when the program ended without a signal from us, Elapsed after its stdin closed.
	OnEOF   bool
	Elapsed time.Duration
	// Signalled names the processes that needed SIGTERM; Killed is true if any needed SIGKILL too.
	Signalled []string
	Killed    bool
	// ContainerErr says why the program's container could not be removed.
	ContainerErr error
}

// Stop ends the tree as the stdio transport prescribes: close stdin, wait, SIGTERM, wait, SIGKILL.
// Stdout stays open for its reader, which reaches an end soon after.
func (p *Process) Stop(grace Grace) (ending Ending) {
	p.members() // while parents live, their children can still be traced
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

// emptiesWithin waits for the tree to end. A signal, if given, goes to every member at each look.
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

// CloseOutputs stops reading stdout and stderr, as a host does that dies. The program's next write to either fails.
func (p *Process) CloseOutputs() { _, _ = p.Stdout.Close(), p.stderr.file.Close() }

// LookAround does work that would otherwise disturb the first launches. It reads the process table, and waits for the reaper to start.
func LookAround() {
	youngerProcesses()
	reaper.AwaitIdle()
}

// Shutdown ends the helper process that would clean up after a killed mcpfine. A program calls it just before it exits.
func Shutdown() { reaper.Stop() }
