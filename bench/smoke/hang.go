package smoke

import (
	"context"
	"errors"
	"math"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/mcpfine/mcpfine/internal/client/wire"
)

// hangs runs the scenario in which the backend never answers. Each call can take the whole timeout, so the calls share launches: once a
// call has sent its request, the next call is sent. If the server turns out to handle only a few calls at a time, or one, each launch
// gets only that many.
type hangs struct {
	*smoke
	// starting has a token for each call that is on its way to the backend.
	starting chan struct{}
	lock     sync.Mutex
	// open lists the launches that can take another call, and perLaunch is the most calls that one launch can have in progress.
	open      []*sharedLaunch
	perLaunch int
}

// sharedLaunch is a launch with hanging calls.
type sharedLaunch struct {
	*launch
	// pending counts the calls in progress, and abandon cancels each call that the launch has had.
	pending int
	abandon []context.CancelCauseFunc
}

func newHangs(s *smoke) *hangs {
	return &hangs{smoke: s, starting: make(chan struct{}, runtime.NumCPU()), perLaunch: math.MaxInt}
}

var errDisturbed = errors.New("another call in the same launch got in the way")

const (
	// queueTime is how long a call may take to send its request before it is assumed to be waiting for the launch's other calls.
	queueTime = 3 * time.Second
	// pingTime is how long a server may take to answer a ping before it is assumed to be blocked.
	pingTime = time.Second
)

// try returns the trial of a tool whose backend hangs.
func (h *hangs) try(ctx context.Context, t *tool) *trial {
	result := h.tryShared(ctx, t, false)
	if errors.Is(result.err, errDisturbed) {
		result = h.tryShared(ctx, t, true)
	}
	return h.withOwnExit(ctx, result, nil)
}

func (h *hangs) tryShared(ctx context.Context, t *tool, alone bool) *trial {
	h.starting <- struct{}{}
	started := sync.OnceFunc(func() { <-h.starting })
	defer started()
	callCtx, abandon := context.WithCancelCause(ctx)
	defer abandon(nil)
	l, others := h.join(ctx, alone, abandon)
	if l == nil {
		return &trial{attempt: attempt{t, hanging}, err: context.Canceled}
	}
	defer h.leave(l)
	queued := time.AfterFunc(queueTime, func() {
		started()
		if others > 0 {
			h.limit(others)
			abandon(errDisturbed)
		}
	})
	defer queued.Stop()
	result := h.send(callCtx, l.launch, attempt{t, hanging}, func() {
		if queued.Stop() && !alone {
			h.offer(ctx, l, others+1)
		}
		started()
	})
	result.noteExit(l.launch)
	// A call that blocks the whole server can keep the others from timing out, and that is not their fault.
	if wire.TimedOut(result.err) && h.isShared(l) && !l.responds(ctx) {
		result.err = errDisturbed
	}
	return result
}

// join returns a launch for one more call, and the number of calls that it already has in progress.
func (h *hangs) join(ctx context.Context, alone bool, abandon context.CancelCauseFunc) (l *sharedLaunch, others int) {
	h.lock.Lock()
	if len(h.open) > 0 && !alone {
		l, h.open = h.open[0], h.open[1:]
		others = l.pending
		l.pending, l.abandon = others+1, append(l.abandon, abandon)
	}
	h.lock.Unlock()
	if l != nil {
		return l, others
	}
	if started := h.take(ctx, false); started != nil {
		return &sharedLaunch{launch: started, pending: 1, abandon: []context.CancelCauseFunc{abandon}}, 0
	}
	return nil, 0
}

// offer lets a launch take another call, now that its latest call is waiting for the backend. If that call has blocked the server, the
// launch's earlier calls are abandoned instead, to be repeated by themselves.
func (h *hangs) offer(ctx context.Context, l *sharedLaunch, calls int) {
	if calls == 1 && h.limit(math.MaxInt) == 1 {
		return
	}
	responds := l.responds(ctx)
	if !responds {
		h.limit(1)
	}
	h.lock.Lock()
	defer h.lock.Unlock()
	switch last := len(l.abandon) - 1; {
	case !responds:
		for _, abandon := range l.abandon[:last] {
			abandon(errDisturbed)
		}
		l.abandon = l.abandon[last:]
	case calls < h.perLaunch:
		h.open = append(h.open, l)
	}
}

// limit lowers the number of calls per launch, and returns that number.
func (h *hangs) limit(calls int) int {
	h.lock.Lock()
	defer h.lock.Unlock()
	h.perLaunch = min(h.perLaunch, calls)
	return h.perLaunch
}

func (h *hangs) isShared(l *sharedLaunch) bool {
	h.lock.Lock()
	defer h.lock.Unlock()
	return len(l.abandon) > 1
}

// leave stops a launch when its last call has ended.
func (h *hangs) leave(l *sharedLaunch) {
	h.lock.Lock()
	l.pending--
	isLast := l.pending == 0
	if i := slices.Index(h.open, l); isLast && i >= 0 {
		h.open = slices.Delete(h.open, i, i+1)
	}
	h.lock.Unlock()
	if isLast {
		h.pool.release(l.launch)
	}
}
