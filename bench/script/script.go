// Package script makes the calls that a user has named, in order, with each reference filled from the answers before it.
// Every measurement that calls a real tool does so through it.
package script

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpfine/mcpfine/internal/client/wire"
	"github.com/mcpfine/mcpfine/internal/clock"
	"github.com/mcpfine/mcpfine/internal/jsontree"
	"github.com/mcpfine/mcpfine/tokens/analyze"
)

// Call is a tool call that the user asked for. mcpfine calls no other real tool.
type Call struct {
	Tool      string
	Arguments jsontext.Value
	// Repeat and Expect say how often to call, and the answer as JSON or as text that it holds.
	Repeat int
	Expect string
}

// Params are the parameters of the call's tools/call request.
func (c Call) Params() map[string]any {
	if c.Arguments == nil {
		c.Arguments = jsontext.Value("{}")
	}
	return map[string]any{"name": c.Tool, "arguments": c.Arguments}
}

// Validate checks the form of calls.
func Validate(calls []Call) error {
	for _, call := range calls {
		isObject := call.Arguments.Kind() == '{' && call.Arguments.IsValid()
		if call.Tool == "" || call.Arguments != nil && !isObject {
			return errors.New("a call needs a tool, and its arguments must be keys with values")
		}
	}
	return nil
}

// ExpectsError is true if the expectation is {"isError": true}, which any error meets and no result does.
func (c Call) ExpectsError() bool {
	want, _ := jsontree.Parse([]byte(c.Expect))
	return want.Get("isError").Is('t') && len(want.Children) == 1
}

// Exchange is one call with its last reply.
type Exchange struct {
	// Arguments are as they were sent.
	Arguments jsontext.Value
	Reply     *wire.Reply
	Elapsed   time.Duration
	// Text is the answer to show, and value the one to compare and refer to.
	Text  string
	value *jsontree.Node
}

// Succeeded is false of an error of either kind, and of a request for input that could not be met.
func (e Exchange) Succeeded() bool {
	result, _ := jsontree.Parse(e.Reply.Result)
	return e.Reply.OK() && !e.Reply.NeedsInput() && !result.Get("isError").Is('t')
}

// Meets reports whether the answer is the one expected of a single call.
func (e Exchange) Meets(expectation string) bool {
	return isExpected(expectation, &jsontree.Node{Kind: '[', Children: []*jsontree.Node{e.value}})
}

// Player is one client's side of a conversation.
type Player struct {
	// Send makes one tools/call, and Answer gives the client's answer to a server's request, or nil.
	Send   func(params map[string]any) (*wire.Reply, error)
	Answer func(method string) jsontext.Value

	latest map[string]*jsontree.Node
}

// On plays over a connection.
func On(ctx context.Context, client *wire.Client) *Player {
	send := func(params map[string]any) (*wire.Reply, error) {
		return client.Do(ctx, client.NewRequest("tools/call", params))
	}
	return &Player{Send: send, Answer: client.Answer}
}

// Ask makes a call once, and answers the server's requests for input as far as the client's capabilities allow.
func (p *Player) Ask(call Call) (e Exchange, err error) {
	const maxRoundTrips = 5
	e.Arguments, err = p.filled(call.Arguments)
	if err != nil {
		return e, err
	}
	params, sent := map[string]any{"name": call.Tool, "arguments": e.Arguments}, clock.Now()
	for range maxRoundTrips {
		e.Reply, err = p.Send(params)
		if err != nil {
			return e, err
		}
		if !e.Reply.NeedsInput() {
			break
		}
		params = p.withInput(call.Tool, e)
	}
	e.Elapsed = e.Reply.At.Sub(sent)
	e.value, e.Text = answerOf(e.Reply)
	if p.latest == nil {
		p.latest = map[string]*jsontree.Node{}
	}
	p.latest[call.Tool] = e.value
	return e, nil
}

// withInput echoes the last result's state, and no earlier one's.
func (p *Player) withInput(tool string, e Exchange) map[string]any {
	result, _ := jsontree.Parse(e.Reply.Result)
	responses := map[string]jsontext.Value{}
	for _, input := range result.Get("inputRequests").Items() {
		if answer := p.Answer(input.Get("method").Str()); answer != nil {
			responses[input.Key] = answer
		}
	}
	params := map[string]any{"name": tool, "arguments": e.Arguments, "inputResponses": responses}
	if state := result.Get("requestState"); state != nil {
		params["requestState"] = state.Text
	}
	return params
}

// Play makes a call as often as it asks. On an error it returns the exchanges before that.
func (p *Player) Play(call Call) (exchanges []Exchange, err error) {
	for range max(1, call.Repeat) {
		e, err := p.Ask(call)
		if err != nil {
			return exchanges, err
		}
		exchanges = append(exchanges, e)
	}
	return exchanges, nil
}

// Wrong says how the answers to a call differ from those expected. It is empty if they do not, or if nothing is expected.
func Wrong(call Call, exchanges []Exchange) string {
	answers := &jsontree.Node{Kind: '['}
	successes := 0
	var texts []string
	for _, e := range exchanges {
		answers.Children, texts = append(answers.Children, e.value), append(texts, e.Text)
		if e.Succeeded() {
			successes++
		}
	}
	if call.Expect == "" || call.ExpectsError() && successes == 0 || successes == len(exchanges) && isExpected(call.Expect, answers) {
		return ""
	}
	return fmt.Sprintf("%s should give %s, and gave %s", call.Tool, call.Expect, strings.Join(texts, ", "))
}

// answerOf gives a reply as a value and as text. The value is the text if that is JSON, or else the structured
// content, or else the text as a string.
func answerOf(reply *wire.Reply) (value *jsontree.Node, text string) {
	result, _ := jsontree.Parse(reply.Result)
	failure, _ := jsontree.Parse(reply.Error)
	text = cmp.Or(failure.Get("message").Str(), analyze.TextOf(result))
	if parsed, err := jsontree.Parse([]byte(text)); err == nil {
		return parsed, string(parsed.Compact())
	}
	return cmp.Or(result.Get("structuredContent"), &jsontree.Node{Kind: '"', Text: text}), text
}

// Params are those of a call's request, with its references filled.
func (p *Player) Params(call Call) (params map[string]any, err error) {
	call.Arguments, err = p.filled(call.Arguments)
	return call.Params(), err
}
