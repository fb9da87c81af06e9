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

// kind is a piece of work that should leave nothing behind.
type kind struct {
	id, of string
	// share is its part of --duration. most bounds the count, where each piece takes a new connection.
	share float64
	most  int
	begin func(context.Context, *soak, *launch) (*work, error)
}

// work is a kind under way in one launch.
type work struct {
	// pass does a few pieces, and says how many.
	pass func(context.Context) (int, error)
	// passSize is the number of pieces in a pass without slow calls, and cycle the number after which the whole mix repeats.
	passSize, cycle int
	calls           map[string]int
	// skipSlowCalls leaves the slow calls out of later passes.
	skipSlowCalls func()
}

var (
	calling    = kind{leakCall, record.OfCall, 1, math.MaxInt / 2, beginCalls}
	ending     = kind{leakSession, record.OfSession, 1. / 3, 4000, beginSessions(false)}
	abandoning = kind{leakAbandoned, record.OfAbandoned, 1. / 3, 2000, beginSessions(true)}
	rejecting  = kind{leakRejected, record.OfRejected, 1. / 3, 4000, beginRejections}
)

// kindsFor has abandoned sessions last, since a server that mcpfine did not start keeps them.
func kindsFor(l *launch) []kind {
	switch {
	case l.connector.Transport() == launcher.SSE:
		return []kind{calling, ending}
	case l.connector.Transport() == launcher.Stdio:
		return []kind{calling}
	case l.SessionID() == "":
		return []kind{calling, rejecting}
	}
	return []kind{calling, ending, rejecting, abandoning}
}

func beginCalls(ctx context.Context, s *soak, l *launch) (*work, error) {
	c, err := newCaller(ctx, l, s.Calls)
	if err != nil {
		return nil, err
	}
	return &work{pass: c.pass, passSize: c.passSize(), cycle: c.cycle(), calls: c.made, skipSlowCalls: c.skipSlowCalls}, nil
}

// sideBySide does a few pieces at once, since each waits for several replies. Each piece may take a new connection, and a closed
// connection holds its port for a while, so a long run slows down to 200 pieces per second.
func sideBySide(piece func(context.Context) error) *work {
	const atOnce, atFullSpeed = 4, 6000
	done := 0
	return &work{passSize: 1, cycle: 1, skipSlowCalls: func() {}, pass: func(ctx context.Context) (int, error) {
		var pieces errgroup.Group
		for range atOnce {
			pieces.Go(func() error { return piece(ctx) })
		}
		done += atOnce
		if done > atFullSpeed {
			pieces.Go(func() error { return clock.Sleep(ctx, atOnce*time.Second/200) })
		}
		return atOnce, pieces.Wait()
	}}
}

// notPossible is work that this server does not lend itself to, which is no fault of its.
type notPossible string

func (n notPossible) Error() string { return string(n) }

// A session makes no call, so that a leak of the calls is not put on it.
func beginSessions(abandon bool) func(context.Context, *soak, *launch) (*work, error) {
	return func(_ context.Context, _ *soak, l *launch) (*work, error) {
		return sideBySide(func(ctx context.Context) error {
			s, err := l.connector.Open(ctx, l.Era())
			if refusal, isRefused := errors.AsType[wire.Refusal](err); isRefused {
				return notPossible("it takes no more sessions: " + refusal.Error())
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

// A request is rejected for lack of its session, or else for naming a revision that does not exist.
func beginRejections(_ context.Context, _ *soak, l *launch) (*work, error) {
	return sideBySide(func(ctx context.Context) error {
		request := l.NewRequest(listTools, nil)
		request.Header.Del(wire.SessionHeader)
		if l.SessionID() == "" {
			request.Header.Set(wire.VersionHeader, "1999-01-01")
		}
		reply, err := l.Do(ctx, request)
		if err == nil && reply.OK() {
			return notPossible("it answered a request that was made to be rejected")
		}
		return err
	}), nil
}
