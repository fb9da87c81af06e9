package soak

import (
	"context"
	"math"
	"time"

	"github.com/mcpfine/mcpfine/bench/record"
)

// repetition is one kind of work in one launch, with samples of what the server held along the way.
type repetition struct {
	record.Repetition
	*work
	meter    meter
	cache    cacheBounds
	progress func(doing string, done, total int)
	started  time.Time
	// beforePause is the number of samples that were taken before the work paused, or 0 if it did not pause.
	beforePause int
	// isRetested is true once the work was resumed after the pause, to see whether the memory grows any further.
	isRetested bool
	// isCapped is true if the work ended because the server reached its memory cap, or came close to it.
	isCapped bool
	// doubt is what the second launch showed, if it named no holder.
	doubt string
}

// meter reads a running server.
type meter interface {
	sample(context.Context) (record.SoakSample, error)
	// garbageAllowed is how much memory the server may gain before its GC runs, given what it had at the start.
	garbageAllowed(start float64) float64
	isNearMemoryCap() bool
	// hasPiledUp is true if more file descriptors or processes would harm the server or the machine.
	hasPiledUp() bool
}

// run repeats the work for a length of time, or up to a count. It goes on only if something grows.
func (r *repetition) run(ctx context.Context, length time.Duration, most int) error {
	r.started = time.Now()
	err := r.repeatFor(ctx, length, most)
	if err == nil && r.isInDoubt() {
		err = r.repeatFor(ctx, 2*length, 2*most)
	}
	if err == nil && r.memoryGrows() {
		err = r.fillCaches(ctx, length)
	}
	if err != nil {
		return err
	}
	switch {
	case r.memoryGrows() && r.hasFilledCaches() && !r.meter.hasPiledUp():
		return r.retestAfterExpiry(ctx)
	case r.descriptors().grows() || r.processes().grows():
		r.progress("waiting for files and processes to close", 0, 0)
		return r.pause(ctx, length/3)
	}
	return nil
}

func (r *repetition) repeatFor(ctx context.Context, length time.Duration, most int) error {
	total, shown := int(math.Ceil(length.Seconds())), 0
	return r.repeatUntil(ctx, func() bool {
		if done := min(int(r.Seconds), total); done > shown {
			shown = done
			r.progress("repeating the "+r.Of, done, total)
		}
		return r.Seconds >= length.Seconds() || r.Count >= most || r.mustStopAtCap()
	})
}

// mustStopAtCap stops growth a little before the memory cap, which leaves room for the retest.
func (r *repetition) mustStopAtCap() bool {
	r.isCapped = r.isCapped || r.meter.isNearMemoryCap() && r.memoryGrows()
	return r.isCapped
}

// repeatUntil takes a sample whenever the count has grown by an eighth, so that there are enough samples wherever it stops.
func (r *repetition) repeatUntil(ctx context.Context, isOver func() bool) error {
	for len(r.Samples) <= fewestSamples || !isOver() && !r.meter.hasPiledUp() {
		for from := r.Count; len(r.Samples) > 0 && (r.Count == from || r.Count < from+from/8 && !isOver()); {
			started := time.Now()
			count, err := r.pass(ctx)
			if err != nil {
				return err
			}
			r.Count, r.Seconds = r.Count+count, r.Seconds+time.Since(started).Seconds()
		}
		if err := r.addSample(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (r *repetition) addSample(ctx context.Context) error {
	sample, err := r.meter.sample(ctx)
	if err == nil {
		sample.Count = r.Count
		r.Samples = append(r.Samples, sample)
	}
	return err
}
