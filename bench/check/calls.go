package check

import (
	"cmp"
	"fmt"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/jsontree"
)

// keepPayload weighs a reply for the disclosure table, the first time that it is seen.
func (p *prober) keepPayload(kind, name string, e exchange) (payload record.Payload) {
	payload.Outcome = record.OutcomeNoReply
	if e.Failed() {
		payload, _ = p.Counter.Error(e.Error)
	} else if e.OK() {
		payload, _ = p.Counter.Result(e.Result)
	}
	payload.Kind, payload.Name, payload.Outcome = kind, name, cmp.Or(payload.Outcome, record.OutcomeNoReply)
	if !slices.ContainsFunc(p.result.Payloads, func(kept record.Payload) bool {
		return kept.Kind == kind && kept.Name == name && kept.Outcome == payload.Outcome
	}) {
		p.result.Payloads = append(p.result.Payloads, payload)
	}
	return payload
}

// call makes one tools/call, and answers the server's requests for input as far as the client's capabilities allow.
func (p *prober) call(call bench.Call) (e exchange) {
	const maxRoundTrips = 5
	params := call.Params()
	for range maxRoundTrips {
		request := p.NewRequest("tools/call", params)
		reply, err := p.Do(p.ctx, request)
		if e = p.remember(request, reply, err); !e.NeedsInput() {
			break
		}
		responses := map[string]jsontext.Value{}
		for _, input := range e.result().Get("inputRequests").Items() {
			if answer := p.Answer(input.Get("method").Str()); answer != nil {
				responses[input.Key] = answer
			}
		}
		params["inputResponses"] = responses
		if state := e.result().Get("requestState"); state != nil {
			params["requestState"] = state.Text
		}
	}
	return e
}

func (p *prober) makeCalls() {
	if p.called || len(p.Calls) == 0 {
		return
	}
	p.called = true
	latest := map[string]*jsontree.Node{}
	for _, call := range p.Calls {
		sequence, values := record.Sequence{Tool: call.Tool, Era: p.era}, &jsontree.Node{Kind: '['}
		for range max(1, call.Repeat) {
			filled := call
			var err error
			if filled.Arguments, err = withHandles(call.Arguments, latest); err != nil {
				sequence.Answers, sequence.Failed = append(sequence.Answers, "not called: "+err.Error()), true
				break
			}
			e := p.call(filled)
			payload := p.keepPayload(record.KindCall, call.Tool, e)
			answer := cmp.Or(payload.Body, &record.Text{Text: e.brief()}).Text
			if latest[call.Tool], err = jsontree.Parse([]byte(answer)); err != nil {
				latest[call.Tool] = cmp.Or(e.result().Get("structuredContent"), &jsontree.Node{Kind: '"', Text: answer})
			} else {
				answer = string(latest[call.Tool].Compact())
			}
			values.Children = append(values.Children, latest[call.Tool])
			sequence.Answers = append(sequence.Answers, p.host.Masker.Head(answer, 200))
			sequence.Failed = sequence.Failed || payload.Outcome != record.OutcomeResult || e.NeedsInput()
		}
		if call.Expect != "" {
			sequence.Correct = new(!sequence.Failed && isExpected(call.Expect, values))
			p.seen.Works["correct"] = outcomeOf(*sequence.Correct && p.seen.Works["correct"] != record.Fail)
		}
		p.seen.Works["calls"] = outcomeOf(!sequence.Failed && p.seen.Works["calls"] != record.Fail)
		p.seen.Calls = append(p.seen.Calls, sequence)
	}
}

var handle = regexp.MustCompile(`^\{\{(.+)\}\}$`)

// withHandles replaces each string of the form {{tool.path}} with that part of the tool's latest answer.
func withHandles(arguments jsontext.Value, latest map[string]*jsontree.Node) (_ jsontext.Value, err error) {
	if arguments == nil {
		return nil, nil
	}
	root, err := jsontree.Parse(arguments)
	if err != nil {
		return nil, err
	}
	root.Walk(func(n *jsontree.Node) {
		match := handle.FindStringSubmatch(n.Str())
		if match == nil {
			return
		}
		if value := lookUp(match[1], latest); value != nil {
			n.Kind, n.Text, n.Children = value.Kind, value.Text, value.Children
		} else {
			err = fmt.Errorf("no earlier answer has %s", match[1])
		}
	})
	return root.Compact(), err
}

