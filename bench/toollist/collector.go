package toollist

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/bench/script"
	"github.com/mcpfine/mcpfine/internal/client/wire"
	"github.com/mcpfine/mcpfine/internal/quiet"
	"github.com/mcpfine/mcpfine/internal/warning"
	"github.com/mcpfine/mcpfine/launcher/connection"
	"github.com/mcpfine/mcpfine/tokens"
	"github.com/mcpfine/mcpfine/tokens/analyze"
)

// collector counts what one server sends, in an untimed launch, or what a saved reply holds.
type collector struct {
	*bench.Job
	options   bench.Options
	counter   *tokens.Counter
	connector *connection.Connector
	session   *connection.Connection
	// first is its first list of tools.
	first *wire.Listing
}

// relaunches is how many more lists to look at when no timed launches follow: a few where that costs
// next to nothing, and more where a verdict rests on the count.
func (c *collector) relaunches() int {
	_, hasBudget := c.Budgets[record.MetricTokens]
	_, hasToolBudget := c.Budgets[record.MetricToolTokens]
	switch {
	case c.Result.Tools.Count+c.Result.Tools.LeftOut == 0 && c.session.Declares("tools"):
		return 4 // an empty list from a server that declares tools always gets a second look
	case c.Wants(bench.MeasureStartup):
		return 0
	case hasBudget || hasToolBudget || c.Side != "":
		return 4
	case len(c.Target.Argv) == 0:
		return 2
	}
	return 0
}

func (c *collector) weighServer(ctx context.Context) error {
	c.Result.Protocol = c.session.Protocol()
	if err := c.weigh(ctx); err != nil {
		return c.session.Fail(err)
	}
	c.session.Finish(c.Result)
	c.session.NoteNoise(c.Result)
	c.Result.NoiseAllowed = c.Side != "" && slices.Contains(c.Allow, "stdout-clean")
	return nil
}

// relaunch looks at the lists of further launches.
func (c *collector) relaunch(ctx context.Context) {
	if !c.Result.Measurable() || c.Result.Tools == nil {
		return
	}
	for range c.relaunches() {
		s, err := c.connector.Open(ctx, c.Result.Protocol.Era)
		if err != nil {
			c.warnOfFailedRelaunch(ctx, err)
			return
		}
		listing, err := s.ListTools(ctx)
		if err != nil {
			c.warnOfFailedRelaunch(ctx, s.Fail(err))
			return
		}
		s.Finish(c.Result)
		c.Lists.See(listing.Items)
	}
}

func (c *collector) warnOfFailedRelaunch(ctx context.Context, err error) {
	if ctx.Err() == nil {
		c.Result.Warn(warning.ListNotRepeated, fmt.Sprintf("a further launch failed, so the first one's list is counted: %v", err))
	}
}

// patience bounds the wait for a reply that the measurement can do without.
const patience = 3 * time.Second

func (c *collector) weigh(ctx context.Context) error {
	listing, err := c.settledTools(ctx)
	if err != nil {
		return err
	}
	if c.Wants(bench.MeasureTools) {
		c.Result.Instructions = analyze.Text(c.counter, c.session.Hello.Get("instructions").Str())
		c.Lists.Scale = c
		if err := c.Record(ctx, listing.Items); err != nil {
			return err
		}
	}
	if c.Wants(bench.MeasureTokens) || c.Side != "" && c.Wants(bench.MeasureTools) { // a prompt that is gone breaks its users too
		if err := c.weighContent(ctx); err != nil {
			return err
		}
	}
	if c.Wants(bench.MeasureHosts) {
		c.transcribeLists(ctx)
	}
	// Check makes the calls itself, but keeps no transcript.
	if c.Wants(bench.MeasureCalls) && !c.Wants(bench.MeasureCheck) || c.Wants(bench.MeasureHosts) {
		if err := c.makeCalls(ctx); err != nil {
			return err
		}
	}
	if c.Wants(bench.MeasureTokens) {
		c.drawOutErrors(ctx)
	}
	return nil
}

// makeCalls weighs the first reply to each call.
func (c *collector) makeCalls(ctx context.Context) error {
	player := script.On(ctx, c.session.Client)
	for _, call := range c.Calls {
		exchanges, err := player.Play(call)
		if _, unfilled := errors.AsType[script.UnfilledError](err); unfilled {
			return &wire.StepError{Step: "the call of " + call.Tool, Err: err}
		}
		if err != nil {
			return err
		}
		c.Transcript.Calls = append(c.Transcript.Calls,
			bench.MadeCall{Tool: call.Tool, Arguments: exchanges[0].Arguments, Reply: exchanges[0].Reply})
		script.NoteWrong(c.Result, c.connector.Masker, call, exchanges)
		if err := c.keep(ctx, record.KindCall, call.Tool, "tools/call", exchanges[0].Reply); err != nil {
			return err
		}
		c.Result.Payloads[len(c.Result.Payloads)-1].ErrorExpected = call.ExpectsError()
	}
	return nil
}

