package soak

import (
	"context"
	"errors"
	"math"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/client/wire"
	"github.com/mcpfine/mcpfine/internal/clock"
	"github.com/mcpfine/mcpfine/launcher"
)

// workload is an operation that the soak test repeats, and that should not leave anything behind.
type workload struct {
	id, of string
	// share is the workload's fraction of --duration. maxCount limits workloads in which each operation opens a new connection.
	share    float64
	maxCount int
	begin    func(context.Context, *soak, *launch) (*work, error)
}

// work is a workload that is running in one launch.
type work struct {
	// pass performs a few operations and returns how many.
	pass func(context.Context) (int, error)
	// passSize is the number of operations in a pass without slow calls. cycle is the number after which the whole mix repeats.
	passSize, cycle int
	calls           map[string]int
	// skipSlowCalls leaves the slow calls out of later passes.
	skipSlowCalls func()
}

var (
	callWorkload      = workload{leakCall, record.OfCall, 1, math.MaxInt / 2, beginCalls}
	sessionWorkload   = workload{leakSession, record.OfSession, 1. / 3, 4000, beginSessions(false)}
	abandonedWorkload = workload{leakAbandoned, record.OfAbandoned, 1. / 3, 2000, beginSessions(true)}
	rejectedWorkload  = workload{leakRejected, record.OfRejected, 1. / 3, 4000, beginRejections}
)

// workloadsFor returns the workloads that apply to a server. Abandoned sessions come last, because they stay behind in a server that
// mcpfine cannot restart.
func workloadsFor(l *launch) []workload {
	switch {
	case l.connector.Transport() == launcher.SSE:
		return []workload{callWorkload, sessionWorkload}
	case l.connector.Transport() == launcher.Stdio:
		return []workload{callWorkload}
	case l.SessionID() == "":
		return []workload{callWorkload, rejectedWorkload}
	}
	return []workload{callWorkload, sessionWorkload, rejectedWorkload, abandonedWorkload}
}

func beginCalls(ctx context.Context, s *soak, l *launch) (*work, error) {
	c, err := newCaller(ctx, l, s.Calls)
	if err != nil {
		return nil, err
	}
	return &work{pass: c.pass, passSize: c.passSize(), cycle: c.cycle(), calls: c.made, skipSlowCalls: c.skipSlowCalls}, nil
}

// concurrently runs a few operations at once, because each one waits for several responses. Each operation may open a new connection,
// and a closed connection keeps its port for a while, so a long run is limited to 200 operations per second.
func concurrently(operation func(context.Context) error) *work {
	const atOnce, atFullSpeed = 4, 6000
	done := 0
	return &work{passSize: 1, cycle: 1, skipSlowCalls: func() {}, pass: func(ctx context.Context) (int, error) {
		var operations errgroup.Group
		for range atOnce {
			operations.Go(func() error { return operation(ctx) })
		}
		done += atOnce
		if done > atFullSpeed {
			operations.Go(func() error { return clock.Sleep(ctx, atOnce*time.Second/200) })
		}
		return atOnce, operations.Wait()
	}}
}

// unsupportedError means that a workload cannot be run against this server. It is not a defect in the server.
type unsupportedError string

func (n unsupportedError) Error() string { return string(n) }

// beginSessions returns a workload that opens sessions. They make no tool calls, so that a leak in a tool is not blamed on sessions.
func beginSessions(abandon bool) func(context.Context, *soak, *launch) (*work, error) {
	return func(_ context.Context, _ *soak, l *launch) (*work, error) {
		return concurrently(func(ctx context.Context) error {
			s, err := l.connector.Open(ctx, l.Era())
			if rejection, isRejected := errors.AsType[wire.Refusal](err); isRejected {
				return unsupportedError("the server stopped accepting new sessions: " + rejection.Error())
			}
			if err != nil {
				return err
			}
			if abandon {
				s.Abandon()
			}
			s.Close()
			return nil
		}), nil
	}
}

// beginRejections starts a workload of requests that the server should reject. They omit the session ID or, if the server has no
// sessions, name a protocol version that does not exist.
func beginRejections(_ context.Context, _ *soak, l *launch) (*work, error) {
	return concurrently(func(ctx context.Context) error {
		request := l.NewRequest(listTools, nil)
		request.Header.Del(wire.SessionHeader)
		if l.SessionID() == "" {
			request.Header.Set(wire.VersionHeader, "1999-01-01")
		}
		reply, err := l.Do(ctx, request)
		if err == nil && reply.OK() {
			return unsupportedError("the server accepted an invalid request that mcpfine expected it to reject")
		}
		return err
	}), nil
}