// lookUp tries each dot as the end of the tool's name, which may have dots itself.
func lookUp(path string, latest map[string]*jsontree.Node) *jsontree.Node {
	steps := strings.Split(path, ".")
	for i := len(steps); i > 0; i-- {
		value := latest[strings.Join(steps[:i], ".")]
		for _, step := range steps[i:] {
			if index, err := strconv.Atoi(step); err == nil && value.Is('[') && index >= 0 && index < len(value.Children) {
				value = value.Children[index]
			} else {
				value = value.Get(step)
			}
		}
		if value != nil {
			return value
		}
	}
	return nil
}

// isExpected compares with JSON if the expectation is JSON, and otherwise looks for it in each answer.
// For a repeated call a JSON list may give the whole sequence.
func isExpected(expectation string, answers *jsontree.Node) bool {
	want, err := jsontree.Parse([]byte(expectation))
	if err == nil && len(answers.Children) > 1 && holds(answers, want) {
		return true
	}
	return !slices.ContainsFunc(answers.Children, func(answer *jsontree.Node) bool {
		if err != nil {
			return !strings.Contains(cmp.Or(answer.Str(), string(answer.Compact())), expectation)
		}
		if answer.Is('"') && len(want.Children) == 0 { // a number may stand in a sentence, but not inside another
			return !regexp.MustCompile(`(^|[^\w.-])` + regexp.QuoteMeta(cmp.Or(want.Text, expectation)) + `($|[^\w.]|\.($|\D))`).MatchString(answer.Text)
		}
		return !holds(answer, want)
	})
}

// holds is equality, but that an object may have more keys than are wanted.
func holds(got, want *jsontree.Node) bool {
	switch {
	case !got.Is(want.Kind):
		return false
	case want.Is('{'):
		return !slices.ContainsFunc(want.Children, func(member *jsontree.Node) bool { return !holds(got.Get(member.Key), member) })
	case want.Is('['):
		return slices.EqualFunc(got.Children, want.Children, holds)
	case want.Is('0'):
		a, _ := new(big.Float).SetPrec(256).SetString(got.Text)
		b, _ := new(big.Float).SetPrec(256).SetString(want.Text)
		return a != nil && b != nil && a.Cmp(b) == 0
	}
	return got.Text == want.Text
}

// callsTo lists this era's exchanges with a tool.
func (p *prober) callsTo(tool string) []exchange {
	return slices.DeleteFunc(slices.Clone(p.history), func(e exchange) bool {
		params, _ := jsontree.Parse(e.request.Params)
		return e.request.Method != "tools/call" || params.Get("name").Str() != tool
	})
}

func structuredOutput(p *prober) error {
	var outcome error = skipped("no named call is of a tool with an outputSchema")
	for _, call := range p.Calls {
		schema := p.Tool(call.Tool).Get("outputSchema")
		for _, e := range p.callsTo(call.Tool) {
			if schema != nil && e.OK() && !e.NeedsInput() {
				if p.last, outcome = e, conforms(e.result(), schema); outcome != nil {
					return fmt.Errorf("%s: %w", call.Tool, outcome)
				}
			}
		}
	}
	return outcome
}

func callsCorrect(p *prober) error {
	var outcome error = skipped("no call has an expected answer")
	for i, sequence := range p.seen.Calls {
		if sequence.Correct == nil || sequence.Era != p.era {
			continue
		}
		for _, e := range p.callsTo(sequence.Tool) {
			p.last = e
		}
		if outcome = nil; !*sequence.Correct {
			return fmt.Errorf("%s gave %s, not %s", sequence.Tool, strings.Join(sequence.Answers, ", "), p.Calls[i].Expect)
		}
	}
	return outcome
}
