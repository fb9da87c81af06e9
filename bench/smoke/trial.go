package smoke

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/mcpfine/mcpfine/bench/script"
	"github.com/mcpfine/mcpfine/internal/client/wire"
	"github.com/mcpfine/mcpfine/launcher/backend"
)

// attempt is one tool in one scenario.
type attempt struct {
	tool     *tool
	scenario *scenario
}

// sentCall is an attempt, and when it was sent.
type sentCall struct {
	attempt
	at time.Time
}

// trial is what happened in an attempt.
type trial struct {
	attempt
	// answer has the reply, which is nil if none arrived.
	answer    script.Exchange
	exchanges []backend.Exchange
	// err is the reason why there was no reply.
	err error
	// exit is the server's exit status if it exited, and stderr is the line in which it said why.
	exit, stderr string
	// others lists the launch's other calls, which may have caused what happened in this one.
	others   []sentCall
	isJudged bool
}

// requests returns the HTTP requests of a trial, which may be nil.
func (t *trial) requests() []backend.Exchange {
	if t == nil {
		return nil
	}
	return backend.Requests(t.exchanges)
}

const (
	// workTime is how long a call counts as working. After that it is probably waiting, and another call may start.
	workTime = 250 * time.Millisecond
	// lingerTime is how long a launch is watched after its only call, for a crash that follows the reply.
	lingerTime = 300 * time.Millisecond
	// shortTimeout applies to the scenarios in which a slow answer is not a finding.
	shortTimeout = 5 * time.Second
	// floodSize is the number of requests after which a call is stopped.
	floodSize = 500
)

var errFlood = errors.New("the call kept sending requests")

// try makes an attempt on a launch that has no other call in progress. With alone, that launch has no other calls at all. onRequest, if
// set, is called when the first request arrives.
func (s *smoke) try(ctx context.Context, a attempt, alone bool, onRequest func()) *trial {
	return s.withOwnExit(ctx, s.tryOnce(ctx, a, alone, onRequest), onRequest)
}

// withOwnExit returns the trial, unless the server exited in a launch that had other calls. It then repeats the attempt by itself, so
// that a trial only has an exit that its own call caused.
func (s *smoke) withOwnExit(ctx context.Context, t *trial, onRequest func()) *trial {
	if t.exit == "" || t.others == nil {
		return t
	}
	alone := s.tryOnce(ctx, t.attempt, true, onRequest)
	if alone.exit == "" {
		s.blameEarlierCall(ctx, t)
	}
	return alone
}

func (s *smoke) tryOnce(ctx context.Context, a attempt, alone bool, onRequest func()) *trial {
	s.pool.working <- struct{}{}
	stopWorking := sync.OnceFunc(func() { <-s.pool.working })
	defer stopWorking()
	l := s.take(ctx, alone)
	if l == nil {
		return &trial{attempt: a, err: context.Canceled}
	}
	defer time.AfterFunc(workTime, stopWorking).Stop()
	t := s.send(ctx, l, a, onRequest)
	if alone && t.err == nil {
		stopWorking()
		l.linger(ctx, lingerTime)
	}
	t.noteExit(l)
	if t.err == nil && t.exit == "" {
		s.pool.put(l)
	} else {
		s.pool.release(l)
	}
	return t
}

// take returns a launch, or nil if the server could not be started. That ends the test.
func (s *smoke) take(ctx context.Context, fresh bool) *launch {
	l, err := s.pool.take(ctx, fresh)
	if err != nil {
		s.stop(err)
		return nil
	}
	return l
}

// send makes the calls of an attempt, and waits for their replies.
func (s *smoke) send(ctx context.Context, l *launch, a attempt, onRequest func()) *trial {
	t := &trial{attempt: a}
	l.note(a)
	l.service.current.Store(a.scenario)
	l.backend.Refuse(a.scenario.refuses)
	log := l.backend.Watch()

	timeout, calls := s.timeout, []map[string]any{a.tool.params(a.tool.arguments())}
	if a.scenario.failure == "" {
		timeout = min(timeout, shortTimeout)
	}
	if a.scenario.params != nil {
		calls = a.scenario.params(a.tool)
	}
	ctx, cancel := context.WithCancelCause(ctx)
	var watcher, callers sync.WaitGroup
	watcher.Go(func() { watch(ctx, log, onRequest, func() { cancel(errFlood) }) })
	answers, errs := make([]script.Exchange, len(calls)), make([]error, len(calls))
	for i, params := range calls {
		callers.Go(func() {
			request := l.NewRequest("tools/call", params)
			request.Timeout = timeout
			reply, err := l.Do(ctx, request)
			answers[i], errs[i] = script.ExchangeOf(reply), err
		})
	}
	callers.Wait()
	cancel(nil)
	watcher.Wait()
	t.answer, t.err, t.exchanges = answers[0], errors.Join(errs...), log.Exchanges()
	t.others = l.callsOtherThan(a)
	s.noteExchanges(a.tool, t.exchanges, l.atStartup.Exchanges())
	return t
}

// watch calls onRequest when the first request arrives, and onFlood if they keep arriving.
func watch(ctx context.Context, log *backend.Log, onRequest, onFlood func()) {
	ticker := time.NewTicker(100 * time.Millisecond)
	defer ticker.Stop()
	first := log.FirstRequest()
	for {
		select {
		case <-first:
			first = nil
			if onRequest != nil {
				onRequest()
			}
		case <-ticker.C:
			if len(log.Exchanges()) >= floodSize {
				onFlood()
			}
		case <-ctx.Done():
			return
		}
	}
}

// noteExit records how the server exited, if it did.
func (t *trial) noteExit(l *launch) {
	if !errors.Is(t.err, wire.ErrClosed) && l.Process.Status() == "" {
		return
	}
	t.exit, t.stderr = l.ExitReason()
}
