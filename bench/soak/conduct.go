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

// watchConduct looks at a server as it is shipped, with no hook, and says which kinds of work it can be given.
func (s *soak) watchConduct(ctx context.Context) (kinds []kind, err error) {
	overStdio := false
	err = s.with(ctx, false, func(ctx context.Context, l *launch) error {
		c, err := newCaller(ctx, l, s.Calls)
		if err != nil {
			return err
		}
		kinds, overStdio = kindsFor(l), l.Process != nil && l.watch != nil
		if l.watch == nil {
			s.cannotSee(l.blind.Error(), leakDescriptors, leakChildren, idleCPU)
			for _, k := range kinds {
				s.cannotSee(l.blind.Error(), k.id)
			}
			kinds = nil
		} else if err := s.watchIdle(ctx, l); err != nil {
			return err
		}
		if err := s.watchSlowCalls(ctx, c); err != nil {
			return err
		}
		switch {
		case s.hasFound(crashesOnCancel): // which has ended this launch
		case overStdio:
			return s.watchHostDie(ctx, l, false)
		case l.Process != nil:
			s.cannotSee(l.blind.Error(), outlivesHost)
		}
		return nil
	})
	if err == nil && overStdio && !s.hasFound(outlivesHost) {
		err = s.with(ctx, false, func(ctx context.Context, l *launch) error { return s.watchHostDie(ctx, l, true) })
	}
	return kinds, err
}

// coresDuring is the share of a core that the server uses for a while.
func (l *launch) coresDuring(ctx context.Context, length time.Duration) (float64, error) {
	before, started := l.watch.CPU(), time.Now()
	err := clock.Sleep(ctx, length)
	return max(0, float64(l.watch.CPU()-before)/float64(time.Since(started))), err
}

// watchIdle goes on while the server is busy, since it may lawfully finish its start in the background.
func (s *soak) watchIdle(ctx context.Context, l *launch) error {
	const window, windows, busy = 2 * time.Second, 5, 0.03
	var shares []float64
	for range windows {
		share, err := l.coresDuring(ctx, window)
		if err != nil {
			return err
		}
		if share < busy {
			s.clear(idleCPU, "It uses %s of a core while nothing is asked.", show.Percent(share))
			return nil
		}
		shares = append(shares, share)
	}
	s.find(record.SoakFinding{ID: idleCPU, Message: fmt.Sprintf(
		"It uses %s of a core while nothing is asked, and did for all of %s. Look for a timer or a loop that polls.",
		show.Percent(stat.Median(shares)), seconds(windows*window))})
	return nil
}

// watchHostDie closes all three pipes. If a reply is due then, the server's write of it fails.
func (s *soak) watchHostDie(ctx context.Context, l *launch, withReplyDue bool) error {
	const patience = 10 * time.Second // a server may lawfully flush its logs first
	if l.watch == nil {
		return l.blind
	}
	l.watch.Members() // while parents live, their children can still be traced
	l.Process.CloseOutputs()
	when := ""
	if withReplyDue {
		_, _ = l.Process.Stdin.Write(append(l.NewRequest(listTools, nil).Body(), '\n'))
		when = " with a reply due"
	}
	_ = l.Process.Stdin.Close()
	for closed := time.Now(); time.Since(closed) < patience; {
		if len(l.watch.Members()) == 0 {
			s.clear(outlivesHost, "It ends %s after its host.", show.MS(stat.Milliseconds(time.Since(closed))))
			return nil
		}
		if err := clock.Sleep(ctx, 10*time.Millisecond); err != nil {
			return err
		}
	}
	share, err := l.coresDuring(ctx, 500*time.Millisecond)
	if left := l.serving(); err == nil && len(left) > 0 {
		s.find(record.SoakFinding{ID: outlivesHost, Holder: left[0].Name, Message: fmt.Sprintf(
			"%s after all three pipes closed%s, %s still runs, at %s of a core. Exit when stdin ends or a write fails.",
			seconds(patience), when, left[0].Name, show.Percent(share))})
	}
	s.clear(outlivesHost, "It ends about %s after its host.", seconds(patience))
	return err
}
