package toollist

import (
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

// collector counts the tokens that one server sends during an untimed launch, or the tokens in a saved reply.
type collector struct {
	*bench.Job
	options   bench.Options
	counter   *tokens.Counter
	connector *connection.Connector
	session   *connection.Connection
	// first is the server's first tools/list response.
	first *wire.Listing
}

// relaunches returns how many more launches to check for a tool list that varies. Timed launches make that check themselves.
// Without them, a remote server gets two, which are nearly free, and a count that decides a verdict gets four.
func (c *collector) relaunches() int {
	hasBudget := func(metric string) bool {
		_, has := c.Budgets[metric]
		return has
	}
	switch {
	case c.Result.Tools.Count+c.Result.Tools.LeftOut == 0 && c.session.Declares("tools"):
		return 4 // always recheck an empty list from a server that declares tools
	case c.Wants(bench.MeasureStartup):
		return 0
	case hasBudget(record.MetricTokens) || hasBudget(record.MetricModelTokens) || hasBudget(record.MetricToolTokens) || c.Side != "":
		return 4
	case len(c.Target.Argv) == 0:
		return 2
	}
	return 0
}

func (c *collector) countServer(ctx context.Context) error {
	c.Result.Protocol = c.session.Protocol()
	if err := c.countAll(ctx); err != nil {
		return c.session.Fail(err)
	}
	c.session.Finish(c.Result)
	c.session.NoteNoise(c.Result)
	c.Result.NoiseAllowed = c.Side != "" && slices.Contains(c.Allow, "stdout-clean")
	return nil
}

// optionalReplyTimeout limits the wait for a reply that the measurement does not depend on.
const optionalReplyTimeout = 3 * time.Second

func (c *collector) countAll(ctx context.Context) error {
	listing, err := c.finalTools(ctx)
	if err != nil {
		return err
	}
	if c.Wants(bench.MeasureTools) {
		c.Result.Instructions = analyze.Text(c.counter, c.session.HandshakeResult.Get("instructions").Str())
		c.Lists.Counter = c
		if err := c.Record(ctx, listing.Items); err != nil {
			return err
		}
	}
	if c.Wants(bench.MeasureTokens) || c.Side != "" && c.Wants(bench.MeasureTools) { // removing a prompt is a breaking change too
		if err := c.countContent(ctx); err != nil {
			return err
		}
	}
	if c.Wants(bench.MeasureHosts) {
		c.transcribeLists(ctx)
	}
	// The check measurement makes the calls itself, but does not record the transcript that hosts need.
	if c.Wants(bench.MeasureCalls) && !c.Wants(bench.MeasureCheck) || c.Wants(bench.MeasureHosts) {
		if err := c.makeCalls(ctx); err != nil {
			return err
		}
	}
	if c.Wants(bench.MeasureTokens) {
		c.probeErrors(ctx)
	}
	return nil
}

// makeCalls makes each named call and counts the tokens of its first reply.
func (c *collector) makeCalls(ctx context.Context) error {
	runner := script.On(ctx, c.session.Client)
	for _, call := range c.Calls {
		exchanges, err := runner.Run(call)
		if _, unfilled := errors.AsType[script.UnfilledError](err); unfilled {
			return &wire.StepError{Step: "the call of " + call.Tool, Err: err}
		}
		if err != nil {
			return err
		}
		c.Transcript.Calls = append(c.Transcript.Calls,
			bench.MadeCall{Tool: call.Tool, Arguments: exchanges[0].Arguments, Reply: exchanges[0].Reply})
		script.NoteWrong(c.Result, c.connector.Masker, call, exchanges)
		if err := c.recordReply(ctx, record.KindCall, call.Tool, "tools/call", exchanges[0].Reply); err != nil {
			return err
		}
		c.Result.Payloads[len(c.Result.Payloads)-1].ErrorExpected = call.ExpectsError()
	}
	return nil
}

// transcribeLists records the resource and prompt lists for the hosts measurement. Some hosts add tools if a server has resources.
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

// countContent counts the resource, template and prompt lists, and then the resource bodies.
func (c *collector) countContent(ctx context.Context) error {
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
			// The comparison looks for the method, with a space on each side, in this message.
			c.Result.Warn(warning.ListRefused,
				fmt.Sprintf("the server declares the %s capability, but %s failed and was not measured: %v",
					list.capability, list.method, refusal))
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
	if err := c.countSkills(ctx); err != nil {
		return err
	}
	return c.readResources(ctx)
}

// countSkills counts the skills of a server that declares the Skills extension.
func (c *collector) countSkills(ctx context.Context) error {
	if !c.session.Declares("extensions", "io.modelcontextprotocol/skills") {
		return nil
	}
	listing, err := c.session.List(ctx, "skills/list")
	if refusal, ok := errors.AsType[wire.Refusal](err); ok {
		c.Result.Warn(warning.ListRefused,
			fmt.Sprintf("the server declares the Skills extension, but skills/list failed and was not measured: %v", refusal))
		return nil
	}
	if err == nil {
		c.Result.Skills, err = analyze.Skills(c.counter, listing.Items)
	}
	return err
}

func (c *collector) readResources(ctx context.Context) error {
	if c.Result.Resources == nil || !c.Wants(bench.MeasureTokens) {
		return nil
	}
	for i, item := range c.Result.Resources.Items {
		if i == *c.options.MaxResources {
			c.Result.Warn(warning.ResourcesUnread, fmt.Sprintf("read only %d of %d resources; raise --max-resources to read the rest",
				i, c.Result.Resources.Count))
			break
		}
		var resource struct {
			URI string `json:"uri"`
		}
		_ = wire.Unmarshal(item.Definition, &resource)
		params := map[string]any{"uri": resource.URI}
		if err := c.sendAndRecord(ctx, record.KindResource, resource.URI, "resources/read", params); err != nil {
			return err
		}
	}
	return nil
}

// probeErrors sends invalid requests and counts the error replies. It runs last and with a short timeout, because some servers
// ignore such requests or crash.
func (c *collector) probeErrors(ctx context.Context) {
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
		if err := c.sendAndRecord(ctx, record.KindProbe, probe.name, probe.method, probe.params); err != nil && ctx.Err() == nil {
			unanswered := record.Payload{Kind: record.KindProbe, Name: probe.name, Outcome: record.OutcomeNoReply}
			c.Result.Payloads = append(c.Result.Payloads, unanswered)
		}
	}
}

