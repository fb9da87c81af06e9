package hostrun

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/hostrun/internal/model"
	"github.com/mcpfine/mcpfine/internal/jsontree"
	"github.com/mcpfine/mcpfine/internal/lazy"
)

// script is the model's side of one turn. It asks for the server's tools and for their search, and for nothing else.
type script struct {
	*launch
	// prefix is what the host puts before the names of the server's tools.
	prefix string
	// requests are those worth keeping, by what each followed.
	requests map[string]*jsontree.Node
}

// The requests that every figure is counted from.
const (
	firstRequest = "first"
	afterFetch   = "after-fetch"
)

// A way is how a host lets the model reach a server's tools.
type way interface {
	// fetch brings one deferred tool into the conversation, as a model would before it calls that.
	fetch(ctx context.Context, tool string) error
	// offered is all the server's tools as the model gets them.
	offered(ctx context.Context) ([]model.Tool, error)
	call(tool model.Tool, arguments string)
}

func (s *script) open(ctx context.Context) error {
	if err := s.await(ctx); err != nil {
		return err
	}
	if wasListed, _ := s.standIn.state(); !wasListed {
		return errors.New("it asked the model before it had listed the server's tools")
	}
	s.requests[firstRequest] = s.Current.Body
	return nil
}

func (s *script) ask(ctx context.Context, tool model.Tool, input any) error {
	text, isText := input.(string)
	if !isText {
		encoded, _ := json.Marshal(input, json.Deterministic(true))
		text = string(encoded)
	}
	s.Ask(tool, text)
	return s.await(ctx)
}

// chooseWay goes by what the first request offers, since that can differ between a host's releases and models.
func (s *script) chooseWay() (chosen way, defers bool) {
	if len(s.declared()) >= len(s.standIn.tools) {
		return upFront{s}, false
	}
	for _, tool := range s.Current.Tools { // some may be declared all the same, since a tool can ask for that
		switch {
		case tool.Name == "ToolSearch" && len(s.deferredNames()) > 0:
			return &byName{upFront{s}, tool, s.deferredNames()}, true
		case tool.Name == "tool_search":
			return byQuery{upFront{s}, tool}, true
		}
	}
	for _, tool := range s.Current.Tools {
		if tool.Name == "exec" && len(s.declared()) == 0 && strings.Contains(tool.Description, "ALL_TOOLS") {
			return inCode{s, tool}, true
		}
	}
	return upFront{s}, false
}

// declared lists the server's tools in the current request, each once.
func (s *script) declared() (tools []model.Tool) {
	seen := map[string]bool{}
	for _, tool := range s.Current.Tools {
		if name := tool.FullName(); strings.HasPrefix(name, s.prefix) && !seen[name] {
			tools, seen[name] = append(tools, tool), true
		}
	}
	return tools
}

// upFront is a host that gives every definition in every request.
type upFront struct{ *script }

func (upFront) fetch(context.Context, string) error { return nil }

func (w upFront) offered(context.Context) ([]model.Tool, error) { return w.declared(), nil }

func (w upFront) call(tool model.Tool, arguments string) { w.Ask(tool, arguments) }

// byName is a host that lists the names, and fetches definitions by name.
type byName struct {
	upFront
	search model.Tool
	names  []model.Tool
}

func (s *script) deferredNames() (names []model.Tool) {
	listed := regexp.MustCompile(`(?m)^` + regexp.QuoteMeta(s.prefix) + `[\w-]+$`)
	for _, name := range slices.Compact(listed.FindAllString(textIn(s.Current.Body), -1)) {
		names = append(names, model.Tool{Name: name})
	}
	return names
}

func (w *byName) fetch(ctx context.Context, tool string) error {
	matched := match([]definition{{name: tool}}, w.names, w.prefix)
	return w.selectTools(ctx, bench.FirstGiven(slices.Collect(maps.Values(matched)), w.names[:min(1, len(w.names))]))
}

