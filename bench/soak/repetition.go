package soak

import (
	"cmp"
	"context"
	"math"
	"time"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/client/proc"
	"github.com/mcpfine/mcpfine/internal/client/wire"
	"github.com/mcpfine/mcpfine/internal/clock"
)

// repetition is one kind of work in one launch, with what the server held along the way.
type repetition struct {
	record.Repetition
	*launch
	*work
	// first are the processes whose memory is read. Those that a call starts are counted, and not weighed.
	first []proc.Watched
	// open and programs name the descriptors and the processes, at the first sample and at the latest.
	open, programs [2]map[string]int
	// rested is a sample after the server was left alone for a while, and expired what the server then said of the first piece.
	rested  *record.SoakSample
	restFor time.Duration
	expired bool
	// doubt is what the second launch said, where it named no holder.
	doubt string
}

// Beyond so many more, the machine would suffer.
const (
	mostProcesses   = 200
	mostDescriptors = 10_000
)

// attach settles which processes are read.
func (r *repetition) attach() {
	r.first = r.serving()
	if r.gauge != nil {
		r.gauge.Attach(pidsOf(r.first))
		r.Runtime = r.gauge.Runtime()
	}
}

// repeat goes on until the work has taken so long in all, or has been done so often. It takes a sample whenever the count has grown
// by an eighth, so that the later spans have enough wherever it has to stop.
func (r *repetition) repeat(ctx context.Context, length time.Duration, most int, progress func(done, total int)) error {
	isOver := func() bool { return r.Seconds >= length.Seconds() || r.Count >= most }
	for len(r.Samples) <= fewestSamples || !isOver() && !r.hasPiledUp() {
		for from := r.Count; len(r.Samples) > 0 && (r.Count == from || r.Count < from+from/8 && !isOver()); {
			started, before := time.Now(), int(r.Seconds)
			count, err := r.pass(ctx)
			if err != nil {
				return err
			}
			r.Count, r.Seconds = r.Count+count, r.Seconds+time.Since(started).Seconds()
			if int(r.Seconds) > before {
				total := int(math.Ceil(length.Seconds()))
				progress(min(int(r.Seconds), total), total)
			}
		}
		sample, err := r.sample(ctx)
		if err != nil {
			return err
		}
		r.Samples = append(r.Samples, sample)
	}
	return nil
}

func (r *repetition) hasPiledUp() bool {
	first, last := r.Samples[0], r.Samples[len(r.Samples)-1]
	manyDescriptors := first.Descriptors != nil && last.Descriptors != nil && *last.Descriptors-*first.Descriptors > mostDescriptors
	return manyDescriptors || last.Processes-first.Processes > mostProcesses
}

// sample reads the heap first, since a collection also closes what nothing refers to.
func (r *repetition) sample(ctx context.Context) (record.SoakSample, error) {
	sample := record.SoakSample{Count: r.Count}
	if r.Runtime != "" {
		size, err := r.gauge.Size(ctx)
		if err == nil {
			sample.HeapBytes = &size
		} else { // the next request shows whether the server itself is well
			r.Runtime = ""
		}
	}
	members := r.serving()
	if len(members) == 0 || ctx.Err() != nil {
		return sample, cmp.Or(context.Cause(ctx), wire.ErrClosed)
	}
	open, programs := map[string]int{}, map[string]int{"unreaped children": proc.Zombies(pidsOf(members))}
	for _, member := range members {
		programs[member.Name]++
	}
	for _, member := range r.first {
		if descriptors, err := proc.Descriptors(member.PID); err == nil {
			for name, count := range descriptors {
				open[name] += count
			}
			sample.Descriptors = new(sum(open))
		}
	}
	sample.AllocatedBytes, sample.Processes = allocatedBy(r.first), sum(programs)
	if len(r.Samples) == 0 {
		r.open[0], r.programs[0] = open, programs
	}
	r.open[1], r.programs[1] = open, programs
	return sample, nil
}

// rest leaves the server alone, so that what it keeps only for a time can go.
func (r *repetition) rest(ctx context.Context, length time.Duration) error {
	if err := clock.Sleep(ctx, length); err != nil {
		return err
	}
	sample, err := r.sample(ctx)
	if err == nil {
		r.rested, r.restFor, r.expired = &sample, length, r.hasExpired != nil && r.hasExpired(ctx)
	}
	return err
}

func sum(tally map[string]int) (total int) {
	for _, count := range tally {
		total += count
	}
	return total
}

// mostAdded names what makes up most of the gain of a tally, if anything does.
func mostAdded(tallies [2]map[string]int) string {
	for name, count := range tallies[1] {
		if 2*(count-tallies[0][name]) > sum(tallies[1])-sum(tallies[0]) {
			return name
		}
	}
	return ""
}
