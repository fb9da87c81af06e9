package proc

import (
	"cmp"
	"slices"

	"github.com/shirou/gopsutil/v4/process"

	"github.com/mcpfine/mcpfine/internal/wrapper"
)

// Link is one process on the way from the spawned program to the server.
type Link struct {
	// Name is the process name, and Program is the path of its executable.
	Name, Program, Dir string
	Argv, Env          []string
	// Answers is true if the process was seen writing the server's reply. Only Linux can detect that.
	Answers bool
}

// Chain returns the processes from the spawned program down to the deepest one that writes a reply. If the tree has several
// processes, Chain calls request, which must send the server a request and return the reply's size. On systems that do not count
// the bytes that a process writes, the chain follows each process's youngest child.
func (p *Process) Chain(request func() (replyBytes int)) (chain []Link) {
	members := p.youngestFirst()
	root, found := p.rootOf(members)
	if !found {
		return nil
	}
	members = withDescendants(members, func(e entry) bool { return e == root })
	answers := map[int]bool{}
	if len(members) > 1 {
		answers = writersOf(members, request)
	}
	leadsToAnswer := func(top entry) bool {
		below := withDescendants(members, func(e entry) bool { return e == top })
		return len(answers) == 0 || slices.ContainsFunc(below, func(e entry) bool { return answers[e.pid] })
	}
	for at := 0; at >= 0; {
		parent := members[at]
		chain = append(chain, linkOf(parent, answers[parent.pid]))
		at = slices.IndexFunc(members, func(e entry) bool {
			return e.parent == parent.pid && wrapper.KindOf(e.name) != wrapper.Filter && leadsToAnswer(e)
		})
	}
	return chain
}

func (p *Process) youngestFirst() []entry {
	members := p.members()
	slices.SortStableFunc(members, func(a, b entry) int { return cmp.Compare(b.startTime, a.startTime) })
	return members
}

// rootOf finds the spawned program. In a sandbox, that is the supervisor's oldest child.
func (p *Process) rootOf(youngestFirst []entry) (root entry, found bool) {
	for _, member := range youngestFirst {
		if member.pid == p.root.Pid || p.supervisor != nil && member.parent == p.root.Pid {
			root, found = member, true
		}
	}
	return root, found
}

// writersOf calls request, and returns the processes that meanwhile wrote at least as many bytes as the reply has.
func writersOf(members []entry, request func() int) map[int]bool {
	before := map[int]int64{}
	for _, member := range members {
		before[member.pid] = bytesWritten(member.pid)
	}
	writers := map[int]bool{}
	size := int64(request())
	for try := 0; try < 3 && size > 0 && len(writers) == 0; try++ {
		preciseSleep(pollInterval / 5) // the kernel counts a write when it returns, which can be after the reply has been read
		for _, member := range members {
			if bytesWritten(member.pid)-before[member.pid] >= size {
				writers[member.pid] = true
			}
		}
	}
	return writers
}

func linkOf(e entry, answers bool) Link {
	link, running := Link{Name: e.name, Answers: answers}, &process.Process{Pid: int32(e.pid)}
	link.Program, _ = running.Exe()
	link.Dir, _ = running.Cwd()
	link.Argv, _ = running.CmdlineSlice()
	link.Env = environment(e.pid)
	return link
}
