package soak

import (
	"context"
	"math"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/testenv"
)

// fakeServer adds one cache entry and leaks some bytes in each call. The tests run it on a fake clock, with the default settings.
type fakeServer struct {
	callTime    time.Duration
	entry, leak int64
	// capacity and ttl bound the cache. With sweeps, expired entries are dropped only once per TTL.
	capacity int
	ttl      time.Duration
	sweeps   bool
	// isOpaque hides the heap, so that only peak memory is visible, as with most allocators.
	isOpaque bool

	added       []time.Time
	calls, peak int64
	lastSweep   time.Time
}

func (f *fakeServer) usage() int64 {
	now := time.Now()
	if f.sweeps {
		f.lastSweep = f.lastSweep.Add(now.Sub(f.lastSweep).Truncate(f.ttl))
		now = f.lastSweep
	}
	for len(f.added) > 0 && (f.capacity > 0 && len(f.added) > f.capacity || f.ttl > 0 && now.Sub(f.added[0]) >= f.ttl) {
		f.added = f.added[1:]
	}
	usage := int64(len(f.added))*f.entry + f.calls*f.leak
	f.peak = max(f.peak, usage)
	return usage
}

func (f *fakeServer) call(context.Context) (int, error) {
	time.Sleep(f.callTime)
	f.added, f.calls = append(f.added, time.Now()), f.calls+1
	f.usage()
	return 1, nil
}

func (f *fakeServer) sample(context.Context) (record.SoakSample, error) {
	sample := record.SoakSample{HeapBytes: new(f.usage()), AllocatedBytes: 5e7 + f.peak, Processes: 1}
	if f.isOpaque {
		sample.HeapBytes = nil
	}
	return sample, nil
}

func (f *fakeServer) garbageAllowed(float64) float64 { return 0 }
func (f *fakeServer) isNearMemoryCap() bool          { return f.usage() > 750e6 }
func (f *fakeServer) hasTooManyHandles() bool        { return false }

func soakFake(t *testing.T, f fakeServer, length time.Duration) (r *repetition, v verdict, took time.Duration) {
	synctest.Test(t, func(t *testing.T) {
		f.lastSweep = time.Now()
		r = &repetition{
			Repetition: record.Repetition{Of: record.OfCall}, work: &work{pass: f.call, passSize: 1, cycle: 1, skipSlowCalls: func() {}},
			meter: &f, cache: cacheBounds{DefaultCacheSize, DefaultCacheTTL}, progress: func(string, int, int) {},
			mayEndEarly: true,
		}
		testenv.Check(t, r.run(t.Context(), length, math.MaxInt/2))
		inHeap, outside := r.verdictOn(r.heap(), true), r.verdictOn(r.allocated(), true)
		r.Heap, r.Allocated = r.heap().retained(inHeap), r.allocated().retained(outside)
		v, took = max(inHeap, outside), time.Since(r.started)
	})
	return r, v, took
}

func drawServer(r *rapid.T) (fakeServer, time.Duration) {
	return fakeServer{
		callTime: time.Duration(rapid.IntRange(2000, 10_000).Draw(r, "microseconds per call")) * time.Microsecond,
		isOpaque: rapid.Bool().Draw(r, "opaque"),
	}, rapid.SampledFrom([]time.Duration{briefDuration, DefaultDuration}).Draw(r, "duration")
}

func TestAnOrdinaryCacheIsNotALeak(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		f, length := drawServer(r)
		f.entry = rapid.Int64Range(100, 70_000).Draw(r, "entry")
		if rapid.Bool().Draw(r, "LRU") {
			f.capacity = DefaultCacheSize - rapid.IntRange(0, DefaultCacheSize-1).Draw(r, "fewer entries")
		} else {
			f.ttl = DefaultCacheTTL - time.Duration(rapid.IntRange(0, 59).Draw(r, "fewer seconds"))*time.Second
			f.sweeps = rapid.Bool().Draw(r, "sweeps")
		}
		if _, v, _ := soakFake(t, f, length); v != noLeak {
			r.Fatalf("the verdict is %d", v)
		}
	})
}

func TestALeakIsFoundAtItsRate(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		f, length := drawServer(r)
		f.leak = rapid.Int64Range(30_000, 2e6).Draw(r, "leak")
		if !f.isOpaque {
			f.leak /= rapid.Int64Range(1, 30).Draw(r, "smaller by")
		}
		if got, v, took := soakFake(t, f, length); v != leak || math.Abs(got.Telling().Bytes/float64(f.leak)-1) > 0.01 ||
			took > 3*time.Minute {
			r.Fatalf("the verdict is %d after %v, with %+v", v, took, got.Telling())
		}
	})
}