// offered fetches a few at a time, since the host takes only so many names at once.
func (w *byName) offered(ctx context.Context) ([]model.Tool, error) {
	for some := range slices.Chunk(w.names, 20) {
		if err := w.selectTools(ctx, some); err != nil {
			return nil, err
		}
	}
	return w.declared(), nil
}

func (w *byName) selectTools(ctx context.Context, tools []model.Tool) error {
	var names []string
	for _, tool := range tools {
		names = append(names, tool.Name)
	}
	return w.ask(ctx, w.search, object{"query": "select:" + strings.Join(names, ","), "max_results": max(1, len(names))})
}

// byQuery is a host that searches its tools for words.
type byQuery struct {
	upFront
	search model.Tool
}

func (w byQuery) fetch(ctx context.Context, tool string) error {
	return w.ask(ctx, w.search, object{"query": tool, "limit": 1})
}

// offered searches for each tool that no search has brought yet.
func (w byQuery) offered(ctx context.Context) ([]model.Tool, error) {
	const alike = 20 // tools that a search may rank above the one that is meant
	for _, tool := range w.standIn.tools {
		parsed, _ := jsontree.Parse(tool)
		name := parsed.Get("name").Str()
		isBrought := func(t model.Tool) bool { return lettersOf(t.FullName()) == lettersOf(w.prefix+name) }
		if slices.ContainsFunc(w.declared(), isBrought) {
			continue
		}
		if err := w.ask(ctx, w.search, object{"query": name, "limit": alike}); err != nil {
			return nil, err
		}
	}
	return w.declared(), nil
}

// inCode is a host whose model writes JavaScript, and finds the tools declared there in TypeScript.
type inCode struct {
	*script
	exec model.Tool
}

var notInAnIdentifier = lazy.Regexp(`\W`)

func (w inCode) fetch(ctx context.Context, tool string) error {
	name := w.prefix + notInAnIdentifier().ReplaceAllString(tool, "_")
	const enough = 48 // of a name that the host may have shortened
	find := fmt.Sprintf("ALL_TOOLS.find((t) => t.name == %q)", name)
	if len(name) > enough {
		find = fmt.Sprintf("ALL_TOOLS.find((t) => t.name.startsWith(%q))", name[:enough])
	}
	return w.ask(ctx, w.exec, "text("+find+")")
}

// listPage prints some tools, and stops well below the size at which the host would cut the output.
const listPage = `let size = 0;
for (const t of ALL_TOOLS.filter((t) => t.name.startsWith(%q)).slice(%d)) {
  size += t.description.length;
  if (size > 20000 && size > t.description.length) break;
  text("TOOL " + t.name + "\n" + t.description);
}`

func (w inCode) offered(ctx context.Context) (tools []model.Tool, err error) {
	for len(tools) < len(w.standIn.tools) {
		if err := w.ask(ctx, w.exec, fmt.Sprintf(listPage, w.prefix, len(tools))); err != nil {
			return nil, err
		}
		page := strings.Split(textIn(w.Current.Result), "TOOL "+w.prefix)
		if len(page) == 1 {
			break
		}
		for _, printed := range page[1:] {
			name, declaration, _ := strings.Cut(printed, "\n")
			tools = append(tools, model.Tool{Name: w.prefix + name, Description: declaration})
		}
	}
	return tools, nil
}

// callInCode picks the form that the same host passes on where its model writes no code.
const callInCode = `const r = await tools[%q](%s);
if (r.structuredContent) text(r.structuredContent);
else for (const block of r.content) block.type == "image" ? image(block) : text(block.text ?? block);`

func (w inCode) call(tool model.Tool, arguments string) {
	w.Ask(w.exec, fmt.Sprintf(callInCode, tool.Name, arguments))
}

// textIn joins the strings in some JSON.
func textIn(value *jsontree.Node) string {
	var text strings.Builder
	if value != nil {
		value.Walk(func(n *jsontree.Node) {
			if n.Is('"') && n.Key != "type" {
				text.WriteString(n.Text + "\n")
			}
		})
	}
	return text.String()
}
