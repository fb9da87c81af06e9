// Package heap looks into the heap of a Node or Python server, through a hook in its environment.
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

// The runtimes that take the hook.
const (
	node   = "Node"
	python = "Python"
)

// member is one heap: that of a process, or of a Node worker thread. Its hook creates the file ID.RUNTIME, where the ID is PID or
// PID-THREAD. The file of a worker is deleted when the worker ends.
type member struct {
	pid         int
	id, runtime string
}

func (m member) isWorker() bool { return strings.Contains(m.id, "-") }

// Gauge asks the processes of one launch about their heaps.
type Gauge struct {
	folder  hook.Folder
	members []member
	// blocked has the workers that did not answer, such as one that waits in Atomics.wait. Their memory shows only from outside.
	blocked  []member
	asked    int
	patience time.Duration
}

// NewGauge gives the target to start in place of the one given. Remove must follow.
func NewGauge(target *launcher.Target, patience time.Duration) (*Gauge, *launcher.Target, error) {
	folder, err := hook.Unpack(hooks)
	if err != nil {
		return nil, nil, err
	}
	hooked := folder.Attach(target, folder.ForNode(target, "heap.cjs"), folder.ForPython(target), "MCPFINE_HEAP="+folder.Path())
	return &Gauge{folder: folder, patience: patience}, hooked, nil
}

// Remove deletes the hooks, and all that they wrote.
func (g *Gauge) Remove() { g.folder.Remove() }

// Attach selects the heaps to read: those of the given processes and of their workers, if they have the hook.
func (g *Gauge) Attach(pids []int) {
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

// Runtime names the runtimes that are attached. It is empty if none is.
func (g *Gauge) Runtime() string {
	var names []string
	for _, m := range g.members {
		names = append(names, m.runtime)
	}
	slices.Sort(names)
	return strings.Join(slices.Compact(names), " and ")
}

// Sees reports whether a process is attached.
func (g *Gauge) Sees(pid int) bool {
	return slices.ContainsFunc(g.members, func(m member) bool { return m.pid == pid })
}

// workerPatience is how long a worker thread may take to answer before it counts as blocked.
const workerPatience = 3 * time.Second

// Size runs the GC, and returns the bytes that are left. Python counts only what it has allocated since it was first asked.
func (g *Gauge) Size(ctx context.Context) (total int64, err error) {
	patience := g.patience
	if g.asked == 0 { // a server that never returns to its event loop will never answer
		patience = min(patience, 10*time.Second)
	}
	err = g.ask(ctx, "size", patience, workerPatience, func(_ member, answer io.Reader) error {
		var size int64
		_, err := fmt.Fscan(answer, &size)
		total += size
		return err
	})
	return total, err
}

// ask has each process write its answer to a file. A heap snapshot holds the server's secrets, so it must not stay on disk if
// mcpfine is killed. mcpfine therefore opens the empty file first, and the hook deletes the file's name before it writes.
// A heap that has ended is left out.
func (g *Gauge) ask(ctx context.Context, topic string, patience, workerPatience time.Duration, read func(member, io.Reader) error) error {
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
		defer folder.Remove(name) //nolint:errcheck // only Windows still has the name, since it cannot delete an open file
		defer answers[m].Close()
	}
	if err := g.folder.Write("question", question+"?"); err != nil {
		return err
	}
	asked := time.Now()
	var answered []member
	for m, answer := range answers {
		deadline := asked.Add(patience)
		if m.isWorker() {
			deadline = asked.Add(workerPatience)
		}
		switch err := g.await(ctx, m, answer.Name()+".done", deadline); {
		case err == nil:
			if err := read(m, answer); err != nil {
				return err
			}
			answered = append(answered, m)
		case errors.Is(err, errSilent) && m.isWorker():
			g.blocked = append(g.blocked, m)
		case !errors.Is(err, errEnded):
			return err
		}
	}
	if len(answered) == 0 {
		return errEnded
	}
	g.members = answered
	return nil
}

var (
	errEnded  = errors.New("its process ended")
	errSilent = errors.New("its runtime did not answer in time")
)

func (g *Gauge) await(ctx context.Context, m member, path string, deadline time.Time) error {
	for os.Remove(path) != nil {
		if !proc.IsRunning(m.pid) || !paths.Exists(g.folder.Path(m.id+"."+m.runtime)) {
			return errEnded
		}
		if time.Now().After(deadline) {
			return errSilent
		}
		if err := clock.Sleep(ctx, 3*time.Millisecond); err != nil {
			return err
		}
	}
	return nil
}
