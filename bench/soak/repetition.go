package soak

import (
	"context"
	"math"
	"time"

	"github.com/mcpfine/mcpfine/bench/record"
)

// repetition is one workload in one launch, with samples of the server's resource usage along the way.
type repetition struct {
	record.Repetition
	*work
	meter    meter
	cache    cacheBounds
	progress func(doing string, done, total int)
	started  time.Time
	// mayEndEarly is true unless the user has set the duration.
	mayEndEarly bool
	// beforePause is the number of samples taken before the workload paused, or 0 if it did not pause.
	beforePause int
	// isRetested is true once the workload has resumed after the pause, to see whether memory grows any further.
	isRetested bool
	// isCapped is true if the workload stopped because the server reached its memory cap or came close to it.
	isCapped bool
	// snapshotNote explains why the heap snapshots of the second launch did not identify a leak.
	snapshotNote string
}

// meter reads the resource usage of a running server.
type meter interface {
	sample(context.Context) (record.SoakSample, error)
	// garbageAllowed returns how much memory the server may gain before its GC runs, given its memory at the start.
	garbageAllowed(start float64) float64
	isNearMemoryCap() bool
	// hasTooManyHandles reports whether more file descriptors or processes would harm the server or the machine.
	hasTooManyHandles() bool
}

// run repeats the workload for length, or up to maxCount operations. It runs longer only if something is growing.
func (r *repetition) run(ctx context.Context, length time.Duration, maxCount int) error {
	r.started = time.Now()
	for _, fraction := range []float64{0.2, 0.3, 0.4, 0.5, 0.7} {
		if !r.mayEndEarly {
			break
		}
		if err := r.repeatFor(ctx, time.Duration(fraction*float64(length)), maxCount); err != nil || r.isClearlyFlat(fraction) {
			return err
		}
	}
	err := r.repeatFor(ctx, length, maxCount)
	if err == nil && r.isInDoubt() {
		err = r.repeatFor(ctx, 2*length, 2*maxCount)
	}
	if err == nil && r.memoryGrows() {
		err = r.fillCaches(ctx, length)
	}
	if err != nil {
		return err
	}
	switch {
	case r.memoryGrows() && r.hasFilledCaches() && !r.meter.hasTooManyHandles():
		return r.retestAfterExpiry(ctx)
	case r.descriptors().grows() || r.processes().grows():
		r.progress("waiting for files and processes to close", 0, 0)
		return r.pause(ctx, length/3)
	}
	return nil
}

func (r *repetition) repeatFor(ctx context.Context, length time.Duration, maxCount int) error {
	total, shown := int(math.Ceil(length.Seconds())), 0
	return r.repeatUntil(ctx, func() bool {
		if done := min(int(r.Seconds), total); done > shown {
			shown = done
			r.progress("repeating "+r.Of+"s", done, total)
		}
		return r.Seconds >= length.Seconds() || r.Count >= maxCount || r.mustStopAtCap()
	})
}

// mustStopAtCap reports whether growing memory is close to the cap. Stopping before the cap leaves room for the retest.
func (r *repetition) mustStopAtCap() bool {
	r.isCapped = r.isCapped || r.meter.isNearMemoryCap() && r.memoryGrows()
	return r.isCapped
}

// minSampleGap keeps the first samples of a fast server, each of which runs its GC, from taking longer than the workload.
const minSampleGap = 10 * time.Millisecond

// repeatUntil repeats the workload until isOver returns true. So that there are enough samples no matter when it stops, it takes
// one whenever the count has grown by an eighth. Within minSampleGap of the last sample, the count has to double instead.
func (r *repetition) repeatUntil(ctx context.Context, isOver func() bool) error {
	for len(r.Samples) <= minSamples || !isOver() && !r.meter.hasTooManyHandles() {
		from, since := r.Count, r.Seconds
		isDue := func() bool {
			return r.Count >= 2*from || r.Count >= from+from/8 && r.Seconds-since >= minSampleGap.Seconds()
		}
		for len(r.Samples) > 0 && (r.Count == from || !isDue() && !isOver()) {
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
