package conversation

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/clock"
	"github.com/mcpfine/mcpfine/internal/metric"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/launcher/backend"
)

// assignRequests gives each step the requests that arrived from its start until the next step's, or until the end.
func assignRequests(steps []step, exchanges []backend.Exchange, end time.Time) {
	for i := range slices.Backward(steps) {
		steps[i].requests = []record.Request{}
		for _, x := range backend.Requests(exchanges) {
			if arrived := x.Start.Add(x.Connecting); !arrived.Before(steps[i].sent) && arrived.Before(end) {
				steps[i].requests = append(steps[i].requests, x.Record())
			}
		}
		end = steps[i].sent
	}
}

// awaitLateRequests gives a server time for the requests that it sends just after its reply. log is nil unless the backend is replayed.
func awaitLateRequests(ctx context.Context, log *backend.Log) {
	if log != nil {
		_ = clock.Sleep(ctx, 25*time.Millisecond)
	}
}

// medianAndMost returns the requests of the round with the median number of them, and the largest number.
func medianAndMost(rounds [][]record.Request) (median []record.Request, most int) {
	if len(rounds) == 0 {
		return nil, 0
	}
	slices.SortStableFunc(rounds, func(a, b []record.Request) int { return len(a) - len(b) })
	return rounds[len(rounds)/2], len(rounds[len(rounds)-1])
}

// repeated replaces a step's number in the name of the metric for the repeat of the first call.
const repeated = "repeated"

var requests = metric.Family{Prefix: record.MetricRequests, Named: requestsOf, In: func(t *record.Target) []string {
	if t.Replay == nil || len(recordedSteps(t)) == 0 {
		return nil
	}
	return append(stepsOf(t), repeated+":"+recordedSteps(t)[0].Tool)
}}

// requestsOf returns the metric for the number of requests that one step sends. The name has the step's number and its tool.
func requestsOf(name string) metric.Metric {
	digits, tool, _ := strings.Cut(name, ":")
	number, _ := strconv.Atoi(digits)
	label := fmt.Sprintf("requests of %s (step %d)", tool, number)
	if digits == repeated {
		number, label = 1, "requests of "+tool+" when repeated"
	}
	step := func(t *record.Target) *record.Step {
		steps := recordedSteps(t)
		if digits == repeated && len(steps) > 0 {
			steps = []record.Step{{Tool: steps[0].Tool, Requests: steps[0].RepeatRequests, MaxRequests: steps[0].MaxRepeatRequests}}
		}
		if number < 1 || number > len(steps) || steps[number-1].Tool != tool || steps[number-1].Requests == nil {
			return nil
		}
		return &steps[number-1]
	}
	return metric.Metric{
		Name: record.MetricRequests + name, Label: label, Measurement: bench.MeasureSession,
		Value: func(t *record.Target) *float64 {
			if step(t) == nil {
				return nil
			}
			return new(float64(len(step(t).Requests)))
		},
		Range: func(t *record.Target) (float64, float64) {
			count := len(step(t).Requests)
			return float64(count), float64(max(count, step(t).MaxRequests))
		},
		Limit: metric.RequestGrowth,
		Compared: func(base, head *record.Target) bool {
			isLikeTheFirst := func(t *record.Target) bool { return len(step(t).Requests) == len(recordedSteps(t)[0].Requests) }
			return step(base) != nil && step(head) != nil && (digits != repeated || !isLikeTheFirst(base) || !isLikeTheFirst(head))
		},
		Blame: func(base, head *record.Target) string {
			if base == nil {
				return ""
			}
			return describeNewRequests(step(base).Requests, step(head).Requests)
		},
	}
}

// describeNewRequests names the requests that head sends more often than base.
func describeNewRequests(base, head []record.Request) string {
	left := map[string]int{}
	for _, request := range base {
		left[request.String()]++
	}
	var added []string
	for _, request := range head {
		left[request.String()]--
		if left[request.String()] == -1 {
			added = append(added, request.String())
		}
	}
	if added == nil {
		return ""
	}
	return "it now also sends " + show.FirstNames(added, 5)
}
