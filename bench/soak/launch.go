package soak

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"slices"
	"sync"
	"time"

	"github.com/shirou/gopsutil/v4/mem"

	"sync/atomic"

	"github.com/mcpfine/mcpfine/bench/internal/hook"
	"github.com/mcpfine/mcpfine/bench/soak/internal/heap"
	"github.com/mcpfine/mcpfine/internal/client/origin"
	"github.com/mcpfine/mcpfine/internal/client/proc"
	"github.com/mcpfine/mcpfine/internal/clock"
	"github.com/mcpfine/mcpfine/internal/lazy"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/launcher"
	"github.com/mcpfine/mcpfine/launcher/connection"
)

// launch is a running server that has listed its tools and is kept under a memory cap.
type launch struct {
	*connection.Connection
	connector *connection.Connector
	// watch is nil if the server's processes cannot be inspected. watchErr is then the reason.
	watch    *proc.Watch
	watchErr error
	// inspector is nil unless the server was launched with the heap hook.
	inspector *heap.Inspector
	// memoryCap is the memory usage at which the workload stops. nearCap is set when the server has grown three quarters of the way to it.
	memoryCap int64
	nearCap   atomic.Bool
}

// capError means that the server has reached its memory cap.
type capError struct{ bytes int64 }

func (e capError) Error() string {
	return fmt.Sprintf("the server reached the memory cap of %s; raise it with --memory-cap", show.Bytes(e.bytes))
}

// withLaunch launches the server and calls work, with a context that is canceled at the memory cap. A returned error includes the
// end of the server's stderr.
func (s *soak) withLaunch(ctx context.Context, hooked bool, work func(context.Context, *launch) error) (err error) {
	l, target := &launch{}, s.Target
	if hooked && len(target.Argv) > 0 {
		l.inspector, target, err = heap.NewInspector(withEagerGC(target), connection.NewConnector(target).Timeout())
		if err != nil {
			return err
		}
		defer l.inspector.Remove()
	}
	l.connector = connection.NewConnector(target)
	l.connector.Lasts = 2 * max(s.duration, extraTime)
	if err := l.connector.Serve(ctx); err != nil {
		return err
	}
	defer l.connector.Stop()
	l.connector.MinimalHTTP = !target.IsRemote()
	l.Connection, err = l.connector.Connect(ctx)
	if err != nil {
		return err
	}
	defer l.Close()
	s.Result.Protocol = cmp.Or(s.Result.Protocol, l.Protocol())
	if _, err := l.ListTools(ctx); err != nil {
		return l.Fail(err)
	}
	s.Identify(ctx, l.Connection)
	ctx, stop := context.WithCancelCause(ctx)
	var guard sync.WaitGroup
	l.watch, l.watchErr = l.findProcesses()
	if l.watch != nil {
		start := allocatedBy(l.watch.Members())
		l.memoryCap = cmp.Or(int64(s.Soak.MemoryCap), start+headroom())
		guard.Go(func() { l.guard(ctx, start, stop) })
	}
	err = work(ctx, l)
	stop(nil)
	guard.Wait()
	if err != nil {
		return l.Fail(err)
	}
	return nil
}

// eagerJavaFlags makes the JVM run its GC early. It also pre-touches the heap, which would otherwise appear to grow as the JVM uses
// each page for the first time.
const eagerJavaFlags = "-XX:MaxNewSize=16m -XX:InitialRAMPercentage=0.1 -XX:GCTimeRatio=1 -XX:+AlwaysPreTouch "

var javaHeapFlag = lazy.Regexp(`-Xm[sn]|-XX:\S*(Initial(Heap|RAM)|MinHeap|New(Size|Ratio)|GCTimeRatio|PreTouch)`)

// withEagerGC makes Go and Java servers run their GC often. mcpfine cannot read their heaps, so garbage would otherwise look like a
// leak. The user's own GC settings take precedence.
func withEagerGC(target *launcher.Target) *launcher.Target {
	env, given := []string{"GOGC=" + cmp.Or(hook.Variable(target, "GOGC"), "10")}, slices.Clone(target.Argv)
	for _, name := range []string{"JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS", "JAVA_OPTS"} {
		given = append(given, hook.Variable(target, name))
	}
	if !slices.ContainsFunc(given, javaHeapFlag().MatchString) {
		env = append(env, "JAVA_TOOL_OPTIONS="+eagerJavaFlags+hook.Variable(target, "JAVA_TOOL_OPTIONS"))
	}
	return hook.With(target, env...)
}

func (l *launch) findProcesses() (*proc.Watch, error) {
	if tree := l.Tree(); tree != nil {
		return tree.Watch()
	}
	address, err := url.Parse(l.connector.URL)
	if err != nil || !origin.IsLoopback(address) {
		return nil, errors.New("the server runs on another machine")
	}
	port, _ := net.DefaultResolver.LookupPort(context.Background(), "tcp", cmp.Or(address.Port(), address.Scheme))
	return proc.WatchListener(port)
}

// guard stops the workload at the memory cap. It also kills a server that mcpfine started, which might keep growing on its own.
func (l *launch) guard(ctx context.Context, start int64, stop context.CancelCauseFunc) {
	const pollsPerListing = 20 // listing the processes is slower than reading their memory usage
	var members []proc.Watched
	for poll := 0; ctx.Err() == nil; poll++ {
		if poll%pollsPerListing == 0 {
			members = l.watch.Members()
		}
		allocated := allocatedBy(members)
		l.nearCap.Store(allocated > start+(l.memoryCap-start)/4*3)
		if allocated > l.memoryCap {
			stop(capError{l.memoryCap})
			if tree := l.Tree(); tree != nil {
				tree.Kill(pidsOf(members))
			}
		}
		_ = clock.Sleep(ctx, 25*time.Millisecond)
	}
}

// headroom returns how much a server's memory may grow by default: 1 GB, or half of the available memory if that is less.
var headroom = sync.OnceValue(func() int64 {
	const gigabyte = 1e9
	if memory, err := mem.VirtualMemory(); err == nil {
		return min(gigabyte, int64(memory.Available/2))
	}
	return gigabyte
})

func allocatedBy(members []proc.Watched) (total int64) {
	for _, member := range members {
		total += proc.Allocated(member.PID)
	}
	return total
}

func pidsOf(members []proc.Watched) (pids []int) {
	for _, member := range members {
		pids = append(pids, member.PID)
	}
	return pids
}

// serverProcesses returns the server's processes, without launchers such as npx.
func (l *launch) serverProcesses() []proc.Watched {
	return slices.DeleteFunc(l.watch.Members(), func(member proc.Watched) bool { return member.IsLauncher })
}
