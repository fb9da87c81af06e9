package check

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/check/internal/conformance"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/bench/script"
	"github.com/mcpfine/mcpfine/internal/client/wire"
	"github.com/mcpfine/mcpfine/internal/jsontree"
	"github.com/mcpfine/mcpfine/launcher/connection"
	"github.com/mcpfine/mcpfine/tokens/analyze"
)

// keepPayload counts the tokens in a reply and saves it for the disclosure table, unless an equivalent reply is already saved.
func (p *prober) keepPayload(kind, name string, e exchange) (payload record.Payload) {
	payload, _ = analyze.Reply(p.Counter, e.Reply, p.result.ResultRule)
	payload.Kind, payload.Name = kind, name
	payload.Outcome = cmp.Or(payload.Outcome, record.OutcomeNoReply)
	same := func(kept record.Payload) bool {
		return kept.Kind == kind && kept.Name == name && kept.Outcome == payload.Outcome
	}
	if !slices.ContainsFunc(p.result.Payloads, same) {
		analyze.Explain(p.Counter, &payload, "")
		p.result.Payloads = append(p.result.Payloads, payload)
	}
	return payload
}

// makeCalls makes the calls that the user named, once per target, and records the results.
func (p *prober) makeCalls() {
	if p.called || len(p.Calls) == 0 {
		return
	}
	p.called = true
	player := &script.Runner{Answer: p.Answer}
	player.Send = func(params map[string]any) (*wire.Reply, error) {
		return p.ask("tools/call", params).Reply, nil // a missing reply is recorded as a result, not as an error
	}
	for _, call := range p.Calls {
		sequence := p.runCall(player, call)
		if sequence.Correct != nil {
			p.seen.Works["correct"] = outcomeOf(*sequence.Correct && p.seen.Works["correct"] != record.Fail)
		}
		p.seen.Works["calls"] = outcomeOf(!sequence.Failed && p.seen.Works["calls"] != record.Fail)
		p.seen.Calls = append(p.seen.Calls, sequence)
	}
}

// runCall makes one named call, including its repeats, and compares the answers with the expected ones.
func (p *prober) runCall(player *script.Runner, call script.Call) record.Sequence {
	sequence := record.Sequence{Tool: call.Tool, Era: p.era}
	exchanges, err := player.Run(call)
	for _, e := range exchanges {
		seen := p.history[slices.IndexFunc(p.history, func(past exchange) bool { return past.Reply == e.Reply })]
		if p.keepPayload(record.KindCall, call.Tool, seen).Body == nil {
			e.Text = seen.brief()
		}
		sequence.Answers = append(sequence.Answers, p.connector.Masker.Head(e.Text, 200))
		sequence.Failed = sequence.Failed || !e.Succeeded()
	}
	for i, kept := range p.result.Payloads {
		if kept.Kind == record.KindCall && kept.Name == call.Tool && call.ExpectsError() {
			p.result.Payloads[i].ErrorExpected = true
		}
	}
	if err != nil {
		sequence.Answers, sequence.Failed = append(sequence.Answers, "not called: "+err.Error()), true
	}
	if _, failed := script.UnexpectedError(call, exchanges); failed || call.Expect != "" {
		sequence.Correct = new((!sequence.Failed || call.ExpectsError()) && script.Wrong(call, exchanges) == "")
	}
	return sequence
}

// callsTo returns this prober's tools/call exchanges for a tool.
func (p *prober) callsTo(tool string) (calls []exchange) {
	for _, e := range p.history {
		params, _ := jsontree.Parse(e.request.Params)
		if e.request.Method == "tools/call" && params.Get("name").Str() == tool {
			calls = append(calls, e)
		}
	}
	return calls
}

func structuredOutput(p *prober) error {
	var outcome error = skipped("no call returned a result from a tool that has an outputSchema; name one with --call")
	for _, call := range p.Calls {
		schema := p.Tool(call.Tool).Get("outputSchema")
		for _, e := range p.callsTo(call.Tool) {
			if schema == nil || !e.OK() || e.NeedsInput() {
				continue
			}
			p.last = e
			if err := asOutcome(conformance.ToolResult(e.result(), schema, p.Version)); err != nil {
				return fmt.Errorf("in the result of %s, %w", call.Tool, err)
			}
			outcome = nil
		}
	}
	return outcome
}

func callsCorrect(p *prober) error {
	var outcome error = skipped("no named call has an expected answer")
	for i, sequence := range p.seen.Calls {
		if sequence.Correct == nil || sequence.Era != p.era {
			continue
		}
		if calls := p.callsTo(sequence.Tool); len(calls) > 0 {
			p.last = calls[len(calls)-1]
		}
		if !*sequence.Correct && p.Calls[i].Expect == "" {
			return fmt.Errorf("%s returned an error: %s", sequence.Tool, strings.Join(sequence.Answers, ", "))
		}
		if !*sequence.Correct {
			return fmt.Errorf("%s returned %s instead of %s", sequence.Tool, strings.Join(sequence.Answers, ", "), p.Calls[i].Expect)
		}
		outcome = nil
	}
	return outcome
}

// callWithoutArguments accepts any reply, since a tool may need its arguments. It uses a second session, because the server may
// crash. A named tool is called only over stdio, where that session is a separate process.
func callWithoutArguments(p *prober) error {
	if err := p.needs("tools"); err != nil {
		return err
	}
	p.closeSecond() // an earlier request could hide the crash
	return p.inSecondSession(func(s *connection.Connection) error {
		tools := []string{bench.AbsentTool}
		hasNone := func(call script.Call) bool {
			arguments, _ := jsontree.Parse(call.Arguments)
			return len(arguments.Items()) == 0
		}
		if i := slices.IndexFunc(p.Calls, hasNone); i >= 0 && s.Process != nil {
			tools = append(tools, p.Calls[i].Tool)
		}
		for _, tool := range tools {
			p.last = p.sendOn(s, s.NewRequest("tools/call", map[string]any{"name": tool}))
			if errors.Is(p.last.err, wire.ErrClosed) {
				return errors.New("the server exited after a tools/call request that had no arguments")
			}
		}
		return nil
	})
}
