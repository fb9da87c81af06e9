package why

import (
	"math"
	"strconv"
	"testing"

	"pgregory.net/rapid"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/bench/why/internal/trace"
)

func TestFittedUsesSumToTheStartUp(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		uses := map[trace.Use]float64{}
		for i, ms := range rapid.SliceOfN(rapid.Float64Range(0.001, 5000), 1, 20).Draw(t, "times") {
			part := trace.Part{Name: strconv.Itoa(i), Kind: rapid.SampledFrom(record.PartKinds()).Draw(t, "kind")}
			uses[trace.Use{Part: part, Slowed: rapid.Bool().Draw(t, "slowed")}] = ms
		}
		total, sum := rapid.Float64Range(0.1, 50000).Draw(t, "total"), 0.0
		for _, ms := range fit(uses, total) {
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

func TestOverheadComesOutOfWhatTheProfilerSlows(t *testing.T) {
	wait := trace.Use{Part: trace.Part{Kind: record.PartWaiting}}
	boot := trace.Use{Part: trace.Part{Kind: record.PartRuntime}}
	work := trace.Use{Part: trace.Part{Kind: record.PartPackage}, Slowed: true}
	if got := fit(map[trace.Use]float64{wait: 200, boot: 40, work: 400}, 540); got[wait] != 200 || got[boot] != 40 || got[work] != 300 {
		t.Error(got)
	}
}
