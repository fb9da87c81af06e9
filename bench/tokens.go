package bench

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/bench/script"
	"github.com/mcpfine/mcpfine/internal/client/wire"
	"github.com/mcpfine/mcpfine/internal/quiet"
	"github.com/mcpfine/mcpfine/internal/warning"
	"github.com/mcpfine/mcpfine/launcher/session"
	"github.com/mcpfine/mcpfine/tokens"
	"github.com/mcpfine/mcpfine/tokens/advice"
	"github.com/mcpfine/mcpfine/tokens/weigh"
)

// Weighing says what to count.
type Weighing struct {
	Counter *tokens.Counter
	// Tools counts the catalogue and the instructions.
	Tools bool
	// Only, unless it is nil, and Exclude are patterns of tool names that choose what is weighed.
	Only, Exclude []string
	// Expand names tools to break down by path beside the heaviest. Depth and Width ask for more of each than the default.
	Expand       []string
	Depth, Width int
	// Settle is how long to wait for a change in a list that the server says may change.
	Settle time.Duration
	// Relaunches is how many further launches are made, to see whether the list is the same in each.
	Relaunches int
	// Content counts the other listings, up to MaxResources resource bodies, and the errors for a
	// tool, a resource and a method that do not exist.
	Content      bool
	MaxResources int
	Calls        []Call
}

// Tokens counts what a server sends, in an untimed launch, or what a saved reply holds.
func Tokens(ctx context.Context, job Job, weighing Weighing) {
	census := NewCensus()
	census.Tokens(ctx, job, weighing)
	census.Conclude(ctx)
}

// Tokens is the function of that name, but leaves the lists that it has seen to Conclude.
func (c *Census) Tokens(ctx context.Context, job Job, weighing Weighing) {
	if !job.Result.Measurable() {
		return
	}
	w := &weigher{Weighing: weighing, Job: job, host: session.NewConnector(job.Target), lists: c.of(job)}
	quiet.Beside(ctx, func() {
		defer w.host.Stop()
		if job.Target.Saved != "" {
			w.host.Record(ctx, job.Result, "read", w.weighSaved(ctx))
		} else {
			w.host.Record(ctx, job.Result, "connect", w.weighServer(ctx))
		}
	})
}

func (w *weigher) weighServer(ctx context.Context) (err error) {
	if err := w.host.Serve(ctx); err != nil {
		return err
	}
	w.session, err = w.host.Connect(ctx)
	if err != nil {
		return err
	}
	w.Result.Protocol = w.session.Protocol()
	if err := w.weigh(ctx); err != nil {
		return w.session.Fail(err)
	}
	w.session.Finish(w.Result)
	if w.Tools {
		w.relaunch(ctx)
	}
	return nil
}

// relaunch looks at the lists of further launches. An empty list from a server that declares tools always gets a second look.
func (w *weigher) relaunch(ctx context.Context) {
	const whenEmpty = 4
	launches := w.Relaunches
	if w.lists.counted.tools == 0 && w.session.Declares("tools") {
		launches = max(launches, whenEmpty)
	}
	for range launches {
		s, err := w.host.Open(ctx, w.Result.Protocol.Era)
		if err != nil {
			w.warnOfFailedRelaunch(ctx, err)
			return
		}
		listing, err := s.ListTools(ctx)
		if err != nil {
			w.warnOfFailedRelaunch(ctx, s.Fail(err))
			return
		}
		s.Finish(w.Result)
		w.lists.see(listing.Items)
	}
}

func (w *weigher) warnOfFailedRelaunch(ctx context.Context, err error) {
	if ctx.Err() == nil {
		w.Result.Warn(warning.ListNotRepeated, fmt.Sprintf("a further launch failed, so the first one's list is counted: %v", err))
	}
}

// patience bounds the wait for a reply that the measurement can do without.
const patience = 3 * time.Second

type weigher struct {
	Weighing
	Job
	host    *session.Connector
	session *session.Session
	lists   *lists
}

func (w *weigher) weigh(ctx context.Context) error {
	listing, err := w.settledTools(ctx)
	if err != nil {
		return err
	}
	if w.Tools {
		w.Result.Instructions = weigh.Text(w.Counter, w.session.Hello.Get("instructions").Str())
		w.lists.weigher = w
		if err := w.countTools(ctx, listing.Items); err != nil {
			return err
		}
	}
	if w.Content {
		if err := w.weighContent(ctx); err != nil {
			return err
		}
	}
	if err := w.makeCalls(ctx); err != nil {
		return err
	}
	if w.Content {
		w.drawOutErrors(ctx)
	}
	return nil
}