func TestALeakBesideACacheIsFound(t *testing.T) {
	for name, f := range map[string]fakeServer{
		"LRU":                      {callTime: 3 * time.Millisecond, entry: 2000, leak: 200, capacity: 10_000},
		"TTL":                      {callTime: time.Millisecond, entry: 1000, leak: 1000, ttl: time.Minute},
		"TTL, process memory only": {callTime: time.Millisecond, entry: 5000, leak: 5000, ttl: time.Minute, isOpaque: true},
	} {
		if _, v, _ := soakFake(t, f, DefaultDuration); v != leak {
			t.Errorf("%s: the verdict is %d", name, v)
		}
	}
}

func TestACleanServerTakesNoLongerThanItsDuration(t *testing.T) {
	_, v, took := soakFake(t, fakeServer{callTime: 5 * time.Millisecond}, briefDuration)
	testenv.Equal(t, v, noLeak)
	if took > briefDuration+10*time.Millisecond {
		t.Errorf("it took %v", took)
	}
}

func TestAFastServerOnlyEndsEarlyIfTheFullDurationWouldFindNoLeak(t *testing.T) {
	const fast = 200 * time.Microsecond
	for _, c := range []struct {
		server fakeServer
		want   verdict
		took   time.Duration
	}{
		{fakeServer{callTime: fast}, noLeak, DefaultDuration / 5},
		{fakeServer{callTime: fast, leak: 8}, noLeak, DefaultDuration / 5},
		{fakeServer{callTime: fast, isOpaque: true}, noLeak, DefaultDuration / 2},
		{fakeServer{callTime: fast, leak: 40}, leak, 0},
		{fakeServer{callTime: fast, leak: 120, isOpaque: true}, leak, 0},
	} {
		if _, v, took := soakFake(t, c.server, DefaultDuration); v != c.want || v == noLeak && took.Round(time.Second/10) != c.took {
			t.Errorf("%+v: the verdict is %d after %v", c.server, v, took)
		}
	}
}

func TestSlowCallsAreInconclusiveUntilTheSuggestedDuration(t *testing.T) {
	for want, f := range map[verdict]fakeServer{
		leak:   {callTime: 50 * time.Millisecond, leak: 10_000},
		noLeak: {callTime: 50 * time.Millisecond, entry: 10_000, capacity: DefaultCacheSize},
	} {
		r, v, _ := soakFake(t, f, DefaultDuration)
		if message := r.describeUndecided(record.SoakFinding{}, callWorkload, true); v != undecided ||
			!strings.Contains(message, "--duration 12m") {
			t.Errorf("the verdict is %d: %s", v, message)
		}
		_, v, _ = soakFake(t, f, 12*time.Minute)
		testenv.Equal(t, v, want)
	}
}

func TestRemovingACachesBoundIsARegression(t *testing.T) {
	base, _, _ := soakFake(t, fakeServer{callTime: 5 * time.Millisecond, entry: 1000, capacity: DefaultCacheSize}, briefDuration)
	head, _, _ := soakFake(t, fakeServer{callTime: 5 * time.Millisecond, entry: 1000}, briefDuration)
	if !head.Heap.IsLeak || !differ(base.Heap, head.Heap) {
		t.Errorf("base retains %+v, and head %+v", base.Heap, head.Heap)
	}
}

func TestTheHeadlineDescribesEachFailedCheck(t *testing.T) {
	target := &record.Target{Soak: &record.Soak{
		Findings: []record.SoakFinding{{ID: leakSession}, {ID: idleCPU, Allowed: true}, {ID: leakDescriptors}},
		Repetitions: []record.Repetition{
			{Of: record.OfCall, Heap: &record.Kept{Bytes: 3}},
			{Of: record.OfSession, Heap: &record.Kept{Bytes: 10_200, IsLeak: true}},
		},
	}}
	testenv.Equal(t, findings(target)[0].Headline, "memory leak of 10.2 kB per session; file descriptor leak")
	for _, id := range IDs {
		if problems[id] == "" {
			t.Errorf("%s has no description", id)
		}
	}
}

func TestGrowthExplainedByAHeapCacheIsNotInconclusive(t *testing.T) {
	side := func(heap *record.Kept, allocated float64) *record.Target {
		return &record.Target{Soak: &record.Soak{Repetitions: []record.Repetition{{
			Of: record.OfCall, Count: 25000, Heap: heap, Allocated: &record.Kept{Bytes: allocated, IntervalBytes: []float64{1,
				2 * allocated}},
		}}}}
	}
	flat := &record.Kept{IntervalBytes: []float64{0, 20}}
	expired := &record.Kept{IntervalBytes: []float64{0, 1400}}
	testenv.Equal(t, unconfirmedGrowth(side(flat, 164), side(expired, 1320)), "")
	testenv.Equal(t, unconfirmedGrowth(side(flat, 164), side(flat, 1320)) != "", true)
}
