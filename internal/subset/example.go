package subset

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"regexp"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpfine/mcpfine/internal/jsontree"
	"github.com/mcpfine/mcpfine/internal/lazy"
	"github.com/mcpfine/mcpfine/internal/secret"
)

// Arguments returns plausible arguments for a tool, with only the required properties of its input schema. It prefers the schema's own
// defaults and examples. The arguments have been validated against the schema, and it returns an error if it finds none that are valid.
func Arguments(ctx context.Context, inputSchema *jsontree.Node) (jsontext.Value, error) {
	return arguments(ctx, inputSchema, func(int) bool { return false })
}

// Candidates returns different arguments to try until a tool accepts some. The first are those of Arguments, or an empty object if it
// finds none. The others add optional properties, because many tools need one of those but do not say so in their schema.
func Candidates(ctx context.Context, inputSchema *jsontree.Node) (candidates []jsontext.Value) {
	const mostSingles = 6
	add := func(includes func(int) bool) {
		found, err := arguments(ctx, inputSchema, includes)
		if err == nil && !slices.ContainsFunc(candidates, func(other jsontext.Value) bool { return bytes.Equal(other, found) }) {
			candidates = append(candidates, found)
		}
	}
	add(func(int) bool { return false })
	if candidates == nil {
		return []jsontext.Value{jsontext.Value("{}")}
	}
	add(func(int) bool { return true })
	for single := range min(mostSingles, len(inputSchema.Get("properties").Items())) {
		add(func(i int) bool { return i == single })
	}
	return candidates
}

// arguments is like Arguments, but also has the optional properties that includes selects by their position in the schema.
func arguments(ctx context.Context, inputSchema *jsontree.Node, includes func(int) bool) (jsontext.Value, error) {
	if !inputSchema.Is('{') {
		return jsontext.Value("{}"), nil
	}
	c := &comparison{ctx: ctx, stepsLeft: mostSteps, cache: newCache()}
	if err := c.compile(inputSchema); err != nil {
		return nil, err
	}
	var found []any
	err := withinLimits(func() {
		root := c.root(A)
		for _, s := range root.shapesOf("object") {
			if found == nil {
				var optional []string
				position := 0
				for _, property := range inputSchema.Get("properties").Items() {
					if s.requires(property.Key) {
						continue
					}
					if includes(position) {
						optional = append(optional, property.Key)
					}
					position++
				}
				found = firstAccepted(root, slices.Concat([]any{c.plausibleObject(s, 0, optional...)}, c.validSamples(s, 20)))
			}
		}
	})
	if err != nil {
		return nil, err
	}
	if found == nil {
		return nil, errors.New("no generated arguments satisfy the schema")
	}
	return jsontext.Value(canonical(found[0])), nil
}

// plausible returns a slice with one value of a union that a real caller might send, or nil if it finds no valid value. written has the
// schemas that define the value, and name is the property that it is for.
func (c *comparison) plausible(u *union, written []*node, name string, depth int) []any {
	const deepest = 8
	if depth == deepest {
		return c.simplestIn(u)
	}
	// A server may have copied its own key into a default.
	suggested := slices.DeleteFunc(suggestedIn(written, map[*node]bool{}), func(value any) bool {
		text, isText := value.(string)
		return isText && secret.InSetting(name, text) != nil
	})
	if found := firstAccepted(u, suggested); found != nil {
		return found
	}
	for _, typ := range []string{"string", "integer", "fraction", "boolean", "array", "object", "null"} {
		for _, s := range u.shapesOf(typ) {
			if found := firstAccepted(u, c.guesses(s, name, depth)); found != nil {
				return found
			}
			if found := firstAccepted(u, c.validSamples(s, 20)); found != nil {
				return found
			}
		}
	}
	return nil
}

// suggestedIn returns the defaults, examples and enum values of some schemas, and of the schemas that they refer to.
func suggestedIn(schemas []*node, seen map[*node]bool) (values []any) {
	for _, n := range schemas {
		if n == nil || seen[n] {
			continue
		}
		seen[n] = true
		if n.Default != nil {
			values = append(values, *n.Default)
		}
		values = append(values, n.Examples...)
		if n.Enum != nil {
			values = append(values, n.Enum.Values...)
		}
		values = append(values, suggestedIn(slices.Concat([]*node{n.Ref}, n.AllOf, n.AnyOf, n.OneOf), seen)...)
	}
	return slices.DeleteFunc(values, func(value any) bool { return value == nil || value == "" })
}

// textsByName has a value for each kind of string that servers often validate without declaring a format.
var textsByName = []struct {
	name func() *regexp.Regexp
	text string
}{
	{lazy.Regexp(`(?i)(url|uri|link|href|website)s?$`), "https://example.com/"},
	{lazy.Regexp(`(?i)e?mails?$`), "user@example.com"},
	{lazy.Regexp(`(?i)time_?zone$`), "UTC"},
	{lazy.Regexp(`(^|_)date$|Date$`), "2024-01-02"},
	{lazy.Regexp(`(^|[_-])ids?$|Ids?$|IDs?$`), "1"},
	{lazy.Regexp(``), "example"},
}

func (c *comparison) guesses(s *shape, name string, depth int) (values []any) {
	switch {
	case s.typ == "object":
		return []any{c.plausibleObject(s, depth)}
	case s.typ == "array": // an empty list often makes a tool return at once, without doing any of its work
		var items []*node
		for _, part := range s.parts {
			first, rest := tuple(part)
			items = slices.Concat(items, first[:min(1, len(first))], rest)
		}
		return []any{c.plausible(c.item(s, 0), items, name, depth+1)}
	case s.typ == "string" && !s.has(func(n *node) bool { return n.Format != nil }):
		for _, guess := range textsByName {
			if guess.name().MatchString(name) {
				values = append(values, guess.text)
			}
		}
	}
	return values
}

func (c *comparison) plausibleObject(s *shape, depth int, optional ...string) map[string]any {
	object := c.object(s)
	for _, key := range slices.AppendSeq(optional, maps.Keys(object)) {
		c.step()
		var written []*node
		for _, part := range s.parts {
			written = append(written, part.Properties[key])
		}
		for _, value := range c.plausible(c.property(s, key), written, key, depth+1) {
			object[key] = value
		}
	}
	return object
}

// firstAccepted returns a slice with the first value that the union accepts, or nil.
func firstAccepted(u *union, values []any) []any {
	if i := slices.IndexFunc(values, u.accepts); i >= 0 {
		return values[i : i+1]
	}
	return nil
}
