// Package conversation implements the session command. A conversation is the user's calls, made in order on a newly launched server
// in every round.
package conversation

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/bench/script"
	"github.com/mcpfine/mcpfine/internal/client/wire"
	"github.com/mcpfine/mcpfine/internal/clock"
	"github.com/mcpfine/mcpfine/internal/metric"
	"github.com/mcpfine/mcpfine/internal/quiet"
	"github.com/mcpfine/mcpfine/internal/stat"
	"github.com/mcpfine/mcpfine/internal/warning"
	"github.com/mcpfine/mcpfine/launcher/backend"
	"github.com/mcpfine/mcpfine/launcher/connection"
	"github.com/mcpfine/mcpfine/tokens"
	"github.com/mcpfine/mcpfine/tokens/analyze"
)

// Measurement measures the tokens and the latency of a conversation.
var Measurement = bench.Measurement{
	Name:          bench.MeasureSession,
	Needs:         []string{bench.MeasureTools},
	NeedsCalls:    true,
	Tasks:         []bench.Task{{Stage: bench.Use, Doing: "running the calls", Run: measure}},
	OncePerServer: true,
	Metrics:       metrics,
	Families:      []metric.Family{steps, firstCalls, requests},
}

// measure runs each job's conversation once per round. Partial results are kept if ctx is canceled.
func measure(ctx context.Context, s *bench.Step) {
	quiet.Exclusive(ctx, func() {
		var samplers []bench.Sampler
		for _, job := range s.Jobs {
			samplers = append(samplers, &runner{Job: job, counter: s.CountTokens()})
		}
		s.Rounds(s.Rule(), *s.Warmup).Run(ctx, samplers)
	})
	for _, job := range s.Jobs {
		if job.Result.Measurable() && job.Result.Session == nil && ctx.Err() == nil {
			job.Result.Error = &record.Failure{
				Step: "session", Message: "no round could be timed, because each was delayed by a rate limit or an expired session",
			}
		}
	}
}

// runner runs the conversation of one job, and collects its rounds.
type runner struct {
	*bench.Job
	counter *tokens.Counter
	rounds  []round
	// turns counts the rounds after the warm-up, including those that produced no result.
	turns int
}

// round is one run of the conversation. againMS is the latency of its first call when repeated at the end.
type round struct {
	number  int
	steps   []step
	againMS *float64
	// again has the requests of that repeated call.
	again step
}

type step struct {
	tool, outcome                  string
	ms                             float64
	arguments, result, binaryBytes int
	errorExpected                  bool
	sent                           time.Time
	// requests is nil unless the backend is replayed.
	requests []record.Request
}

func (r *runner) Sample(ctx context.Context, keep bool) {
	if !r.Result.Measurable() {
		return
	}
	connector := connection.NewConnector(r.Target)
	defer connector.Stop()
	current, err := r.runOnce(ctx, connector)
	connector.Record(ctx, r.Result, "session", err)
	if !keep {
		return
	}
	if err == nil && current != nil {
		current.number = r.turns
		r.rounds = append(r.rounds, *current)
	}
	r.turns++
}

// runOnce runs the conversation once. It returns a nil round if the client was delayed, for example by a rate limit, because that
// time should not be attributed to the server.
func (r *runner) runOnce(ctx context.Context, connector *connection.Connector) (*round, error) {
	if err := connector.Serve(ctx); err != nil {
		return nil, err
	}
	s, err := connector.Open(ctx, r.Result.Protocol.Era)
	if err != nil {
		return nil, err
	}
	defer func() {
		s.Finish(r.Result)
		if r.turns == 0 {
			s.NoteNoise(r.Result)
		}
	}()
	if _, err := s.ListTools(ctx); err != nil {
		return nil, s.Fail(err)
	}
	var log *backend.Log
	if r.Replayer != nil {
		log = r.Replayer.Watch()
		defer r.Replayer.StopWatching()
	}
	var all [][]script.Exchange
	client := script.On(ctx, s.Client)
	for _, call := range r.Calls {
		exchanges, err := client.Run(call)
		if err == nil && (call.Expect == "" || call.ExpectsError()) && !exchanges[0].Succeeded() {
			err = checkListed(ctx, s, call.Tool)
		}
		if err != nil {
			return nil, s.Fail(&wire.StepError{Step: "the call of " + call.Tool, Err: err})
		}
		all = append(all, exchanges)
	}
	awaitLateRequests(ctx, log)
	current := &round{again: step{sent: clock.Now()}}
	if again, err := client.Ask(r.Calls[0]); err == nil && again.Succeeded() && all[0][0].Succeeded() {
		current.againMS = new(stat.Milliseconds(again.Elapsed))
	}
	if s.WasDelayed() {
		return nil, nil
	}
	current.steps, err = r.countTokens(all, connector)
	if log != nil {
		awaitLateRequests(ctx, log)
		steps := append(current.steps, current.again)
		assignRequests(steps, log.Exchanges(), clock.Now())
		current.steps, current.again = steps[:len(steps)-1], steps[len(steps)-1]
	}
	return current, err
}

