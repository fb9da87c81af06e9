package why

import (
	"math"
	"strconv"
	"testing"

	"pgregory.net/rapid"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/bench/why/internal/trace"
)

func TestFittedBucketsSumToTheStartupTime(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		buckets := map[trace.Bucket]float64{}
		for i, ms := range rapid.SliceOfN(rapid.Float64Range(0.001, 5000), 1, 20).Draw(t, "times") {
			part := trace.Part{Name: strconv.Itoa(i), Kind: rapid.SampledFrom(record.PartKinds()).Draw(t, "kind")}
			buckets[trace.Bucket{Part: part, Slowed: rapid.Bool().Draw(t, "slowed")}] = ms
		}
		total, sum := rapid.Float64Range(0.1, 50000).Draw(t, "total"), 0.0
		for _, ms := range fit(buckets, total) {
			sum += ms
			if !(ms > 0) {
				t.Fatal(ms)
			}
		}
		if math.Abs(sum-total) > 1e-6 {
			t.Fatal(sum)
		}
	})
}

func TestOverheadIsSubtractedFromWorkThatTheProfilerSlows(t *testing.T) {
	wait := trace.Bucket{Part: trace.Part{Kind: record.PartWaiting}}
	boot := trace.Bucket{Part: trace.Part{Kind: record.PartRuntime}}
	work := trace.Bucket{Part: trace.Part{Kind: record.PartPackage}, Slowed: true}
	if got := fit(map[trace.Bucket]float64{wait: 200, boot: 40, work: 400}, 540); got[wait] != 200 || got[boot] != 40 || got[work] != 300 {
		t.Error(got)
	}
}
