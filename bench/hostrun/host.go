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

// hostMeasurement is the measurement of one server in one host.
type hostMeasurement struct {
	maskedServer
	result *record.Target
	program
	launchOptions
	counter *sharedCounter
	// baseline returns the tokens in the host's first request when the server has no tools.
	baseline func() (int, error)

	run    *record.HostRun
	search *search
	// err is the error that ended the measurement. isolationErr is the reason why the host was not isolated from the network.
	err, isolationErr error
}

func countBaseline(ctx context.Context, p program, c launchOptions, counts *sharedCounter) (int, error) {
	s := &script{launch: &launch{mock: &mockServer{}}, requests: map[string]*jsontree.Node{}}
	defer s.stop()
	if err := s.start(p, c); err != nil {
		return 0, err
	}
	if err := s.open(ctx); err != nil {
		return 0, err
	}
	return counts.countNormalized(s.Current.Body, s.home.Path(), ""), nil
}

func (m *hostMeasurement) newScript() *script {
	server := &mockServer{tools: m.Tools.Definitions(), instructions: m.Instructions, Transcript: m.Transcript}
	return &script{launch: &launch{mock: server}, prefix: m.Prefix(m.server), tools: m.forModel(), requests: map[string]*jsontree.Node{}}
}

// forModel returns the tools that the host should offer to the model.
func (m *hostMeasurement) forModel() []definition {
	return slices.DeleteFunc(definitionsOf(m.Tools), func(d definition) bool { return d.isAppOnly && m.HidesAppTools })
}

// measure runs the host and fills in m.run. The request counts still include the host's own prompt, which conclude subtracts.
func (m *hostMeasurement) measure(ctx context.Context) {
	s := m.newScript()
	defer s.stop()
	m.err = s.start(m.program, m.launchOptions)
	if m.err != nil {
		return
	}
	m.isolationErr, m.run.Enclosed = s.isolationErr, s.isolationErr == nil
	m.err = m.converse(ctx, s, m.run)
	m.run.Requests = map[string]jsontext.Value{}
	for name, body := range s.requests {
		m.run.Requests[name] = body.Compact()
	}
}

// conclude subtracts the baseline from the counts. If the measurement failed, it discards all partial results.
func (m *hostMeasurement) conclude(ctx context.Context) {
	if m.isolationErr != nil {
		m.result.Warn(warning.HostNotEnclosed,
			fmt.Sprintf("the hosts ran without network isolation, so only their own offline settings kept them offline: %v",
				m.isolationErr))
	}
	own := 0
	if m.err == nil {
		own, m.err = m.baseline()
	}
	if m.err != nil {
		*m.run = record.HostRun{Host: m.run.Host, Version: m.run.Version, Error: m.err.Error(), Requests: m.run.Requests}
		if ctx.Err() != nil {
			m.run.Error = "the run was interrupted"
		}
		return
	}
	m.run.Search = m.search.result()
	*m.run.FirstTokens -= own
	if m.run.FetchedTokens != nil {
		*m.run.FetchedTokens -= own
	}
}

// converse drives the conversation: it counts the first request, loads the tools, and replays each recorded call.
func (m *hostMeasurement) converse(ctx context.Context, s *script, run *record.HostRun) error {
	if err := s.open(ctx); err != nil {
		return err
	}
	serverText := fmt.Sprintf("%s %s", s.mock.tools, s.mock.instructions)
	for _, call := range m.Transcript.Calls {
		serverText += string(call.Reply.Result)
	}
	count := func(value *jsontree.Node) int {
		return m.counter.countNormalized(value, s.home.Path(), serverText)
	}
	run.Model, run.FirstTokens = s.Current.Model, new(count(s.Current.Body))
	var lost losses
	lost.addIfTruncated(record.LostInstructions, "the first request", s.mock.instructions, textIn(s.Current.Body))
	definitions := s.tools
	if len(definitions) == 0 {
		run.Losses = lost
		return nil
	}
	access, defers := s.detectToolAccess()
	if defers {
		run.FetchedTool = m.toolToFetch(definitions, match(definitions, s.declared(), s.prefix))
		if err := access.fetch(ctx, run.FetchedTool); err != nil {
			return err
		}
		s.requests[afterFetch], run.FetchedTokens = s.Current.Body, new(count(s.Current.Body))
	}
	offered, err := access.offered(ctx)
	if err != nil {
		return err
	}
	// Fail instead of reporting a low count that would pass a budget: mcpfine may simply not understand this host's request.
	if len(offered) == 0 {
		return errors.New("the host sent none of the server's tools to the model, or used a format that mcpfine does not recognize")
	}
	matched := match(definitions, offered, s.prefix)
	lost.addToolLosses(definitions, matched, s.prefix)
	run.Losses = lost
	for _, call := range m.Transcript.Calls {
		result := record.HostResult{Tool: call.Tool, Error: "the host does not offer this tool to the model"}
		place := slices.IndexFunc(definitions, func(d definition) bool { return d.name == call.Tool })
		if place < 0 {
			result.Error = "the server does not list this tool for the model, or a filter excludes it"
		}
		if tool, isOffered := matched[place]; isOffered {
			imagesBefore := countImages(s.Current.Body)
			s.mock.expect(&call)
			access.call(tool, cmp.Or(string(call.Arguments), "{}"))
			if err := s.await(ctx); err != nil {
				return fmt.Errorf("after the call to %s, %w", call.Tool, err)
			}
			result = m.resultOf(s, call, count)
			if result.Arrival != nil && hasImage(call.Reply) {
				result.PictureArrives = new(countImages(s.Current.Body) > imagesBefore)
			}
		}
		run.Results = append(run.Results, result)
	}
	s.requests["last"] = s.Current.Body
	return nil
}

// toolToFetch returns the first deferred tool that is called, or else the deferred tool of median size. loaded has the indexes of
// the tools that are not deferred.
func (m *hostMeasurement) toolToFetch(definitions []definition, loaded map[int]model.Tool) string {
	var deferred []definition
	for i, d := range definitions {
		if _, isLoaded := loaded[i]; !isLoaded {
			deferred = append(deferred, d)
		}
	}
	for _, call := range m.Transcript.Calls {
		if slices.ContainsFunc(deferred, func(d definition) bool { return d.name == call.Tool }) {
			return call.Tool
		}
	}
	slices.SortFunc(deferred, func(a, b definition) int {
		return cmp.Or(a.tokens-b.tokens, strings.Compare(a.name, b.name))
	})
	return deferred[len(deferred)/2].name
}

func (m *hostMeasurement) resultOf(s *script, call bench.MadeCall, count func(*jsontree.Node) int) record.HostResult {
	result, given := record.HostResult{Tool: call.Tool}, textIn(s.Current.Result())
	if _, wasCalled := s.mock.state(); !wasCalled {
		result.Error = "the host did not make the call, and told the model: " + show.Clip(show.SingleSpaced(given), 200)
		return result
	}
	result.Arrival = arrival(call.Reply, given, filesNamedIn(given, s.home.Path()), m.ResultForm)
	result.Tokens = count(s.Current.Result())
	return result
}
