package hostrun

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/hostrun/internal/model"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/jsontree"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/internal/warning"
)

// visit is one server under one host.
type visit struct {
	maskedServer
	result *record.Target
	program
	conditions
	scale *scale
	// baseline counts the host's first request where the server has no tools.
	baseline func() (int, error)

	run *record.HostRun
	// err is how the visit ended, and notEnclosed why its host had no network of its own.
	err, notEnclosed error
}

func countBaseline(ctx context.Context, p program, c conditions, counts *scale) (int, error) {
	s := &script{launch: &launch{standIn: &standIn{}}, requests: map[string]*jsontree.Node{}}
	defer s.stop()
	if err := s.start(p, c); err != nil {
		return 0, err
	}
	if err := s.open(ctx); err != nil {
		return 0, err
	}
	return counts.countSteadily(s.Current.Body, s.home.Path(), ""), nil
}

// play fills in the run. Its counts of requests still hold the host's own part, which conclude takes off.
func (v *visit) play(ctx context.Context) {
	server := &standIn{tools: v.Tools.Definitions(), instructions: v.Instructions, Transcript: v.Transcript}
	s := &script{launch: &launch{standIn: server}, prefix: v.Prefix(v.server), requests: map[string]*jsontree.Node{}}
	defer s.stop()
	v.err = s.start(v.program, v.conditions)
	if v.err != nil {
		return
	}
	v.notEnclosed, v.run.Enclosed = s.notEnclosed, s.notEnclosed == nil
	v.err = v.converse(ctx, s, v.run)
	v.run.Requests = map[string]jsontext.Value{}
	for name, body := range s.requests {
		v.run.Requests[name] = body.Compact()
	}
}

// conclude leaves no figure of a visit that broke off.
func (v *visit) conclude(ctx context.Context) {
	if v.notEnclosed != nil {
		v.result.Warn(warning.HostNotEnclosed,
			fmt.Sprintf("only their own offline switches kept the hosts off the network, since %v", v.notEnclosed))
	}
	own := 0
	if v.err == nil {
		own, v.err = v.baseline()
	}
	if v.err != nil {
		*v.run = record.HostRun{Host: v.run.Host, Version: v.run.Version, Error: v.err.Error(), Requests: v.run.Requests}
		if ctx.Err() != nil {
			v.run.Error = "the run was interrupted first"
		}
		return
	}
	*v.run.FirstTokens -= own
	if v.run.FetchedTokens != nil {
		*v.run.FetchedTokens -= own
	}
}

func (v *visit) converse(ctx context.Context, s *script, run *record.HostRun) error {
	if err := s.open(ctx); err != nil {
		return err
	}
	ofServer := fmt.Sprintf("%s %s", s.standIn.tools, s.standIn.instructions)
	for _, call := range v.Transcript.Calls {
		ofServer += string(call.Reply.Result)
	}
	count := func(value *jsontree.Node) int { return v.scale.countSteadily(value, s.home.Path(), ofServer) }
	run.Model, run.FirstTokens = s.Current.Model, new(count(s.Current.Body))
	var lost losses
	lost.addIfCut(record.LostInstructions, "the first request", s.standIn.instructions, textIn(s.Current.Body))
	definitions := definitionsOf(v.Tools)
	if len(definitions) == 0 {
		run.Losses = lost
		return nil
	}
	way, defers := s.chooseWay()
	if defers {
		run.FetchedTool = v.toolToFetch(match(definitions, s.declared(), s.prefix))
		if err := way.fetch(ctx, run.FetchedTool); err != nil {
			return err
		}
		s.requests[afterFetch], run.FetchedTokens = s.Current.Body, new(count(s.Current.Body))
	}
	offered, err := way.offered(ctx)
	if err != nil {
		return err
	}
	if len(offered) == 0 { // every tool dropped and a host that is not understood look alike, and a low count would pass a budget
		return errors.New("it offered the model none of the server's tools, or not in a way that mcpfine knows")
	}
	matched := match(definitions, offered, s.prefix)
	lost.addOfTools(definitions, matched, s.prefix)
	run.Losses = lost
	for _, call := range v.Transcript.Calls {
		result := record.HostResult{Tool: call.Tool, Error: "the host does not offer the tool"}
		place := slices.IndexFunc(definitions, func(d definition) bool { return d.name == call.Tool })
		if place < 0 {
			result.Error = "the server lists no such tool, or a filter leaves it out"
		}
		if tool, isOffered := matched[place]; isOffered {
			picturesBefore := picturesIn(s.Current.Body)
			s.standIn.expect(&call)
			way.call(tool, cmp.Or(string(call.Arguments), "{}"))
			if err := s.await(ctx); err != nil {
				return fmt.Errorf("after the call of %s, %w", call.Tool, err)
			}
			result = v.resultOf(s, call, count)
			if result.Arrival != nil && hasPicture(call.Reply) {
				result.PictureArrives = new(picturesIn(s.Current.Body) > picturesBefore)
			}
		}
		run.Results = append(run.Results, result)
	}
	s.requests["last"] = s.Current.Body
	return nil
}

// toolToFetch is the first deferred one that is called, or else that of middle weight. loaded has the places of the others.
func (v *visit) toolToFetch(loaded map[int]model.Tool) string {
	var deferred []record.Item
	for i, item := range v.Tools.Items {
		if _, isLoaded := loaded[i]; !isLoaded {
			deferred = append(deferred, item)
		}
	}
	for _, call := range v.Transcript.Calls {
		if slices.ContainsFunc(deferred, func(item record.Item) bool { return item.Name == call.Tool }) {
			return call.Tool
		}
	}
	slices.SortFunc(deferred, func(a, b record.Item) int {
		return cmp.Or(a.ModelTokens-b.ModelTokens, strings.Compare(a.Name, b.Name))
	})
	return deferred[len(deferred)/2].Name
}

func (v *visit) resultOf(s *script, call bench.MadeCall, count func(*jsontree.Node) int) record.HostResult {
	result, given := record.HostResult{Tool: call.Tool}, textIn(s.Current.Result)
	if _, wasCalled := s.standIn.state(); !wasCalled {
		result.Error = "the host did not make the call, and told the model: " + show.Clip(show.SingleSpaced(given), 200)
		return result
	}
	result.Arrival = arrival(call.Reply, given, filesNamedIn(given, s.home.Path()), v.ResultForm)
	result.Tokens = count(s.Current.Result)
	return result
}