func (c *collector) sendAndRecord(ctx context.Context, kind, name, method string, params map[string]any) error {
	request := c.session.NewRequest(method, params)
	if kind == record.KindProbe {
		request.Timeout = optionalReplyTimeout
	}
	reply, err := c.session.Do(ctx, request)
	if err != nil {
		return err
	}
	return c.recordReply(ctx, kind, name, method, reply)
}

// recordReply counts the tokens of a reply and adds it to the payloads.
func (c *collector) recordReply(ctx context.Context, kind, name, method string, reply *wire.Reply) error {
	if reply.OK() && reply.NeedsInput() {
		c.Result.Warn(warning.InputRequired, name+" asked the client for input instead of returning a result, so it was not counted")
		c.Result.Payloads = append(c.Result.Payloads, record.Payload{Kind: kind, Name: name, Outcome: record.OutcomeNeedsInput})
		return nil
	}
	payload, err := quiet.Abandonable(ctx, func() (record.Payload, error) {
		payload, err := analyze.Reply(c.counter, reply, c.Result.ResultRule)
		sdk := ""
		if c.Result.Tools != nil {
			sdk = c.Result.Tools.SDK
		}
		analyze.Explain(c.counter, &payload, sdk)
		return payload, err
	})
	if err != nil {
		return &wire.StepError{Step: method, Err: err}
	}
	payload.Kind, payload.Name = kind, name
	c.Result.Payloads = append(c.Result.Payloads, payload)
	return nil
}
