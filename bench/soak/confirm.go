package soak

import (
	"cmp"
	"context"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/bench/soak/internal/heap"
)

// confirm does the work again in a new launch, and compares the heap's objects. That is a second method, and it names the holder.
// It has a launch of its own because a snapshot itself takes memory.
func (s *soak) confirm(ctx context.Context, k kind, r *repetition, found *record.SoakFinding) (isLeak bool) {
	const mostInASpan, secondsInASpan, enoughBytes = 1000, 5, 5e6
	s.tell("looking for what keeps the memory")
	inside := r.heap()
	wholeCycles := func(count int) int { return (count/r.cycle + 1) * r.cycle }
	count := wholeCycles(min(mostInASpan, r.Count/6, int(secondsInASpan/r.timeFor(1).Seconds()), int(enoughBytes/inside.rate())))
	var growth heap.Growth
	var site string
	err := s.with(ctx, true, func(ctx context.Context, l *launch) error {
		w, err := k.begin(ctx, s, l)
		if err != nil || l.watch == nil {
			return cmp.Or(err, l.blind)
		}
		growth, err = l.gauge.Compare(ctx, func() error { return w.do(ctx, count) }, func() []int { return pidsOf(l.serving()) })
		if err == nil { // a holder is worth having without its line
			few := wholeCycles(count / 5)
			site, _ = l.gauge.Site(ctx, func() error { return w.do(ctx, few) }, inside.rate()*float64(few))
		}
		return err
	})
	if err != nil {
		r.doubt = "The heap's objects could not be compared: " + strings.TrimPrefix(err.Error(), "connect: ") + "."
		return true
	}
	expected := inside.rate() * float64(count)
	holder := cmp.Or(growth.Keeping(expected), &heap.Holder{})
	growsInBoth := func(gains [2]int64) bool { return float64(min(gains[0], gains[1])) > expected/4 }
	switch {
	case holder.Bounded && float64(holder.Grew[1]) > expected/2:
		r.doubt = "The server was still filling " + holder.Name + ", which has a fixed capacity."
		return false
	case !growsInBoth(growth.Grew) && !growsInBoth(holder.Grew) && inside.total() < beyondDoubt:
		r.doubt = "In a second launch no object grew."
		return false
	}
	found.Holder, found.Path, found.Site = holder.Name, holder.Path, site
	if names := growth.NamesAbove(expected / 10); len(names) > 1 && inside.released() > inside.gained()/10 {
		// Some of the growth expires, and this launch is too short to show which part.
		found.Holder, found.Path, found.Site = strings.Join(names, " or "), "", ""
	}
	return true
}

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
