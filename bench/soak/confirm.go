package soak

import (
	"cmp"
	"context"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/bench/soak/internal/heap"
)

// confirm reports whether heap snapshots confirm a leak, and adds what retains the memory to found. It repeats the workload in a
// separate launch, because taking a snapshot uses memory itself. If no snapshot can be taken, the leak counts as confirmed.
func (s *soak) confirm(ctx context.Context, k workload, r *repetition, found *record.SoakFinding) (isLeak bool) {
	const maxPerSpan, secondsPerSpan, enoughBytes = 1000, 5, 5e6
	s.showProgress("finding what retains the memory")
	inside := r.heap()
	wholeCycles := func(count int) int { return (count/r.cycle + 1) * r.cycle }
	count := wholeCycles(min(maxPerSpan, r.Count/6, int(secondsPerSpan/r.timeFor(1).Seconds()), int(enoughBytes/inside.rate())))
	var growth heap.Growth
	var site string
	err := s.withLaunch(ctx, true, func(ctx context.Context, l *launch) error {
		w, err := k.begin(ctx, s, l)
		if err != nil || l.watch == nil {
			return cmp.Or(err, l.watchErr)
		}
		pids := func() []int { return pidsOf(l.serverProcesses()) }
		growth, err = l.inspector.Compare(ctx, func() error { return w.do(ctx, count) }, pids)
		if err == nil { // the retainer is useful even if the allocation site cannot be found
			few := wholeCycles(count / 5)
			site, _ = l.inspector.Site(ctx, func() error { return w.do(ctx, few) }, inside.rate()*float64(few))
		}
		return err
	})
	if err != nil {
		r.snapshotNote = "Heap snapshots could not be compared: " + strings.TrimPrefix(err.Error(), "connect: ") + "."
		return true
	}
	expected := inside.rate() * float64(count)
	var retainer heap.Retainer
	if match := growth.ClosestTo(expected); match != nil {
		retainer = *match
	}
	growsInBoth := func(gains [2]int64) bool { return float64(min(gains[0], gains[1])) > expected/4 }
	switch {
	case retainer.Bounded && float64(retainer.Grew[1]) > expected/2:
		r.snapshotNote = "The server was still filling " + retainer.Name + ", which has a fixed capacity."
		return false
	case !growsInBoth(growth.Grew) && !growsInBoth(retainer.Grew) && inside.total() < certainGrowth:
		r.snapshotNote = "Heap snapshots from a second launch showed no matching growth."
		return false
	}
	found.Holder, found.Path, found.Site = retainer.Name, retainer.Path, site
	if names := growth.NamesAbove(expected / 10); len(names) > 1 && inside.released() > inside.gained()/10 {
		// Some of the growth expires, and this launch is too short to show which retainer leaks.
		found.Holder, found.Path, found.Site = strings.Join(names, " or "), "", ""
	}
	return true
}

// do performs at least count operations.
func (w *work) do(ctx context.Context, count int) error {
	for count > 0 {
		done, err := w.pass(ctx)
		if err != nil {
			return err
		}
		count -= done
	}
	return nil
}