// makeCalls weighs the first reply to each call.
func (w *weigher) makeCalls(ctx context.Context) error {
	player := script.On(ctx, w.session.Client)
	for _, call := range w.Calls {
		exchanges, err := player.Play(script.Call(call))
		if _, unfilled := errors.AsType[script.UnfilledError](err); unfilled {
			return &wire.StepError{Step: "the call of " + call.Tool, Err: err}
		}
		if err != nil {
			return err
		}
		script.NoteWrong(w.Result, w.host.Masker, script.Call(call), exchanges)
		if err := w.keep(ctx, record.KindCall, call.Tool, "tools/call", exchanges[0].Reply); err != nil {
			return err
		}
		w.Result.Payloads[len(w.Result.Payloads)-1].ErrorExpected = script.Call(call).ExpectsError()
	}
	return nil
}

func (w *weigher) weighContent(ctx context.Context) error {
	for _, list := range []struct {
		capability, method string
		into               **record.Listing
	}{
		{"resources", "resources/list", &w.Result.Resources},
		{"resources", "resources/templates/list", &w.Result.ResourceTemplates},
		{"prompts", "prompts/list", &w.Result.Prompts},
	} {
		if !w.session.Declares(list.capability) {
			*list.into = &record.Listing{}
			continue
		}
		listing, err := w.session.List(ctx, list.method)
		if refusal, ok := errors.AsType[wire.Refusal](err); ok {
			w.Result.Warn(warning.ListRefused,
				fmt.Sprintf("%s is declared but %s was not measured: %v", list.capability, list.method, refusal))
			continue
		}
		if err != nil {
			return err
		}
		*list.into, err = quiet.Abandonable(ctx, func() (*record.Listing, error) { return weigh.Listing(w.Counter, listing.Items) })
		if err != nil {
			return &wire.StepError{Step: list.method, Err: err}
		}
	}
	return w.readResources(ctx)
}

func (w *weigher) readResources(ctx context.Context) error {
	if w.Result.Resources == nil {
		return nil
	}
	for i, item := range w.Result.Resources.Items {
		if i == w.MaxResources {
			w.Result.Warn(warning.ResourcesUnread, fmt.Sprintf("%d of %d resources were read; raise --max-resources for the rest",
				i, w.Result.Resources.Count))
			break
		}
		var resource struct {
			URI string `json:"uri"`
		}
		_ = wire.Unmarshal(item.Definition, &resource)
		if err := w.ask(ctx, record.KindResource, resource.URI, "resources/read", map[string]any{"uri": resource.URI}); err != nil {
			return err
		}
	}
	return nil
}

// drawOutErrors comes last and waits briefly, because some servers ignore or die of such requests.
func (w *weigher) drawOutErrors(ctx context.Context) {
	for _, probe := range []struct {
		name, method string
		params       map[string]any
	}{
		{"unknown tool", "tools/call", Call{Tool: AbsentTool}.Params()},
		{"unknown resource", "resources/read", map[string]any{"uri": AbsentResource}},
		{"unknown method", AbsentMethod, nil},
	} {
		if probe.method == "resources/read" && !w.session.Declares("resources") {
			continue
		}
		if err := w.ask(ctx, record.KindProbe, probe.name, probe.method, probe.params); err != nil && ctx.Err() == nil {
			unanswered := record.Payload{Kind: record.KindProbe, Name: probe.name, Outcome: record.OutcomeNoReply}
			w.Result.Payloads = append(w.Result.Payloads, unanswered)
		}
	}
}

func (w *weigher) ask(ctx context.Context, kind, name, method string, params map[string]any) error {
	request := w.session.NewRequest(method, params)
	if kind == record.KindProbe {
		request.Patience = patience
	}
	reply, err := w.session.Do(ctx, request)
	if err != nil {
		return err
	}
	return w.keep(ctx, kind, name, method, reply)
}

func (w *weigher) keep(ctx context.Context, kind, name, method string, reply *wire.Reply) error {
	if reply.OK() && reply.NeedsInput() {
		w.Result.Warn(warning.InputRequired, name+" asks the client for input, so it has no result to weigh")
		w.Result.Payloads = append(w.Result.Payloads, record.Payload{Kind: kind, Name: name, Outcome: record.OutcomeNeedsInput})
		return nil
	}
	payload, err := quiet.Abandonable(ctx, func() (record.Payload, error) { return script.Weigh(w.Counter, reply) })
	if err != nil {
		return &wire.StepError{Step: method, Err: err}
	}
	payload.Kind, payload.Name = kind, name
	if w.Result.Tools != nil {
		advice.OnResult(w.Result.Tools.SDK, &payload)
	}
	w.Result.Payloads = append(w.Result.Payloads, payload)
	return nil
}
