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

// lookForLeaks repeats one workload. If the server exits, hangs or reaches its memory cap, the samples taken so far are still used.
func (s *soak) lookForLeaks(ctx context.Context, k workload) error {
	cache := cacheBounds{DefaultCacheSize, DefaultCacheTTL}
	if s.Soak.CacheSize != nil {
		cache.entries = *s.Soak.CacheSize
	}
	if s.Soak.CacheTTL != nil {
		cache.ttl = *s.Soak.CacheTTL
	}
	r := &repetition{
		Repetition:  record.Repetition{Of: k.of},
		cache:       cache,
		mayEndEarly: s.Soak.Duration == 0,
		progress:    s.progress,
	}
	var p *probe
	err := s.withLaunch(ctx, true, func(ctx context.Context, l *launch) (err error) {
		if l.watch == nil {
			return unsupportedError(l.watchErr.Error())
		}
		r.work, err = k.begin(ctx, s, l)
		if err != nil {
			return err
		}
		p = newProbe(l)
		r.meter = p
		if err := r.run(ctx, time.Duration(k.share*float64(s.duration)), k.maxCount); err != nil {
			return &wire.StepError{Step: "soak", Err: fmt.Errorf("after %s: %w", show.Plural(r.Count, k.of),
				cmp.Or(context.Cause(ctx), err))}
		}
		return nil
	})
	if unsupported, isUnsupported := errors.AsType[unsupportedError](err); isUnsupported {
		s.addNotTested(unsupported.Error(), k.id)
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
		s.Result.Warn(warning.HeapUnread, fmt.Sprintf("The server's heap could not be read (%v). mcpfine measured process memory "+
			"instead, which only reveals large leaks.", p.heapErr))
	}
	if s.evaluateMemory(ctx, k, r, p, err == nil) == leak && r.isCapped {
		err, s.isFull = nil, len(s.Target.Argv) == 0
	}
	s.evaluateCounts(r, p, err == nil)
	s.results.Repetitions = append(s.results.Repetitions, r.Repetition)
	return err
}

// evaluateMemory records the verdict on memory. An incomplete repetition can show a leak, but cannot rule one out.
func (s *soak) evaluateMemory(ctx context.Context, k workload, r *repetition, p *probe, isComplete bool) verdict {
	inside, outside := r.heap(), r.allocated()
	inHeap, beyondHeap := r.verdictOn(inside, isComplete), r.verdictOn(outside, isComplete)
	if inside != nil && outside.total() <= 2*inside.total()+outside.minTotal { // heap growth explains the growth in process memory
		beyondHeap = noLeak
	}
	if r.processes().accumulates() { // the memory belongs to the leaked processes
		inHeap, beyondHeap = noLeak, noLeak
	}
	found := record.SoakFinding{ID: k.id}
	if inHeap != noLeak && !s.confirm(ctx, k, r, &found) {
		inHeap = noLeak
	}
	r.Heap, r.Allocated = inside.retained(inHeap), outside.retained(beyondHeap)
	v := max(inHeap, beyondHeap)
	switch {
	case r.processes().accumulates() && r.memoryGrows():
		s.addNotTested("the server leaks processes, which hides any other memory growth; fix leak-children first", k.id)
	case v != noLeak && k.id == leakAbandoned && s.leaksAsMuchPerEndedSession(r):
		s.addNotTested("the server leaks about as much for sessions that are closed properly; fix leak-session first", k.id)
	case v == leak:
		found.Message = r.describeLeak(found, p.memoryCap)
		s.addFinding(found)
	case v == undecided:
		found.Message, found.Allowed = r.describeUndecided(found, k, isComplete), s.isAllowed(k.id)
		s.results.Inconclusive = append(s.results.Inconclusive, found)
	case isComplete:
		s.addPassed(k.id, "%s", r.describeNoLeak())
	}
	return v
}

func (s *soak) leaksAsMuchPerEndedSession(abandoned *repetition) bool {
	for _, ended := range s.results.Repetitions {
		if retained := ended.Telling(); ended.Of == record.OfSession && retained.IsLeak && abandoned.Telling().Bytes < 2*retained.Bytes {
			return true
		}
	}
	return false
}

// evaluateCounts records the verdicts on file descriptors and child processes.
func (s *soak) evaluateCounts(r *repetition, p *probe, isComplete bool) {
	evaluate := func(count *reading, id, noun, retainer string) {
		switch {
		case count.accumulates():
			s.addFinding(record.SoakFinding{ID: id, Holder: retainer, Message: r.describeHandleLeak(count, noun, retainer)})
		case count == nil && isComplete:
			s.addNotTested("the number of "+noun+" could not be read", id)
		case isComplete:
			s.addPassed(id, "No %s leaked in %s.", noun, show.Plural(r.Count, r.Of))
		}
	}
	evaluate(r.processes(), leakChildren, "processes", mostAdded(p.programs))
	if r.processes().accumulates() && r.descriptors().grows() {
		s.addNotTested("the server leaks processes, and each one has open files; fix leak-children first", leakDescriptors)
		return
	}
	evaluate(r.descriptors(), leakDescriptors, "file descriptors", mostAdded(p.open))
}
