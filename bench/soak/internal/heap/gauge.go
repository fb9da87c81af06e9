// Package heap looks into the heap of a Node or Python server, through a hook in its environment.
package heap

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/mcpfine/mcpfine/bench/internal/hook"
	"github.com/mcpfine/mcpfine/internal/client/proc"
	"github.com/mcpfine/mcpfine/internal/clock"
	"github.com/mcpfine/mcpfine/internal/paths"
	"github.com/mcpfine/mcpfine/launcher"
)

//go:embed hooks
var hooks embed.FS

// The runtimes that take the hook. A process that has it leaves a file named by its id and its runtime.
const (
	node   = "Node"
	python = "Python"
)

// Gauge asks the processes of one launch about their heaps.
type Gauge struct {
	folder hook.Folder
	// runtimes has those processes that answer, by id.
	runtimes map[int]string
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
	return &Gauge{folder: folder, runtimes: map[int]string{}, patience: patience}, hooked, nil
}

// Remove deletes the hooks, and all that they wrote.
func (g *Gauge) Remove() { g.folder.Remove() }

// Attach picks the processes that have the hook. Those that start later will not take it.
func (g *Gauge) Attach(pids []int) {
	for _, pid := range pids {
		for _, runtime := range []string{node, python} {
			if paths.Exists(g.folder.Path(fileOf(pid, runtime))) {
				g.runtimes[pid] = runtime
			}
		}
	}
}

// Runtime names those that are attached. It is empty if none is.
func (g *Gauge) Runtime() string {
	return strings.Join(slices.Compact(slices.Sorted(maps.Values(g.runtimes))), " and ")
}

// Sees reports whether a process is attached.
func (g *Gauge) Sees(pid int) bool { return g.runtimes[pid] != "" }

func fileOf(pid int, ending string) string { return fmt.Sprint(proc.InnerPID(pid), ".", ending) }

// Size collects the garbage, and gives the bytes that are left. Python counts only what it has allocated since the first call.
func (g *Gauge) Size(ctx context.Context) (total int64, err error) {
	patience := g.patience
	if g.asked == 0 { // a server that never returns to its event loop will never answer
		patience = min(patience, 10*time.Second)
	}
	err = g.ask(ctx, "size", patience, func(_ int, answer io.Reader) error {
		var size int64
		_, err := fmt.Fscan(answer, &size)
		total += size
		return err
	})
	return total, err
}

// ask has each process write its answer to a file. A heap snapshot holds the server's secrets, so it must not stay on disk if
// mcpfine is killed. mcpfine therefore opens the empty file first, and the hook deletes the file's name before it writes.
func (g *Gauge) ask(ctx context.Context, topic string, patience time.Duration, read func(pid int, answer io.Reader) error) error {
	g.asked++
	question := fmt.Sprint(topic, "-", g.asked)
	folder, err := os.OpenRoot(g.folder.Path())
	if err != nil {
		return err
	}
	defer folder.Close()
	answers := map[int]*os.File{}
	for pid := range g.runtimes {
		name := fileOf(pid, question)
		answers[pid], err = folder.OpenFile(name, os.O_RDONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if err != nil {
			return err
		}
		defer folder.Remove(name) //nolint:errcheck // only Windows still has the name, since it cannot delete an open file
		defer answers[pid].Close()
	}
	if err := g.folder.Write("question", question+"?"); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, patience, fmt.Errorf("its runtime did not answer in %v", patience))
	defer cancel()
	for pid, answer := range answers {
		if err := await(ctx, pid, answer.Name()+".done"); err != nil {
			return err
		}
		if err := read(pid, answer); err != nil {
			return err
		}
	}
	return nil
}

func await(ctx context.Context, pid int, path string) error {
	for os.Remove(path) != nil {
		if !proc.IsRunning(pid) {
			return errors.New("one of its processes ended")
		}
		if err := clock.Sleep(ctx, 3*time.Millisecond); err != nil {
			return err
		}
	}
	return nil
}
