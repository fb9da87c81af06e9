// Package conversation measures a session: the named calls, played in order on a fresh server in every round.
package conversation

import (
	"context"
	"errors"
	"slices"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/bench/script"
	"github.com/mcpfine/mcpfine/internal/client/wire"
	"github.com/mcpfine/mcpfine/internal/metric"
	"github.com/mcpfine/mcpfine/internal/quiet"
	"github.com/mcpfine/mcpfine/internal/stat"
	"github.com/mcpfine/mcpfine/internal/warning"
	"github.com/mcpfine/mcpfine/launcher/connection"
	"github.com/mcpfine/mcpfine/tokens"
	"github.com/mcpfine/mcpfine/tokens/analyze"
)

// Measurement is a session.
var Measurement = bench.Measurement{
	Name:          bench.MeasureSession,
	Needs:         []string{bench.MeasureTools},
	NeedsCalls:    true,
	Tasks:         []bench.Task{{Stage: bench.Use, Doing: "playing sessions", Run: measure}},
	OncePerServer: true,
	Metrics:       metrics,
	Families:      []metric.Family{steps, firstCalls},
}

// measure plays each job's session once a round. What was measured is kept if the context ends.
func measure(ctx context.Context, s *bench.Step) {
	quiet.Alone(ctx, func() {
		var contenders []bench.Contender
		for _, job := range s.Jobs {
			contenders = append(contenders, &player{Job: job, counter: s.CountTokens()})
		}
		s.Rounds(s.Rule(), *s.Warmup).Play(ctx, contenders)
	})
	for _, job := range s.Jobs {
		if job.Result.Measurable() && job.Result.Session == nil && ctx.Err() == nil {
			job.Result.Error = &record.Failure{
				Step: "session", Message: "every round was held up by a rate limit or a lost session, so none could be timed",
			}
		}
	}
}

type player struct {
	*bench.Job
	counter *tokens.Counter
	rounds  []round
	// turns counts the rounds that were to be kept, of which some may have given nothing.
	turns int
}

// round is one play of the session, and of its first call again.
type round struct {
	number  int
	steps   []step
	againMS *float64
}

type step struct {
	tool, outcome                  string
	ms                             float64
	arguments, result, binaryBytes int
	errorExpected                  bool
}

func (p *player) Turn(ctx context.Context, keep bool) {
	if !p.Result.Measurable() {
		return
	}
	connector := connection.NewConnector(p.Target)
	defer connector.Stop()
	played, err := p.play(ctx, connector)
	connector.Record(ctx, p.Result, "session", err)
	if !keep {
		return
	}
	if err == nil && played != nil {
		played.number = p.turns
		p.rounds = append(p.rounds, *played)
	}
	p.turns++
}

// play gives no round if the client was held up, as by a rate limit, since that time is not the server's.
func (p *player) play(ctx context.Context, connector *connection.Connector) (*round, error) {
	if err := connector.Serve(ctx); err != nil {
		return nil, err
	}
	s, err := connector.Open(ctx, p.Result.Protocol.Era)
	if err != nil {
		return nil, err
	}
	defer func() {
		s.Finish(p.Result)
		if p.turns == 0 {
			s.NoteNoise(p.Result)
		}
	}()
	if _, err := s.ListTools(ctx); err != nil {
		return nil, s.Fail(err)
	}
	var all [][]script.Exchange
	client := script.On(ctx, s.Client)
	for _, call := range p.Calls {
		exchanges, err := client.Play(call)
		if err == nil && (call.Expect == "" || call.ExpectsError()) && !exchanges[0].Succeeded() {
			err = checkListed(ctx, s, call.Tool)
		}
		if err != nil {
			return nil, s.Fail(&wire.StepError{Step: "the call of " + call.Tool, Err: err})
		}
		all = append(all, exchanges)
	}
	played := &round{}
	if again, err := client.Ask(p.Calls[0]); err == nil && again.Succeeded() && all[0][0].Succeeded() {
		played.againMS = new(stat.Milliseconds(again.Elapsed))
	}
	if s.HeldUp() {
		return nil, nil
	}
	played.steps, err = p.weigh(all, connector)
	return played, err
}

