package hostrun

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/hostrun/internal/model"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/launcher/hosts"
)

// queriesPerLaunch limits the size of the host's request, which can contain the full definition of every search result.
const queriesPerLaunch = 250

// search tests one host's tool search. Each launch makes all its queries in one response, so that no query is affected by the tools that
// an earlier one has loaded.
type search struct {
	file     string
	tools    []definition
	launches []*searchLaunch
	err      error
}

type searchLaunch struct {
	queries []record.Query
	// returned has the names of the tools that each query returned. upFront has the tools that the model sees without a search.
	returned [][]string
	upFront  []string
	model    string
	err      error
}

// planSearch returns the launches that test the host's tool search, if it has one.
func (m *hostMeasurement) planSearch(ctx context.Context, job *bench.Job) (launches []func()) {
	tools := m.forModel()
	if m.Loads == hosts.Definitions || len(tools) == 0 && job.Queries == "" {
		return nil
	}
	m.search = &search{file: job.Queries, tools: tools}
	queries := nameQueries(tools)
	if job.Queries != "" {
		queries, m.search.err = readQueries(job.Queries)
	}
	queries = slices.DeleteFunc(queries, func(q record.Query) bool { return slices.Contains(job.Result.Tools.LeftOutNames, q.Tool) })
	if job.Side == "" && m.search.err == nil { // One side of a comparison may lack a tool.
		m.search.err = checkToolsExist(queries, job.Result.Tools)
	}
	if m.search.err != nil {
		return nil
	}
	for some := range slices.Chunk(queries, queriesPerLaunch) {
		l := &searchLaunch{queries: some, err: context.Canceled}
		m.search.launches, launches = append(m.search.launches, l), append(launches, func() { l.err = m.ask(ctx, l) })
	}
	return launches
}

// checkToolsExist returns an error if a query is for a tool that the server does not list, which is usually a typo.
func checkToolsExist(queries []record.Query, tools *record.Tools) error {
	listed := map[string]bool{}
	for _, item := range tools.Items {
		listed[item.Name] = true
	}
	var unknown []string
	for _, q := range queries {
		if !listed[q.Tool] {
			unknown = append(unknown, q.Tool)
		}
	}
	if unknown == nil {
		return nil
	}
	return fmt.Errorf("the queries are for tools that the server does not list: %s. Use the names from tools/list, without a host's prefix",
		show.FirstNames(slices.Compact(slices.Sorted(slices.Values(unknown))), 5))
}

func (m *hostMeasurement) ask(ctx context.Context, l *searchLaunch) error {
	s, p := m.newScript(), m.program
	defer s.stop()
	p.moreArgs = p.Program.SearchArgs
	if err := s.start(p, m.launchOptions); err != nil {
		return err
	}
	if err := s.open(ctx); err != nil {
		return err
	}
	l.model = s.Current.Model
	for i := range match(s.tools, s.declared(), s.prefix) {
		l.upFront = append(l.upFront, s.tools[i].name)
	}
	var inputs []any
	for _, q := range l.queries {
		inputs = append(inputs, object{"query": q.Query})
	}
	i := slices.IndexFunc(s.Current.Tools, func(t model.Tool) bool { return t.Name == "ToolSearch" || t.Name == "tool_search" })
	if i < 0 && len(l.upFront) == len(s.tools) {
		l.returned = make([][]string, len(l.queries))
		return nil
	}
	if i < 0 {
		return errors.New("the host offered no tool search to the model " + l.model)
	}
	if err := s.ask(ctx, s.Current.Tools[i], inputs...); err != nil {
		return err
	}
	if slices.Contains(s.Current.Results, nil) {
		return errors.New("the host did not answer every search")
	}
	l.returned = s.searchResults()
	return nil
}

// searchResults returns the server's own name for each tool that each search returned. A tool of the host itself keeps its name.
func (s *script) searchResults() (names [][]string) {
	var results [][]model.Tool
	ofServer, ownName := map[string]model.Tool{}, map[string]string{}
	for _, result := range s.Current.Results {
		results = append(results, model.ToolsIn(result))
		for _, tool := range results[len(results)-1] {
			if strings.HasPrefix(tool.FullName(), s.prefix) {
				ofServer[tool.FullName()] = tool
			}
		}
	}
	for i, tool := range match(s.tools, slices.Collect(maps.Values(ofServer)), s.prefix) {
		ownName[tool.FullName()] = s.tools[i].name
	}
	names = make([][]string, len(results))
	for i, tools := range results {
		for _, tool := range tools {
			names[i] = append(names[i], cmp.Or(ownName[tool.FullName()], tool.FullName()))
		}
	}
	return names
}

// result counts the hits and misses. A tool that the model sees without a search counts as found first.
func (s *search) result() *record.Search {
	if s == nil {
		return nil
	}
	r, words := &record.Search{File: s.file}, vocabularyOf(s.tools)
	for _, l := range s.launches {
		s.err = cmp.Or(s.err, l.err)
	}
	if s.err != nil {
		r.Error = s.err.Error()
		return r
	}
	for _, l := range s.launches {
		r.Model, r.Queries = l.model, r.Queries+len(l.queries)
		for i, q := range l.queries {
			rank := slices.Index(l.returned[i], q.Tool)
			if rank == 0 || slices.Contains(l.upFront, q.Tool) {
				r.First, rank = r.First+1, 0
			}
			_, isOffered := words.byTool[q.Tool]
			switch {
			case rank >= 0 && s.file != "":
				r.Hits = append(r.Hits, q)
			case rank < 0 && isOffered:
				r.Missed = append(r.Missed, record.Miss{Query: q, Returned: l.returned[i], Add: words.wordsToAdd(q)})
			case rank < 0:
				r.Missed = append(r.Missed, record.Miss{Query: q, Returned: l.returned[i], NotOffered: true})
			}
		}
	}
	r.Found = r.Queries - len(r.Missed)
	return r
}
