package smoke

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/lazy"
)

var stopsTheServer = lazy.Regexp(`(?i)shut_?down|exit|quit|restart|stop.?server`)

func (s *smoke) crash(t *trial, _ trials) *problem {
	isIntended := t.exit == "exit status 0" && stopsTheServer().MatchString(t.tool.name)
	switch {
	case t.exit == "" || t.scenario == succeeding || isIntended:
		return nil
	case t.scenario.failure != "" && len(t.exchanges) == 0:
		return &problem{"crashed the server", describeExit(t)}
	}
	return &problem{"crashed the server " + t.scenario.when, describeExit(t)}
}

func describeExit(t *trial) string { return strings.TrimSuffix(t.exit+": "+t.stderr, ": ") }

// killed is the status of a server that the kernel killed for lack of memory, which may be the fault of running so many launches.
const killed = "signal: killed"

// blameEarlierCall handles an exit that the launch's latest call did not cause. An earlier call may have left something running that
// failed after its reply, such as a promise that nothing awaits. It bisects the launch's recent calls to find that one.
func (s *smoke) blameEarlierCall(ctx context.Context, exited *trial) {
	s.blaming.Lock() // so that the other exits with the same cause are explained without a search
	defer s.blaming.Unlock()
	var suspects []attempt
	isExplained := exited.exit == killed
	for _, call := range recent(exited.others) {
		if call.scenario == succeeding || s.has(record.SmokeCrash, call.tool) || stopsTheServer().MatchString(call.tool.name) {
			isExplained = true
		} else if !call.scenario.hangs {
			suspects = append(suspects, call.attempt)
		}
	}
	reproduced := s.replay(ctx, suspects)
	for reproduced != nil && len(suspects) > 1 {
		half := len(suspects) / 2
		reproduced = s.replay(ctx, suspects[:half])
		if reproduced != nil {
			suspects = suspects[:half]
			continue
		}
		suspects, isExplained = suspects[half:], false
		reproduced = s.replay(ctx, suspects)
	}
	switch crash := (rule{id: record.SmokeCrash}); {
	case reproduced != nil:
		s.report(crash, reproduced, *s.crash(reproduced, nil))
	case !isExplained && ctx.Err() == nil:
		s.report(crash, &trial{attempt: attempt{tool: &tool{}}},
			problem{"crashed the server, but no single call reproduces the crash", describeExit(exited)})
	}
}

// recent returns the calls that were in progress during the second before the last one was sent.
func recent(calls []sentCall) []sentCall {
	if calls == nil {
		return nil
	}
	since := calls[len(calls)-1].at.Add(-time.Second)
	first := slices.IndexFunc(calls, func(call sentCall) bool { return call.at.After(since) })
	return calls[max(0, first-1):]
}

// replay makes some attempts in a fresh launch. If the server exits, it returns the last trial, and otherwise nil.
func (s *smoke) replay(ctx context.Context, attempts []attempt) (last *trial) {
	if attempts == nil {
		return nil
	}
	l := s.take(ctx, true)
	if l == nil {
		return nil
	}
	defer s.pool.release(l)
	for _, a := range attempts {
		last = s.send(ctx, l, a, nil)
		if last.err != nil {
			break
		}
	}
	l.linger(ctx, lingerTime)
	last.noteExit(l)
	if last.exit == "" {
		return nil
	}
	return last
}
