package load

import (
	"testing"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/testenv"
)

func TestTheHeadlineMentionsErrorsOnlyIfThereAreAny(t *testing.T) {
	load := &record.Load{Requests: 16_758, PerSecond: 3352, Latency: &record.Latency{P50MS: 0.251, P99MS: 0.943}}
	target := &record.Target{Name: "s", Load: load}
	const speed = "s handled 3,352 requests/s, with a median latency of 0.251 ms and a p99 of 0.943 ms."
	testenv.Equal(t, headline(target), speed)
	load.Errors = 12
	testenv.Equal(t, headline(target), speed+" 12 of 16,758 requests failed.")
}