// checkListed returns an error if the server has no such tool, so that the error for a misspelled name is not counted as a small
// result. It lists the tools again, because an earlier call may have added some.
func checkListed(ctx context.Context, s *connection.Connection, tool string) error {
	if _, err := s.ListTools(ctx); err != nil {
		return err
	}
	if s.Tool(tool) == nil {
		return errors.New("the server has no tool with this name; run mcpfine tokens --table tools to list its tools")
	}
	return nil
}

// countTokens turns the exchanges into steps. It runs after the last call, so that counting does not add delays between calls.
func (r *runner) countTokens(all [][]script.Exchange, connector *connection.Connector) (steps []step, err error) {
	for i, exchanges := range all {
		call := r.Calls[i]
		script.NoteWrong(r.Result, connector.Masker, call, exchanges)
		if r.Side == "" { // a comparison fails only if head has an error that base does not
			script.NoteError(r.Result, connector.Masker, call, exchanges)
		}
		for _, e := range exchanges {
			payload, err := analyze.Reply(r.counter, e.Reply, r.Result.ResultRule)
			if err != nil {
				return nil, &wire.StepError{Step: "the call of " + call.Tool, Err: err}
			}
			payload.Kind, payload.Name, payload.ErrorExpected = record.KindCall, call.Tool, call.ExpectsError()
			if e.Reply.NeedsInput() {
				payload.Outcome = record.OutcomeNeedsInput
			}
			r.recordPayload(payload, e)
			steps = append(steps, step{
				tool: call.Tool, outcome: payload.Outcome, ms: stat.Milliseconds(e.Elapsed), errorExpected: payload.ErrorExpected,
				arguments: r.counter.Count(string(e.Arguments)), result: payload.Body.Tokens, binaryBytes: payload.BinaryBytes,
				sent: e.Reply.At.Add(-e.Elapsed),
			})
		}
	}
	return steps, nil
}

// recordPayload records the first response of each tool, with suggestions for making it smaller.
func (r *runner) recordPayload(payload record.Payload, e script.Exchange) {
	if !e.Succeeded() && !payload.ErrorExpected {
		r.Result.Warn(warning.StepFailed, "a call to "+payload.Name+" did not succeed, so the tokens of its error are counted instead")
	}
	if !slices.ContainsFunc(r.Result.Payloads,
		func(recorded record.Payload) bool {
			return recorded.Kind == payload.Kind && recorded.Name == payload.Name
		}) {
		analyze.Explain(r.counter, &payload, r.Result.Tools.SDK)
		r.Result.Payloads = append(r.Result.Payloads, payload)
	}
}

func (r *runner) Summarize() {
	if len(r.rounds) == 0 {
		return
	}
	var steps []record.Step
	for i := range r.rounds[0].steps {
		steps = append(steps, r.summarizeStep(i))
	}
	var totals, again stat.Series
	for _, each := range r.rounds {
		total := 0.0
		for _, s := range each.steps {
			total += s.ms
		}
		totals.Set(each.number, total)
		if each.againMS != nil {
			again.Set(each.number, *each.againMS)
		}
	}
	r.Result.Session = record.NewSession(r.Result, steps)
	r.Result.Session.Latency = record.TimingOf(totals)
	if len(again.Samples()) == len(r.rounds) {
		r.Result.Session.FirstCallExtra = steps[0].Latency.Less(record.TimingOf(again))
	}
}

func (r *runner) summarizeStep(i int) record.Step {
	var times stat.Series
	var arguments, results []int
	var sent, sentAgain [][]record.Request
	outcome, binaryBytes := record.OutcomeResult, 0
	for _, each := range r.rounds {
		s := each.steps[i]
		times.Set(each.number, s.ms)
		arguments, results = append(arguments, s.arguments), append(results, s.result)
		binaryBytes, sent = max(binaryBytes, s.binaryBytes), append(sent, s.requests)
		if i == 0 {
			sentAgain = append(sentAgain, each.again.requests)
		}
		if s.outcome != record.OutcomeResult {
			outcome = s.outcome
		}
	}
	slices.Sort(arguments)
	slices.Sort(results)
	requests, most := medianAndMost(sent)
	repeatRequests, mostRepeated := medianAndMost(sentAgain)
	latency, middle := record.TimingOf(times), len(results)/2
	return record.Step{
		Tool: r.rounds[0].steps[i].tool, Outcome: outcome, MedianMS: latency.MedianMS, Latency: latency,
		Tokens: results[middle], MinTokens: results[0], MaxTokens: results[len(results)-1], ArgumentTokens: arguments[middle],
		BinaryBytes: binaryBytes, ErrorExpected: r.rounds[0].steps[i].errorExpected,
		Requests: requests, MaxRequests: most, RepeatRequests: repeatRequests, MaxRepeatRequests: mostRepeated,
	}
}
