package load

import (
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/client/wire"
	"github.com/mcpfine/mcpfine/internal/clock"
)

const (
	sampledResults = 100
	sampledBytes   = 64 << 20
	noticeableLag  = 5 * time.Millisecond
)

// tally accumulates responses, in memory that does not grow with their number.
type tally struct {
	lock sync.Mutex
	*group
	// tools lists the distinct tools that are called, and byTool has a group for each. A single tool shares the overall group.
	tools  []string
	byTool []*group
	// toolOf maps the index of each call to an index in tools.
	toolOf []int
	late   int
	// results is a uniform random sample of the results. Their tokens are counted after the load test.
	results []jsontext.Value

	lastAnswer time.Time
	silence    record.Stall
	// pausedUntil is when a rate-limiting server allows the next request, in Unix nanoseconds.
	pausedUntil atomic.Int64
}

// outcome is the result of one request.
type outcome struct {
	// tool is an index in tally.tools.
	tool  int
	reply *wire.Reply
	// failure is empty for a success.
	failure string
	err     error
}

func newTally(sliceLength time.Duration, asked []string) *tally {
	t := &tally{group: newGroup(sliceLength)}
	for _, name := range asked {
		if !slices.Contains(t.tools, name) {
			t.tools, t.byTool = append(t.tools, name), append(t.byTool, newGroup(sliceLength))
		}
		t.toolOf = append(t.toolOf, slices.Index(t.tools, name))
	}
	if len(t.tools) == 1 {
		t.byTool[0] = t.group
	}
	return t
}

func (t *tally) add(o outcome, s slot) {
	var ended time.Time
	if o.reply != nil {
		ended = o.reply.At
	} else {
		ended = clock.Now()
	}
	waited := ended.Sub(s.due)
	t.lock.Lock()
	defer t.lock.Unlock()
	t.group.add(o, s.position, waited)
	if len(t.byTool) > 1 {
		t.byTool[o.tool].add(o, s.position, waited)
	}
	if s.lag > noticeableLag {
		t.late++
	}
	if o.failure == "" {
		t.sample(o.reply.Result)
	}
	t.noteSilence(waited, ended, o.failure == timeout)
}

func (t *tally) endTurn(from, length, spent time.Duration) {
	t.group.endTurn(from, length, spent)
	if len(t.byTool) > 1 {
		for _, g := range t.byTool {
			g.endTurn(from, length, spent)
		}
	}
}

func (t *tally) neverAnswered() (names []string) {
	for i, g := range t.byTool {
		if g.requests > 0 && g.successes == 0 {
			names = append(names, t.tools[i])
		}
	}
	slices.Sort(names)
	return names
}

func (t *tally) summarizeTools() (tools []record.ToolLoad) {
	for i, g := range t.byTool {
		tool := record.ToolLoad{
			Tool: t.tools[i], Requests: g.requests, Errors: g.requests - g.successes, ErrorsByKind: g.errors, Latency: g.latency(),
		}
		if g != t.group {
			tool.Slices = g.summarizeSlices()
		}
		tools = append(tools, tool)
	}
	return tools
}

// noteSilence tracks the longest time during which a request was waiting and the server sent no response to any request.
func (t *tally) noteSilence(waited time.Duration, ended time.Time, timedOut bool) {
	silence := min(waited, ended.Sub(t.lastAnswer))
	t.silence.MS = max(t.silence.MS, milliseconds(silence))
	if timedOut && silence > waited/2 {
		t.silence.TimedOut = true
	}
	if !timedOut && ended.After(t.lastAnswer) {
		t.lastAnswer = ended
	}
}

// stall returns the longest silence if it is unusually long, and otherwise nil. Without --rate, no new requests are sent during a
// stall, so the percentiles hide it.
func (t *tally) stall() *record.Stall {
	const shortestMS, timesTheMedian = 500, 20
	if t.silence.TimedOut || t.silence.MS > max(shortestMS, timesTheMedian*percentile(t.latencies, 50)) && t.successes > 0 {
		return new(t.silence)
	}
	return nil
}

func (t *tally) sample(result jsontext.Value) {
	if len(t.results) < sampledResults && len(t.results)*len(result) < sampledBytes {
		t.results = append(t.results, result)
	} else if place := rand.IntN(t.successes); place < len(t.results) {
		t.results[place] = result
	}
}
