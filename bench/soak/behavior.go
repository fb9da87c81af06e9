package soak

import (
	"context"
	"fmt"
	"time"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/clock"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/internal/stat"
)

// checkBehavior runs the checks that are not about leaks: idle CPU, blocking, cancellation and exiting with the host. It launches the
// server without the heap hook. It returns the workloads that the server supports.
func (s *soak) checkBehavior(ctx context.Context) (workloads []workload, err error) {
	overStdio := false
	err = s.withLaunch(ctx, false, func(ctx context.Context, l *launch) error {
		c, err := newCaller(ctx, l, s.Calls)
		if err != nil {
			return err
		}
		workloads, overStdio = workloadsFor(l), l.Process != nil && l.watch != nil
		if l.watch == nil {
			s.addNotTested(l.watchErr.Error(), leakDescriptors, leakChildren, idleCPU)
			for _, k := range workloads {
				s.addNotTested(l.watchErr.Error(), k.id)
			}
			workloads = nil
		} else if err := s.checkIdleCPU(ctx, l); err != nil {
			return err
		}
		if err := s.checkSlowCalls(ctx, c); err != nil {
			return err
		}
		switch {
		case s.hasFound(crashesOnCancel): // the server has already exited
		case overStdio:
			return s.checkExitWithHost(ctx, l, false)
		case l.Process != nil:
			s.addNotTested(l.watchErr.Error(), outlivesHost)
		}
		return nil
	})
	if err == nil && overStdio && !s.hasFound(outlivesHost) {
		err = s.withLaunch(ctx, false, func(ctx context.Context, l *launch) error { return s.checkExitWithHost(ctx, l, true) })
	}
	return workloads, err
}

// coresDuring waits for length and returns the server's CPU usage over that time, as a fraction of one core.
func (l *launch) coresDuring(ctx context.Context, length time.Duration) (float64, error) {
	before, started := l.watch.CPU(), time.Now()
	err := clock.Sleep(ctx, length)
	return max(0, float64(l.watch.CPU()-before)/float64(time.Since(started))), err
}

// checkIdleCPU keeps measuring for up to five windows while the server is busy, because it may be finishing startup in the background.
func (s *soak) checkIdleCPU(ctx context.Context, l *launch) error {
	const window, windows, busy = 2 * time.Second, 5, 0.03
	var shares []float64
	for range windows {
		share, err := l.coresDuring(ctx, window)
		if err != nil {
			return err
		}
		if share < busy {
			s.addPassed(idleCPU, "The server uses %s of a CPU core while idle.", show.Percent(share))
			return nil
		}
		shares = append(shares, share)
	}
	s.addFinding(record.SoakFinding{ID: idleCPU, Message: fmt.Sprintf(
		"The server used %s of a CPU core while idle for %s. Look for a timer or a polling loop.",
		show.Percent(stat.Median(shares)), seconds(windows*window))})
	return nil
}

// checkExitWithHost simulates a host that dies by closing stdin, stdout and stderr, and checks that the server exits. With
// withReplyDue, it sends a request first, so that the server's write of the response fails.
func (s *soak) checkExitWithHost(ctx context.Context, l *launch, withReplyDue bool) error {
	const timeout = 10 * time.Second // a server may need time to flush its logs
	if l.watch == nil {
		return l.watchErr
	}
	l.watch.Members() // record the child processes now, while they can still be found through their parents
	l.Process.CloseOutputs()
	when := ""
	if withReplyDue {
		_, _ = l.Process.Stdin.Write(append(l.NewRequest(listTools, nil).Body(), '\n'))
		when = " during a request"
	}
	_ = l.Process.Stdin.Close()
	for closed := time.Now(); time.Since(closed) < timeout; {
		if len(l.watch.Members()) == 0 {
			s.addPassed(outlivesHost, "The server exits %s after its host disconnects.", show.MS(stat.Milliseconds(time.Since(closed))))
			return nil
		}
		if err := clock.Sleep(ctx, 10*time.Millisecond); err != nil {
			return err
		}
	}
	share, err := l.coresDuring(ctx, 500*time.Millisecond)
	if left := l.serverProcesses(); err == nil && len(left) > 0 {
		s.addFinding(record.SoakFinding{ID: outlivesHost, Holder: left[0].Name, Message: fmt.Sprintf(
			"%s was still running %s after the host closed stdin, stdout and stderr%s, and used %s of a CPU core. "+
				"Make the server exit when stdin closes or a write fails.",
			left[0].Name, seconds(timeout), when, show.Percent(share))})
	}
	s.addPassed(outlivesHost, "The server exits about %s after its host disconnects.", seconds(timeout))
	return err
}
