package proc

import (
	"fmt"
	"slices"
	"time"

	"github.com/shirou/gopsutil/v4/net"
	"github.com/shirou/gopsutil/v4/process"

	"github.com/mcpfine/mcpfine/internal/wrapper"
)

// Watch samples a server's processes from outside. It never sends them a signal.
type Watch struct{ members func() []entry }

// Watched is one process of a watched tree.
type Watched struct {
	PID  int
	Name string
	// IsLauncher is true for a launcher or a shell that only waits for its child.
	IsLauncher bool
}

// Watch returns a Watch for the tree. It fails if the server has exited or runs outside the tree.
func (p *Process) Watch() (*Watch, error) {
	if _, err := p.Usage(); err != nil {
		return nil, err
	}
	return &Watch{members: p.members}, nil
}

// WatchListener returns a Watch for the process that listens on a local port, and for its descendants.
func WatchListener(port int) (*Watch, error) {
	connections, _ := net.Connections("tcp")
	var pids []int
	for _, c := range connections {
		if c.Status == "LISTEN" && int(c.Laddr.Port) == port && c.Pid != 0 {
			pids = append(pids, int(c.Pid))
		}
	}
	w := &Watch{members: func() []entry {
		return withDescendants(allProcesses(), func(e entry) bool { return slices.Contains(pids, e.pid) })
	}}
	members := w.members()
	if len(members) == 0 {
		return nil, fmt.Errorf("none of your processes is listening on port %d", port)
	}
	if name := members[0].name; relays(name) || wrapper.KindOf(name) == wrapper.Proxy {
		return nil, fmt.Errorf("port %d belongs to %s, which only forwards requests to the server", port, name)
	}
	return w, nil
}

// Members returns the running processes.
func (w *Watch) Members() (members []Watched) {
	entries := w.members()
	for _, e := range entries {
		members = append(members, Watched{e.pid, e.name, onlyWaits(entries, e)})
	}
	return members
}

// CPU returns the CPU time of the running processes, including the children that they have waited for.
func (w *Watch) CPU() (total time.Duration) {
	for _, e := range w.members() {
		total += cpuOf(e.pid)
	}
	return total
}

// IsRunning reports whether a process with the pid exists.
func IsRunning(pid int) bool {
	isRunning, _ := process.PidExists(int32(pid))
	return isRunning
}
