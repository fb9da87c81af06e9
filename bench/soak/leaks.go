package soak

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/mcpfine/mcpfine/bench/record"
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
		s.isFull = len(s.Target.Argv) == 0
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
	found := &record.SoakFinding{ID: k.id}
	if inHeap {
		inHeap = s.confirm(ctx, k, r, found)
	}
	if inside != nil && beyondHeap { // only if the heap does not account for it
		beyondHeap = outside.total() > 2*inside.total()+outside.leastTotal
	}
	r.Heap, r.Allocated = inside.kept(inHeap), outside.kept(beyondHeap)
	if !inHeap && !beyondHeap || k.id == leakAbandoned && s.isExplainedBySessions(r) {
		return nil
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
