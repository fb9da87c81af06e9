package smoke

import (
	"context"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/shirou/gopsutil/v4/mem"

	"github.com/mcpfine/mcpfine/internal/client/proc"
	"github.com/mcpfine/mcpfine/launcher"
	"github.com/mcpfine/mcpfine/launcher/backend"
	"github.com/mcpfine/mcpfine/launcher/connection"
	"github.com/mcpfine/mcpfine/launcher/sandbox"
)

// pool starts launches and reuses them. A launch gets one call at a time, so that every request can be attributed to its call. Waits
// overlap because the pool starts another launch whenever a call is waiting instead of working.
type pool struct {
	target    launcher.Target
	box       *sandbox.Sandbox
	authority *backend.Authority
	// era is the protocol version that the first launch negotiated.
	era string
	// atStartup is what the backend does until a launch gets its first call.
	atStartup *scenario

	// working has a token for each launch that is starting, and for each call that has only just been sent.
	working chan struct{}
	lock    sync.Mutex
	changed *sync.Cond
	idle    []*launch
	// running counts the launches, which may not exceed most.
	running, most int
}

func newPool(target launcher.Target, box *sandbox.Sandbox, authority *backend.Authority) *pool {
	p := &pool{target: target, box: box, authority: authority, working: make(chan struct{}, runtime.NumCPU()+1)}
	p.running = 1 // the first launch is started directly
	p.changed = sync.NewCond(&p.lock)
	return p
}

// take returns an idle launch, or starts one. With fresh, it returns a launch that has had no calls.
func (p *pool) take(ctx context.Context, fresh bool) (*launch, error) {
	p.lock.Lock()
	for p.idle == nil && p.running == p.most {
		p.changed.Wait()
	}
	var l *launch
	if last := len(p.idle) - 1; last >= 0 && (!fresh || p.running == p.most) {
		l, p.idle = p.idle[last], slices.Clone(p.idle[:last])
	} else {
		p.running++
	}
	if len(p.idle) == 0 {
		p.idle = nil
	}
	p.lock.Unlock()
	if l != nil && !fresh {
		return l, nil
	}
	if l != nil {
		l.Close()
	}
	l, err := p.start(ctx)
	if err != nil {
		p.release(nil)
	}
	return l, err
}

func (p *pool) start(ctx context.Context) (l *launch, err error) {
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	l = &launch{service: &failingService{}}
	l.service.current.Store(p.atStartup)
	l.backend = backend.New(p.authority, l.service)
	l.backend.Refuse(p.atStartup.refuses)
	l.atStartup = l.backend.Watch()
	target := p.target
	target.Sandbox, err = p.box.WithGateway(l.backend)
	if err != nil {
		return nil, err
	}
	connector := connection.NewConnector(&target)
	connector.Grace = proc.Grace{} // the sandbox discards everything that a server could save while it exits
	if p.era == "" {
		l.Connection, err = connector.Connect(ctx)
	} else {
		l.Connection, err = connector.Open(ctx, p.era)
	}
	return l, err
}

// put makes a launch available for another call.
func (p *pool) put(l *launch) {
	p.lock.Lock()
	defer p.lock.Unlock()
	p.idle = append(p.idle, l)
	p.changed.Signal()
}

// release stops a launch, which may be nil, and makes room for another.
func (p *pool) release(l *launch) {
	if l != nil {
		l.Close()
	}
	p.lock.Lock()
	defer p.lock.Unlock()
	p.running--
	p.changed.Signal()
}

// drain removes the idle launches from the pool and returns them. The caller releases each.
func (p *pool) drain() (idle []*launch) {
	p.lock.Lock()
	defer p.lock.Unlock()
	idle, p.idle = p.idle, nil
	return idle
}

// fitToMemory allows as many launches as fit in half of the free memory, judging by the size of the first.
func (p *pool) fitToMemory(first *launch) {
	const fewest, most, smallest = 4, 128, 20 << 20
	usage, _ := first.Process.Usage()
	p.most = min(most, max(fewest, int(freeMemory()/2/uint64(max(usage.Resident, smallest)))))
}

// freeMemory returns the memory that is available on this machine, or the limit of this container if that is lower.
func freeMemory() uint64 {
	machine, err := mem.VirtualMemory()
	if err != nil {
		return 0
	}
	text, _ := os.ReadFile("/sys/fs/cgroup/memory.max")
	if limit, err := strconv.ParseUint(strings.TrimSpace(string(text)), 10, 64); err == nil {
		return min(limit, machine.Available)
	}
	return machine.Available
}
