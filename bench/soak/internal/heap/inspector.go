// Package heap inspects the heap of a Node or Python server, using a hook that is injected through environment variables.
package heap

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"strconv"

	"github.com/mcpfine/mcpfine/bench/internal/hook"
	"github.com/mcpfine/mcpfine/internal/client/proc"
	"github.com/mcpfine/mcpfine/internal/clock"
	"github.com/mcpfine/mcpfine/internal/paths"
	"github.com/mcpfine/mcpfine/launcher"
)

//go:embed hooks
var hooks embed.FS

// The runtimes that support the hook.
const (
	node   = "Node"
	python = "Python"
)

// member is the heap of one process or one Node worker thread. Its hook creates the file ID.RUNTIME, where the ID is PID or
// PID-THREAD. The file of a worker is deleted when the worker ends.
type member struct {
	pid         int
	id, runtime string
}

func (m member) isWorker() bool { return strings.Contains(m.id, "-") }

// Inspector queries the heaps of the processes in one launch.
type Inspector struct {
	folder  hook.Folder
	members []member
	// blocked lists the workers that did not respond, such as one in Atomics.wait. Their heaps count only toward process memory.
	blocked []member
	asked   int
	timeout time.Duration
}

// NewInspector returns an inspector, and a copy of target that loads the hook. The caller must call Remove.
func NewInspector(target *launcher.Target, timeout time.Duration) (*Inspector, *launcher.Target, error) {
	folder, err := hook.Unpack(hooks)
	if err != nil {
		return nil, nil, err
	}
	hooked := folder.Attach(target, folder.ForNode(target, "heap.cjs"), folder.ForPython(target), "MCPFINE_HEAP="+folder.Path())
	return &Inspector{folder: folder, timeout: timeout}, hooked, nil
}

// Remove deletes the hooks and everything that they wrote.
func (g *Inspector) Remove() { g.folder.Remove() }

// Attach selects the heaps to read: those of the given processes and of their workers, if they have the hook.
func (g *Inspector) Attach(pids []int) {
	files, _ := os.ReadDir(g.folder.Path())
	g.members = nil
	for _, pid := range pids {
		inner := strconv.Itoa(proc.InnerPID(pid))
		for _, file := range files {
			id, runtime, _ := strings.Cut(file.Name(), ".")
			owner, _, _ := strings.Cut(id, "-")
			if m := (member{pid, id, runtime}); owner == inner && (runtime == node || runtime == python) && !slices.Contains(g.blocked, m) {
				g.members = append(g.members, m)
			}
		}
	}
}

// Runtime returns the names of the attached runtimes, or "" if there are none.
func (g *Inspector) Runtime() string {
	var names []string
	for _, m := range g.members {
		names = append(names, m.runtime)
	}
	slices.Sort(names)
	return strings.Join(slices.Compact(names), " and ")
}

// IsAttached reports whether a process is attached.
func (g *Inspector) IsAttached(pid int) bool {
	return slices.ContainsFunc(g.members, func(m member) bool { return m.pid == pid })
}

// workerTimeout is how long a worker thread may take to respond before it counts as blocked.
const workerTimeout = 3 * time.Second

// Size runs the GC and returns the size of the live heap. Python counts only what it has allocated since the first call.
func (g *Inspector) Size(ctx context.Context) (total int64, err error) {
	timeout := g.timeout
	if g.asked == 0 { // a server that never returns to its event loop will never answer
		timeout = min(timeout, 10*time.Second)
	}
	err = g.ask(ctx, "size", timeout, workerTimeout, func(_ member, answer io.Reader) error {
		var size int64
		_, err := fmt.Fscan(answer, &size)
		total += size
		return err
	})
	return total, err
}

// ask sends a query to every attached heap and passes each response to read. Processes and workers that have exited are skipped.
//
// Responses are written to files. A heap snapshot contains the server's secrets, so it must not stay on disk if mcpfine is killed.
// mcpfine therefore opens the empty file first, and the hook unlinks the file before writing to it.
func (g *Inspector) ask(ctx context.Context, topic string, timeout, workerTimeout time.Duration, read func(member, io.Reader) error) error {
	g.asked++
	question := fmt.Sprint(topic, "-", g.asked)
	folder, err := os.OpenRoot(g.folder.Path())
	if err != nil {
		return err
	}
	defer folder.Close()
	answers := map[member]*os.File{}
	for _, m := range g.members {
		name := m.id + "." + question
		answers[m], err = folder.OpenFile(name, os.O_RDONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if err != nil {
			return err
		}
		defer folder.Remove(name) //nolint:errcheck // the file still exists only on Windows, which cannot delete an open file
		defer answers[m].Close()
	}
	if err := g.folder.Write("question", question+"?"); err != nil {
		return err
	}
	asked := time.Now()
	var answered []member
	for m, answer := range answers {
		deadline := asked.Add(timeout)
		if m.isWorker() {
			deadline = asked.Add(workerTimeout)
		}
		switch err := g.await(ctx, m, answer.Name()+".done", deadline); {
		case err == nil:
			if err := read(m, answer); err != nil {
				return err
			}
			answered = append(answered, m)
		case errors.Is(err, errNoResponse) && m.isWorker():
			g.blocked = append(g.blocked, m)
		case !errors.Is(err, errExited):
			return err
		}
	}
	if len(answered) == 0 {
		return errExited
	}
	g.members = answered
	return nil
}

var (
	errExited     = errors.New("the process exited")
	errNoResponse = errors.New("the runtime did not respond in time")
)

func (g *Inspector) await(ctx context.Context, m member, path string, deadline time.Time) error {
	for os.Remove(path) != nil {
		if !proc.IsRunning(m.pid) || !paths.Exists(g.folder.Path(m.id+"."+m.runtime)) {
			return errExited
		}
		if time.Now().After(deadline) {
			return errNoResponse
		}
		if err := clock.Sleep(ctx, 3*time.Millisecond); err != nil {
			return err
		}
	}
	return nil
}
