package calls

import (
	"math"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/testenv"
)

func at(ms int) time.Time { return time.UnixMilli(int64(1e6 + ms)) }

func TestWorkComesFirstAndParallelRequestsShareTheRest(t *testing.T) {
	a, b, work := bucketOf("a", record.PartRequest), bucketOf("b", record.PartRequest), bucketOf("f", record.PartOwn)
	got := divide(at(0), at(100), []span{{at(10), at(70), a}, {at(30), at(50), b}, {at(60), at(80), work}})
	testenv.Equal(t, got, map[bucket]float64{a: 40, b: 10, work: 20, waiting: 30})
}

func TestThePartsAddUpToTheCall(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		length := rapid.IntRange(1, 100).Draw(t, "length")
		spans := rapid.SliceOf(rapid.Custom(func(t *rapid.T) span {
			from, kind := rapid.IntRange(-50, 150).Draw(t, "from"), rapid.SampledFrom(record.CallPartKinds()).Draw(t, "kind")
			return span{at(from), at(from + rapid.IntRange(0, 100).Draw(t, "ms")), bucketOf(kind, kind)}
		})).Draw(t, "spans")
		left := float64(length)
		for _, ms := range divide(at(0), at(length), spans) {
			left -= ms
		}
		if math.Abs(left) > 1e-9 {
			t.Fatalf("%g ms are left", left)
		}
	})
}
