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

// script plays the model's side of one turn. It only calls the server's tools and the host's tool search.
type script struct {
	*launch
	// prefix is the text that the host adds before the names of the server's tools.
	prefix string
	// tools has the tools that the host should offer to the model.
	tools []definition
	// requests has the requests to save, keyed by the step that led to each.
	requests map[string]*jsontree.Node
}

// The keys of the requests whose tokens are counted.
const (
	firstRequest = "first"
	afterFetch   = "after-fetch"
)

// toolAccess is the mechanism by which a host exposes a server's tools to the model.
type toolAccess interface {
	// fetch loads one deferred tool into the conversation, as a model would before calling it.
	fetch(ctx context.Context, tool string) error
	// offered returns all of the server's tools, as the model receives them.
	offered(ctx context.Context) ([]model.Tool, error)
	call(tool model.Tool, arguments string)
}

// open waits for the host's first request and saves it.
func (s *script) open(ctx context.Context) error {
	if err := s.await(ctx); err != nil {
		return err
	}
	if wasListed, _ := s.mock.state(); !wasListed {
		return errors.New("the host sent a request to the model before it listed the server's tools")
	}
	s.requests[firstRequest] = s.Current.Body
	return nil
}

func (s *script) ask(ctx context.Context, tool model.Tool, inputs ...any) error {
	var texts []string
	for _, input := range inputs {
		text, isText := input.(string)
		if !isText {
			encoded, _ := json.Marshal(input, json.Deterministic(true))
			text = string(encoded)
		}
		texts = append(texts, text)
	}
	s.Ask(tool, texts...)
	return s.await(ctx)
}

// detectToolAccess detects the mechanism from the first request, because it can vary with the host's version and model.
func (s *script) detectToolAccess() (chosen toolAccess, defers bool) {
	if len(s.declared()) >= len(s.tools) {
		return upFront{s}, false
	}
	for _, tool := range s.Current.Tools { // some tools may be declared anyway, since a tool can opt out of deferral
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

// declared returns the server's tools in the current request, without duplicates.
func (s *script) declared() (tools []model.Tool) {
	seen := map[string]bool{}
	for _, tool := range s.Current.Tools {
		if name := tool.FullName(); strings.HasPrefix(name, s.prefix) && !seen[name] {
			tools, seen[name] = append(tools, tool), true
		}
	}
	return tools
}

// upFront is for a host that sends every tool definition in every request.
type upFront struct{ *script }

func (upFront) fetch(context.Context, string) error { return nil }

func (w upFront) offered(context.Context) ([]model.Tool, error) { return w.declared(), nil }

func (w upFront) call(tool model.Tool, arguments string) { w.Ask(tool, arguments) }

// byName is for a host that sends only tool names, and lets the model load definitions by name.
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

// offered loads the tools in batches, because the host limits the number of names in one search.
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

// byQuery is for a host that lets the model search for tools by keyword.
type byQuery struct {
	upFront
	search model.Tool
}

func (w byQuery) fetch(ctx context.Context, tool string) error {
	return w.ask(ctx, w.search, object{"query": tool, "limit": 1})
}

// offered searches for each tool that no earlier search has loaded.
func (w byQuery) offered(ctx context.Context) ([]model.Tool, error) {
	const maxResults = 20 // allows for similar tools that rank above the intended one
	for _, tool := range w.tools {
		name := tool.name
		isLoaded := func(t model.Tool) bool { return lettersOf(t.FullName()) == lettersOf(w.prefix+name) }
		if slices.ContainsFunc(w.declared(), isLoaded) {
			continue
		}
		if err := w.ask(ctx, w.search, object{"query": name, "limit": maxResults}); err != nil {
			return nil, err
		}
	}
	return w.declared(), nil
}

// inCode is for a host whose model calls tools from JavaScript, and sees them as TypeScript declarations.
type inCode struct {
	*script
	exec model.Tool
}

var notInAnIdentifier = lazy.Regexp(`\W`)

func (w inCode) fetch(ctx context.Context, tool string) error {
	name := w.prefix + notInAnIdentifier().ReplaceAllString(tool, "_")
	const prefixLength = 48 // match only this many characters, because the host may have shortened the name
	find := fmt.Sprintf("ALL_TOOLS.find((t) => t.name == %q)", name)
	if len(name) > prefixLength {
		find = fmt.Sprintf("ALL_TOOLS.find((t) => t.name.startsWith(%q))", name[:prefixLength])
	}
	return w.ask(ctx, w.exec, "text("+find+")")
}

// listPage is a script that prints a page of tools. It stops well below the size at which the host truncates output.
const listPage = `let size = 0;
for (const t of ALL_TOOLS.filter((t) => t.name.startsWith(%q)).slice(%d)) {
  size += t.description.length;
  if (size > 20000 && size > t.description.length) break;
  text("TOOL " + t.name + "\n" + t.description);
}`

func (w inCode) offered(ctx context.Context) (tools []model.Tool, err error) {
	for len(tools) < len(w.tools) {
		if err := w.ask(ctx, w.exec, fmt.Sprintf(listPage, w.prefix, len(tools))); err != nil {
			return nil, err
		}
		page := strings.Split(textIn(w.Current.Result()), "TOOL "+w.prefix)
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

// callInCode is a script that calls a tool. It prints the form of the result that the same host sends when it does not use code.
const callInCode = `const r = await tools[%q](%s);
if (r.structuredContent) text(r.structuredContent);
else for (const block of r.content) block.type == "image" ? image(block) : text(block.text ?? block);`

func (w inCode) call(tool model.Tool, arguments string) {
	w.Ask(w.exec, fmt.Sprintf(callInCode, tool.Name, arguments))
}

// textIn joins all string values in a JSON value, except those of "type" fields.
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
