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
	"github.com/mcpfine/mcpfine/internal/warning"
)

// lookForLeaks repeats one kind of work. It keeps what was measured if the server dies, hangs or reaches its memory cap.
func (s *soak) lookForLeaks(ctx context.Context, k kind) error {
	r := &repetition{
		Repetition: record.Repetition{Of: k.of},
		cache:      cacheBounds{*cmp.Or(s.Soak.CacheSize, new(DefaultCacheSize)), *cmp.Or(s.Soak.CacheTTL, new(DefaultCacheTTL))},
		progress:   func(doing string, done, total int) { s.step.Progress(s.Result.Name+": "+doing, done, total) },
	}
	var p *probe
	err := s.with(ctx, true, func(ctx context.Context, l *launch) (err error) {
		if l.watch == nil {
			return notPossible(l.blind.Error())
		}
		r.work, err = k.begin(ctx, s, l)
		if err != nil {
			return err
		}
		p = newProbe(l)
		r.meter = p
		if err := r.run(ctx, time.Duration(k.share*float64(s.duration)), k.most); err != nil {
			return &wire.StepError{Step: "soak", Err: fmt.Errorf("after %s: %w", show.Plural(r.Count, k.of),
				cmp.Or(context.Cause(ctx), err))}
		}
		return nil
	})
	if refused, isRefused := errors.AsType[notPossible](err); isRefused {
		s.cannotSee(refused.Error(), k.id)
		return nil
	}
	if len(r.Samples) < 2 {
		return err
	}
	r.Calls, r.Runtime = r.calls, p.runtime
	if _, isCap := errors.AsType[capError](err); isCap {
		r.isCapped = true
	}
	if p.heapErr != nil && err == nil {
		s.Result.Warn(warning.HeapUnread, fmt.Sprintf("The server's heap could not be read (%v). Its memory was watched from outside "+
			"instead, which finds only large leaks.", p.heapErr))
	}
	if s.judgeMemory(ctx, k, r, p, err == nil) == leak && r.isCapped {
		err, s.isFull = nil, len(s.Target.Argv) == 0
	}
	s.judgeCounts(r, p, err == nil)
	s.seen.Repetitions = append(s.seen.Repetitions, r.Repetition)
	return err
}

// judgeMemory records the verdict on memory. A repetition that is not whole can show a leak, but cannot rule one out.
func (s *soak) judgeMemory(ctx context.Context, k kind, r *repetition, p *probe, isWhole bool) verdict {
	inside, outside := r.heap(), r.allocated()
	inHeap, beyondHeap := r.verdictOn(inside, isWhole), r.verdictOn(outside, isWhole)
	if inside != nil && outside.total() <= 2*inside.total()+outside.leastTotal { // the heap accounts for it
		beyondHeap = noLeak
	}
	if r.processes().pilesUp() { // the memory is that of the leaked processes
		inHeap, beyondHeap = noLeak, noLeak
	}
	found := record.SoakFinding{ID: k.id}
	if inHeap != noLeak && !s.confirm(ctx, k, r, &found) {
		inHeap = noLeak
	}
	r.Heap, r.Allocated = inside.kept(inHeap), outside.kept(beyondHeap)
	v := max(inHeap, beyondHeap)
	switch {
	case r.processes().pilesUp() && r.memoryGrows():
		s.cannotSee("the server leaks processes, which hides any other growth of its memory; fix that first", k.id)
	case v != noLeak && k.id == leakAbandoned && s.leaksAsMuchPerEndedSession(r):
		s.cannotSee("the server leaks as much for a session that the client has ended; fix that first", k.id)
	case v == leak:
		found.Message = r.describeLeak(found, p.memoryCap)
		s.find(found)
	case v == undecided:
		found.Message, found.Allowed = r.describeUndecided(found, k, isWhole), s.isAllowed(k.id)
		s.seen.Inconclusive = append(s.seen.Inconclusive, found)
	case isWhole:
		s.clear(k.id, "%s", r.whyNoLeak())
	}
	return v
}

func (s *soak) leaksAsMuchPerEndedSession(abandoned *repetition) bool {
	for _, ended := range s.seen.Repetitions {
		if kept := ended.Telling(); ended.Of == record.OfSession && kept.IsLeak && abandoned.Telling().Bytes < 2*kept.Bytes {
			return true
		}
	}
	return false
}

// judgeCounts records the verdicts on file descriptors and processes.
func (s *soak) judgeCounts(r *repetition, p *probe, isWhole bool) {
	judge := func(count *reading, id, noun, holder string) {
		switch {
		case count.pilesUp():
			s.find(record.SoakFinding{ID: id, Holder: holder, Message: r.describePile(count, noun, holder)})
		case count == nil && isWhole:
			s.cannotSee("they cannot be read here", id)
		case isWhole:
			s.clear(id, "None piled up in %s.", show.Plural(r.Count, r.Of))
		}
	}
	judge(r.processes(), leakChildren, "processes", mostAdded(p.programs))
	if r.processes().pilesUp() && r.descriptors().grows() {
		s.cannotSee("the server leaks processes, and each has files open; fix that first", leakDescriptors)
		return
	}
	judge(r.descriptors(), leakDescriptors, "file descriptors", mostAdded(p.open))
}
