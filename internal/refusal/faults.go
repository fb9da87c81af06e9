package refusal

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/internal/jsontree"
	"github.com/mcpfine/mcpfine/internal/lazy"
	"github.com/mcpfine/mcpfine/internal/schema"
)

type node = jsontree.Node

// tool is a definition, with every schema within its two.
type tool struct {
	*node
	input, output []schema.Site
	isModern      bool
}

// fault says what is wrong at a path, and what to write there.
type fault struct{ path, what, edit string }

var outsideAName = lazy.Regexp(`[^\w-]+`)

func nameOutside(pattern string) func(*tool) []fault {
	allowed := lazy.Regexp(pattern)
	return func(t *tool) []fault {
		name := t.Get("name").Str()
		if allowed().MatchString(name) {
			return nil
		}
		mended := outsideAName().ReplaceAllString(name, "_")
		if mended == "" || strings.ContainsAny(mended[:1], "0123456789-") {
			mended = "tool_" + mended
		}
		return []fault{{"name", "has a character or a length that is not allowed",
			fmt.Sprintf("unless the host rewrites it, name it %.64s", mended)}}
	}
}

func moreThan(most int) func(int) []fault {
	return func(tools int) []fault {
		if tools <= most {
			return nil
		}
		return []fault{{"tools", fmt.Sprintf("has more than %d entries", most), "list fewer, or let the user choose among sets of them"}}
	}
}

func noObject(root *node, key string) []fault {
	if root.Get("type").Str() == "object" {
		return nil
	}
	return []fault{{key + ".type", `is not "object"`, `write "type": "object" there`}}
}

func inputIsNoObject(t *tool) []fault { return noObject(t.Get("inputSchema"), "inputSchema") }

func outputIsNoObject(t *tool) []fault {
	if t.isModern || t.Get("outputSchema") == nil {
		return nil
	}
	faults := noObject(t.Get("outputSchema"), "outputSchema")
	for i := range faults {
		faults[i].what += " as the legacy era requires"
	}
	return faults
}

func atTheRoot(keywords ...string) func(*tool) []fault {
	return func(t *tool) (faults []fault) {
		for _, keyword := range keywords {
			if t.Get("inputSchema", keyword) != nil {
				const edit = `remove it, list every argument under "properties", and check the rule in the handler`
				faults = append(faults, fault{"inputSchema." + keyword, "stands at the root", edit})
			}
		}
		return faults
	}
}

func anywhere(find func(schema.Site) []fault) func(*tool) []fault {
	return func(t *tool) (faults []fault) {
		for _, site := range t.input {
			faults = append(faults, find(site)...)
		}
		return faults
	}
}

// valuesOf is a list's items, or the one value that stands for such a list.
func valuesOf(n *node) []*node {
	if n == nil || n.Is('[') {
		return n.Items()
	}
	return []*node{n}
}

const sayTheItems = `write "items": {"type": "string"}, or the type that the items have`

func arrayWithoutItems(s schema.Site) []fault {
	isArray := slices.ContainsFunc(valuesOf(s.Get("type")), func(name *node) bool { return name.Str() == "array" })
	if !isArray || s.Get("items") != nil || s.Get("$ref") != nil {
		return nil
	}
	return []fault{{s.Path, "is an array without items", sayTheItems}}
}

func itemsTrue(s schema.Site) []fault {
	if !s.Get("items").Is('t') {
		return nil
	}
	return []fault{{s.Path + ".items", "is true in place of a schema", sayTheItems}}
}

var propertyName = lazy.Regexp(`^[\w.-]{1,64}$`)

func propertiesOf(s *node) []*node {
	if properties := s.Get("properties"); properties.Is('{') {
		return properties.Children
	}
	return nil
}

func oddPropertyNames(s schema.Site) (faults []fault) {
	for _, property := range propertiesOf(s.Node) {
		if !propertyName().MatchString(property.Key) {
			edit := fmt.Sprintf("name it %.64s", cmp.Or(strings.Trim(outsideAName().ReplaceAllString(property.Key, "_"), "_"), "in ASCII"))
			faults = append(faults, fault{s.Path + ".properties." + property.Key, "has a character or a length that is not allowed", edit})
		}
	}
	return faults
}

func booleanProperties(t *tool) (faults []fault) {
	for _, key := range []string{"inputSchema", "outputSchema"} {
		for _, property := range propertiesOf(t.Get(key)) {
			path := key + ".properties." + property.Key
			if property.Is('t') {
				faults = append(faults, fault{path, "has the schema true", "write {} in its place"})
			} else if property.Is('f') {
				faults = append(faults, fault{path, "has the schema false", `write {"not": {}} in its place`})
			}
		}
	}
	return faults
}
