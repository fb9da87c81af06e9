// Package script makes the tool calls that the user specified, in order, and fills references from earlier results.
// Every measurement that calls a real tool uses this package.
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
	// Repeat is how many times to make the call. Expect is the expected result, as JSON or as text that the result must contain.
	Repeat int
	Expect string
}

// Params returns the parameters of the call's tools/call request.
func (c Call) Params() map[string]any {
	if c.Arguments == nil {
		c.Arguments = jsontext.Value("{}")
	}
	return map[string]any{"name": c.Tool, "arguments": c.Arguments}
}

// Validate checks that each call names a tool, and that its arguments are a JSON object.
func Validate(calls []Call) error {
	for _, call := range calls {
		isObject := call.Arguments.Kind() == '{' && call.Arguments.IsValid()
		if call.Tool == "" || call.Arguments != nil && !isObject {
			return errors.New("each call needs a tool name, and its arguments must be an object of keys and values")
		}
	}
	return nil
}

// ExpectsError reports whether the expectation is {"isError": true}, which matches any error and no successful result.
func (c Call) ExpectsError() bool {
	want, _ := jsontree.Parse([]byte(c.Expect))
	return want.Get("isError").Is('t') && len(want.Children) == 1
}

// Exchange is one call and its final response.
type Exchange struct {
	// Arguments are the arguments that were sent, with references filled.
	Arguments jsontext.Value
	Reply     *wire.Reply
	Elapsed   time.Duration
	// Text is the result for display. value is the result for comparisons and references.
	Text  string
	value *jsontree.Node
}

// ExchangeOf returns the exchange for a reply, which may be nil.
func ExchangeOf(reply *wire.Reply) (e Exchange) {
	if reply != nil {
		e.Reply = reply
		e.value, e.Text = answerOf(reply)
	}
	return e
}

// Succeeded reports whether the call returned a result. JSON-RPC errors, tool errors and unmet requests for input are failures.
func (e Exchange) Succeeded() bool {
	result, _ := jsontree.Parse(e.Reply.Result)
	return e.Reply.OK() && !e.Reply.NeedsInput() && !result.Get("isError").Is('t')
}

// Meets reports whether the result of a single call matches an expectation.
func (e Exchange) Meets(expectation string) bool {
	return isExpected(expectation, &jsontree.Node{Kind: '[', Children: []*jsontree.Node{e.value}})
}

// Runner makes the calls of one client, and remembers each tool's latest result for references.
type Runner struct {
	// Send makes one tools/call request. Answer returns the client's response to a request from the server, or nil.
	Send   func(params map[string]any) (*wire.Reply, error)
	Answer func(method string) jsontext.Value

	latest map[string]*jsontree.Node
}

// On returns a Player that makes its calls through client.
func On(ctx context.Context, client *wire.Client) *Runner {
	send := func(params map[string]any) (*wire.Reply, error) {
		return client.Do(ctx, client.NewRequest("tools/call", params))
	}
	return &Runner{Send: send, Answer: client.Answer}
}

// Ask makes a call once, and answers the server's requests for input as far as the client's capabilities allow.
func (p *Runner) Ask(call Call) (e Exchange, err error) {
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

// withInput returns the parameters for retrying a call with the requested input. It echoes only the latest requestState.
func (p *Runner) withInput(tool string, e Exchange) map[string]any {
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

// Run makes a call as many times as its Repeat field specifies. On an error, it also returns the exchanges completed so far.
func (p *Runner) Run(call Call) (exchanges []Exchange, err error) {
	for range max(1, call.Repeat) {
		e, err := p.Ask(call)
		if err != nil {
			return exchanges, err
		}
		exchanges = append(exchanges, e)
	}
	return exchanges, nil
}

// Wrong describes how a call's results differ from the expected ones. It returns "" if they match, or if nothing is expected.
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
	return fmt.Sprintf("%s was expected to return %s, but returned %s", call.Tool, call.Expect, strings.Join(texts, ", "))
}

// answerOf returns a response as a value and as text. The value is the parsed text if the text is JSON. Otherwise it is the
// structured content if there is any, or else the text as a string.
func answerOf(reply *wire.Reply) (value *jsontree.Node, text string) {
	result, _ := jsontree.Parse(reply.Result)
	failure, _ := jsontree.Parse(reply.Error)
	text = cmp.Or(failure.Get("message").Str(), analyze.TextOf(result))
	if parsed, err := jsontree.Parse([]byte(text)); err == nil {
		return parsed, string(parsed.Compact())
	}
	return cmp.Or(result.Get("structuredContent"), &jsontree.Node{Kind: '"', Text: text}), text
}

// Params returns the parameters of a call's request, with its references filled.
func (p *Runner) Params(call Call) (params map[string]any, err error) {
	call.Arguments, err = p.filled(call.Arguments)
	return call.Params(), err
}
