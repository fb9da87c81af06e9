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

// launch is a server that has listed its tools, and that is kept under its cap of memory.
type launch struct {
	*connection.Connection
	connector *connection.Connector
	// watch is nil if the server's processes cannot be seen, and blind then says why.
	watch *proc.Watch
	blind error
	// gauge is nil unless the launch has the hook.
	gauge *heap.Gauge
	// memoryCap is the memory at which the work ends. nearCap is set once the server has gone three quarters of the way there.
	memoryCap int64
	nearCap   atomic.Bool
}

// capError is a server that has reached its cap of memory.
type capError struct{ bytes int64 }

func (e capError) Error() string {
	return fmt.Sprintf("the server reached the cap of %s, which --memory-cap raises", show.Bytes(e.bytes))
}

// with opens a launch for some work, whose context ends at the cap. An error comes back with the server's last words.
func (s *soak) with(ctx context.Context, hooked bool, work func(context.Context, *launch) error) (err error) {
	l, target := &launch{}, s.Target
	if hooked && len(target.Argv) > 0 {
		l.gauge, target, err = heap.NewGauge(withEagerCollector(target), connection.NewConnector(target).Timeout())
		if err != nil {
			return err
		}
		defer l.gauge.Remove()
	}
	l.connector = connection.NewConnector(target)
	l.connector.Lasts = 2 * max(s.duration, extraTime)
	if err := l.connector.Serve(ctx); err != nil {
		return err
	}
	defer l.connector.Stop()
	l.connector.Lean = !target.IsRemote()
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
	l.watch, l.blind = l.findProcesses()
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

// forJava has the JVM collect early. A heap that is touched at the start cannot seem to grow as the JVM works its way through it.
const forJava = "-XX:MaxNewSize=16m -XX:InitialRAMPercentage=0.1 -XX:GCTimeRatio=1 -XX:+AlwaysPreTouch "

var javaHeapFlag = lazy.Regexp(`-Xm[sn]|-XX:\S*(Initial(Heap|RAM)|MinHeap|New(Size|Ratio)|GCTimeRatio|PreTouch)`)

// withEagerCollector keeps garbage from looking like a leak, where the heap cannot be read. The user's own settings win.
func withEagerCollector(target *launcher.Target) *launcher.Target {
	env, given := []string{"GOGC=" + cmp.Or(hook.Variable(target, "GOGC"), "10")}, slices.Clone(target.Argv)
	for _, name := range []string{"JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS", "JAVA_OPTS"} {
		given = append(given, hook.Variable(target, name))
	}
	if !slices.ContainsFunc(given, javaHeapFlag().MatchString) {
		env = append(env, "JAVA_TOOL_OPTIONS="+forJava+hook.Variable(target, "JAVA_TOOL_OPTIONS"))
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

// guard ends the work at the cap, and kills a server that mcpfine has started, since that may go on growing by itself.
func (l *launch) guard(ctx context.Context, start int64, stop context.CancelCauseFunc) {
	const looksAtOneTree = 20 // finding the processes costs more than reading them
	var members []proc.Watched
	for look := 0; ctx.Err() == nil; look++ {
		if look%looksAtOneTree == 0 {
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

// headroom is what a server may add by default.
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

// serving leaves out the launchers.
func (l *launch) serving() []proc.Watched {
	return slices.DeleteFunc(l.watch.Members(), func(member proc.Watched) bool { return member.IsLauncher })
}