// checkListed keeps the error for a misspelt tool from passing as a cheap result. It asks anew, since a call may add tools.
func checkListed(ctx context.Context, s *connection.Connection, tool string) error {
	if _, err := s.ListTools(ctx); err != nil {
		return err
	}
	if s.Tool(tool) == nil {
		return errors.New("the server lists no such tool; mcpfine tokens --table tools shows its names")
	}
	return nil
}

// weigh comes after the last call, so that no counting falls between two.
func (p *player) weigh(all [][]script.Exchange, connector *connection.Connector) (steps []step, err error) {
	for i, exchanges := range all {
		call := p.Calls[i]
		script.NoteWrong(p.Result, connector.Masker, call, exchanges)
		if p.Side == "" { // a comparison fails only if base does not have the error too
			script.NoteError(p.Result, connector.Masker, call, exchanges)
		}
		for _, e := range exchanges {
			payload, err := analyze.Reply(p.counter, e.Reply, p.Result.ResultRule)
			if err != nil {
				return nil, &wire.StepError{Step: "the call of " + call.Tool, Err: err}
			}
			payload.Kind, payload.Name, payload.ErrorExpected = record.KindCall, call.Tool, call.ExpectsError()
			if e.Reply.NeedsInput() {
				payload.Outcome = record.OutcomeNeedsInput
			}
			p.keep(payload, e)
			steps = append(steps, step{
				tool: call.Tool, outcome: payload.Outcome, ms: stat.Milliseconds(e.Elapsed), errorExpected: payload.ErrorExpected,
				arguments: p.counter.Count(string(e.Arguments)), result: payload.Body.Tokens, binaryBytes: payload.BinaryBytes,
			})
		}
	}
	return steps, nil
}

// keep puts a tool's first reply into the record, for its advice.
func (p *player) keep(payload record.Payload, e script.Exchange) {
	if !e.Succeeded() && !payload.ErrorExpected {
		p.Result.Warn(warning.StepFailed, payload.Name+" gave no result in the session, and what it said instead is counted")
	}
	if !slices.ContainsFunc(p.Result.Payloads,
		func(kept record.Payload) bool { return kept.Kind == payload.Kind && kept.Name == payload.Name }) {
		analyze.Explain(p.counter, &payload, p.Result.Tools.SDK)
		p.Result.Payloads = append(p.Result.Payloads, payload)
	}
}

func (p *player) Summarize() {
	if len(p.rounds) == 0 {
		return
	}
	var steps []record.Step
	for i := range p.rounds[0].steps {
		steps = append(steps, p.summarizeStep(i))
	}
	var totals, again stat.Series
	for _, r := range p.rounds {
		total := 0.0
		for _, s := range r.steps {
			total += s.ms
		}
		totals.Set(r.number, total)
		if r.againMS != nil {
			again.Set(r.number, *r.againMS)
		}
	}
	p.Result.Session = record.NewSession(p.Result, steps)
	p.Result.Session.Latency = record.TimingOf(totals)
	if len(again.Samples()) == len(p.rounds) {
		p.Result.Session.FirstCallExtra = steps[0].Latency.Less(record.TimingOf(again))
	}
}

func (p *player) summarizeStep(i int) record.Step {
	var times stat.Series
	var arguments, results []int
	outcome, binaryBytes := record.OutcomeResult, 0
	for _, r := range p.rounds {
		s := r.steps[i]
		times.Set(r.number, s.ms)
		arguments, results = append(arguments, s.arguments), append(results, s.result)
		binaryBytes = max(binaryBytes, s.binaryBytes)
		if s.outcome != record.OutcomeResult {
			outcome = s.outcome
		}
	}
	slices.Sort(arguments)
	slices.Sort(results)
	latency, middle := record.TimingOf(times), len(results)/2
	return record.Step{
		Tool: p.rounds[0].steps[i].tool, Outcome: outcome, MedianMS: latency.MedianMS, Latency: latency,
		Tokens: results[middle], MinTokens: results[0], MaxTokens: results[len(results)-1], ArgumentTokens: arguments[middle],
		BinaryBytes: binaryBytes, ErrorExpected: p.rounds[0].steps[i].errorExpected,
	}
}
