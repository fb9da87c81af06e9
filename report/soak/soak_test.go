package soak

import (
	"testing"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/testenv"
)

func TestTheHeadlineDescribesTheWorstMemoryResult(t *testing.T) {
	repetitions := []record.Repetition{
		{Of: record.OfCall, Count: 4507, Heap: &record.Kept{Bytes: 3}},
		{Of: record.OfSession, Count: 900, Heap: &record.Kept{Bytes: 10_200}},
	}
	calls, sessions := []record.SoakFinding{{ID: "leak-call"}}, []record.SoakFinding{{ID: "leak-session", Holder: "transports"}}
	for want, soak := range map[string]record.Soak{
		"s leaks 10.2 kB per session, retained by transports.":                               {Clear: calls, Findings: sessions},
		"s grew by 10.2 kB per session over 900 sessions, which could be a leak or a cache.": {Clear: calls, Inconclusive: sessions},
		"": {Unseen: calls, Findings: []record.SoakFinding{{ID: "leak-children"}}},
	} {
		soak.Repetitions = repetitions
		testenv.Equal(t, headline(&record.Target{Name: "s", Soak: &soak}), want)
	}
	// If there is no leak, the verdict says so, and a headline would repeat it.
	testenv.Equal(t, headline(&record.Target{Name: "s", Soak: &record.Soak{Clear: calls, Repetitions: repetitions}}), "")
}
