package smoke

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/mcpfine/mcpfine/internal/client/wire"
	"github.com/mcpfine/mcpfine/launcher/backend"
	"github.com/mcpfine/mcpfine/launcher/connection"
)

// launch is one running server with its own sandbox and backend.
type launch struct {
	*connection.Connection
	backend *backend.Backend
	service *failingService
	// atStartup has what the server sent before its first call.
	atStartup *backend.Log
	lock      sync.Mutex
	calls     []sentCall
}

func (l *launch) note(a attempt) {
	l.lock.Lock()
	defer l.lock.Unlock()
	l.calls = append(l.calls, sentCall{a, time.Now()})
}

// callsOtherThan returns the launch's last few hundred calls, without the latest one that made the given attempt.
func (l *launch) callsOtherThan(a attempt) (others []sentCall) {
	const most = 300
	l.lock.Lock()
	defer l.lock.Unlock()
	isRemoved := false
	for _, call := range slices.Backward(l.calls[max(0, len(l.calls)-most):]) {
		if call.attempt == a && !isRemoved {
			isRemoved = true
		} else {
			others = append(others, call)
		}
	}
	slices.Reverse(others)
	return others
}

// linger waits for a crash that follows a reply. The ping makes sure that the server has had a turn on a busy machine.
func (l *launch) linger(ctx context.Context, wait time.Duration) {
	select {
	case <-l.Process.Exited():
		return
	case <-time.After(wait):
	}
	for range 2 { // the first ping may be handled just before a timer that is due
		if errors.Is(l.ping(ctx), wire.ErrClosed) {
			l.ExitReason()
			return
		}
	}
}

// responds reports whether the server still answers requests. An error reply counts as an answer.
func (l *launch) responds(ctx context.Context) bool { return !wire.TimedOut(l.ping(ctx)) }

func (l *launch) ping(ctx context.Context) error {
	request := l.NewRequest("ping", nil)
	request.Timeout = pingTime
	_, err := l.Do(ctx, request)
	return err
}