// transcribeLists is for hosts, some of which add tools of their own for a server that has resources.
func (c *collector) transcribeLists(ctx context.Context) {
	c.Transcript.Lists = map[string][]jsontext.Value{}
	for _, method := range []string{"resources/list", "resources/templates/list", "prompts/list"} {
		capability, _, _ := strings.Cut(method, "/")
		if !c.session.Declares(capability) {
			continue
		}
		c.Transcript.Lists[method] = nil
		if listing, err := c.session.List(ctx, method); err == nil {
			c.Transcript.Lists[method] = listing.Items
		}
	}
}

func (c *collector) weighContent(ctx context.Context) error {
	for _, list := range []struct {
		capability, method string
		into               **record.Listing
	}{
		{"resources", "resources/list", &c.Result.Resources},
		{"resources", "resources/templates/list", &c.Result.ResourceTemplates},
		{"prompts", "prompts/list", &c.Result.Prompts},
	} {
		if !c.session.Declares(list.capability) {
			*list.into = &record.Listing{}
			continue
		}
		listing, err := c.session.List(ctx, list.method)
		if refusal, ok := errors.AsType[wire.Refusal](err); ok {
			c.Result.Warn(warning.ListRefused,
				fmt.Sprintf("%s is declared but %s was not measured: %v", list.capability, list.method, refusal))
			continue
		}
		if err != nil {
			return err
		}
		*list.into, err = quiet.Abandonable(ctx, func() (*record.Listing, error) { return analyze.Listing(c.counter, listing.Items) })
		if err != nil {
			return &wire.StepError{Step: list.method, Err: err}
		}
	}
	return c.readResources(ctx)
}

func (c *collector) readResources(ctx context.Context) error {
	if c.Result.Resources == nil || !c.Wants(bench.MeasureTokens) {
		return nil
	}
	for i, item := range c.Result.Resources.Items {
		if i == *c.options.MaxResources {
			c.Result.Warn(warning.ResourcesUnread, fmt.Sprintf("%d of %d resources were read; raise --max-resources for the rest",
				i, c.Result.Resources.Count))
			break
		}
		var resource struct {
			URI string `json:"uri"`
		}
		_ = wire.Unmarshal(item.Definition, &resource)
		if err := c.ask(ctx, record.KindResource, resource.URI, "resources/read", map[string]any{"uri": resource.URI}); err != nil {
			return err
		}
	}
	return nil
}

// drawOutErrors comes last and waits briefly, because some servers ignore or die of such requests.
func (c *collector) drawOutErrors(ctx context.Context) {
	for _, probe := range []struct {
		name, method string
		params       map[string]any
	}{
		{"unknown tool", "tools/call", script.Call{Tool: bench.AbsentTool}.Params()},
		{"unknown resource", "resources/read", map[string]any{"uri": bench.AbsentResource}},
		{"unknown method", bench.AbsentMethod, nil},
	} {
		if probe.method == "resources/read" && !c.session.Declares("resources") {
			continue
		}
		if err := c.ask(ctx, record.KindProbe, probe.name, probe.method, probe.params); err != nil && ctx.Err() == nil {
			unanswered := record.Payload{Kind: record.KindProbe, Name: probe.name, Outcome: record.OutcomeNoReply}
			c.Result.Payloads = append(c.Result.Payloads, unanswered)
		}
	}
}

func (c *collector) ask(ctx context.Context, kind, name, method string, params map[string]any) error {
	request := c.session.NewRequest(method, params)
	if kind == record.KindProbe {
		request.Patience = patience
	}
	reply, err := c.session.Do(ctx, request)
	if err != nil {
		return err
	}
	return c.keep(ctx, kind, name, method, reply)
}

func (c *collector) keep(ctx context.Context, kind, name, method string, reply *wire.Reply) error {
	if reply.OK() && reply.NeedsInput() {
		c.Result.Warn(warning.InputRequired, name+" asks the client for input, so it has no result to weigh")
		c.Result.Payloads = append(c.Result.Payloads, record.Payload{Kind: kind, Name: name, Outcome: record.OutcomeNeedsInput})
		return nil
	}
	payload, err := quiet.Abandonable(ctx, func() (record.Payload, error) {
		payload, err := analyze.Reply(c.counter, reply, c.Result.ResultRule)
		analyze.Explain(c.counter, &payload, cmp.Or(c.Result.Tools, &record.Tools{}).SDK)
		return payload, err
	})
	if err != nil {
		return &wire.StepError{Step: method, Err: err}
	}
	payload.Kind, payload.Name = kind, name
	c.Result.Payloads = append(c.Result.Payloads, payload)
	return nil
}
