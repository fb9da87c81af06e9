package soak

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/bench/soak/internal/heap"
	"github.com/mcpfine/mcpfine/internal/client/wire"
	"github.com/mcpfine/mcpfine/internal/show"
)

// lookForLeaks keeps what was measured if the server dies, hangs or reaches its cap.
func (s *soak) lookForLeaks(ctx context.Context, k kind) error {
	r := &repetition{Repetition: record.Repetition{Of: k.of}}
	err := s.with(ctx, true, func(ctx context.Context, l *launch) error { return s.repeatIn(ctx, l, k, r) })
	if refused, isLawful := errors.AsType[notPossible](err); isLawful {
		s.cannotSee(refused.Error(), k.id)
		return nil
	}
	if len(r.Samples) < 2 {
		return err
	}
	r.Calls = r.calls
	capped, isCapped := errors.AsType[capError](err)
	memory := s.judgeMemory(ctx, k, r)
	if memory != nil && isCapped {
		memory.Message += fmt.Sprintf(" The run stopped at the cap of %s.", show.Bytes(capped.bytes))
		err = nil
	}
	if memory != nil {
		s.find(*memory)
	} else if err == nil {
		s.clear(k.id, "%s", r.whyNoLeak())
	}
	s.judgeCount(r, r.descriptors(), leakDescriptors, "descriptors", mostAdded(r.open), err == nil)
	s.judgeCount(r, r.processes(), leakChildren, "processes", mostAdded(r.programs), err == nil)
	s.seen.Repetitions = append(s.seen.Repetitions, r.Repetition)
	return err
}

func (s *soak) repeatIn(ctx context.Context, l *launch, k kind, r *repetition) (err error) {
	if l.watch == nil {
		return notPossible(l.blind.Error())
	}
	r.launch = l
	r.work, err = k.begin(ctx, s, l)
	if err != nil {
		return err
	}
	progress := func(done, total int) { s.step.Progress(s.Result.Name+": repeating the "+k.of, done, total) }
	length := time.Duration(k.share * float64(s.duration))
	r.attach()
	err = r.repeat(ctx, length, k.most, progress)
	if err == nil && r.isInDoubt() {
		err = r.repeat(ctx, 2*length, 2*k.most, progress)
	}
	if err != nil {
		return &wire.StepError{Step: "soak", Err: fmt.Errorf("after %s: %w", show.Plural(r.Count, k.of), cmp.Or(context.Cause(ctx), err))}
	}
	if !r.growsAnywhere() {
		return nil
	}
	s.tell("waiting for it to let go")
	return r.rest(ctx, s.duration/3)
}

// judgeMemory is nil if nothing leaks.
func (s *soak) judgeMemory(ctx context.Context, k kind, r *repetition) *record.SoakFinding {
	inside, outside := r.heap(), r.allocated()
	inHeap, beyondHeap := inside.leaks(), outside.leaks()
	var holder *heap.Holder
	if inHeap {
		holder, inHeap = s.confirm(ctx, k, r, inside)
	}
	if inside != nil && beyondHeap { // only if the heap does not account for it
		beyondHeap = outside.total() > 2*inside.total()+outside.leastTotal
	}
	r.Heap, r.Allocated = inside.kept(inHeap), outside.kept(beyondHeap)
	if !inHeap && !beyondHeap || k.id == leakAbandoned && s.isExplainedBySessions(r) {
		return nil
	}
	found := &record.SoakFinding{ID: k.id}
	if holder != nil && inHeap {
		found.Holder, found.Path, found.Site = holder.Name, holder.Path, holder.Site
	}
	found.Message = r.describeLeak(found)
	return found
}

// isExplainedBySessions is true where a session that is ended keeps about as much.
func (s *soak) isExplainedBySessions(abandoned *repetition) bool {
	for _, ended := range s.seen.Repetitions {
		if kept := ended.Telling(); ended.Of == record.OfSession && kept.IsLeak && abandoned.Telling().Bytes < 2*kept.Bytes {
			s.cannotSee("it keeps as much for a session that is ended; mend that first", leakAbandoned)
			return true
		}
	}
	return false
}

// confirm does the work again in a new launch, and compares the heap's objects. That is a second method, and it names the holder.
// It has a launch of its own because a snapshot itself takes memory.
func (s *soak) confirm(ctx context.Context, k kind, r *repetition, inside *reading) (holder *heap.Holder, isLeak bool) {
	const mostInASpan, enoughBytes = 1000, 10e6
	s.tell("looking for what keeps the memory")
	count := min(mostInASpan, r.Count/6, int(enoughBytes/inside.rate()))
	count = (count/r.cycle + 1) * r.cycle
	var census heap.Census
	err := s.with(ctx, true, func(ctx context.Context, l *launch) error {
		w, err := k.begin(ctx, s, l)
		if err != nil || l.watch == nil {
			return cmp.Or(err, l.blind)
		}
		l.gauge.Attach(pidsOf(l.serving()))
		census, err = l.gauge.Compare(ctx, func() (err error) {
			for done, more := 0, 0; done < count && err == nil; done += more {
				more, err = w.pass(ctx)
			}
			return err
		})
		return err
	})
	if err != nil {
		r.doubt = "The heap's objects could not be compared: " + strings.TrimPrefix(err.Error(), "connect: ") + "."
		return nil, true
	}
	expected := inside.rate() * float64(count)
	holder = census.Keeping(expected)
	switch {
	case holder != nil && holder.Bounded && float64(holder.Grew[1]) > expected/2:
		r.doubt = "It was still filling " + holder.Name + ", which has a fixed capacity."
		return nil, false
	case holder == nil && float64(min(census.Grew[0], census.Grew[1])) < expected/4 && inside.total() < beyondDoubt:
		r.doubt = "In a second launch no object grew."
		return nil, false
	}
	return holder, true
}

// judgeCount is for descriptors and processes. A repetition that broke off can show a fault, and cannot rule one out.
func (s *soak) judgeCount(r *repetition, count *reading, id, noun, holder string, isWhole bool) {
	switch {
	case count.leaks():
		s.find(record.SoakFinding{ID: id, Holder: holder, Message: r.describePile(count, noun, holder)})
	case count == nil && isWhole:
		s.cannotSee("they cannot be read here", id)
	case isWhole:
		s.clear(id, "None piled up in %s.", show.Plural(r.Count, r.Of))
	}
}
