package refusal

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/internal/jsontree"
	"github.com/mcpfine/mcpfine/internal/lazy"
	"github.com/mcpfine/mcpfine/internal/schema"
)

type node = jsontree.Node

// tool is a tool definition, with all subschemas of its input and output schemas.
type tool struct {
	*node
	input, output []schema.Site
	isModern      bool
}

// fault describes a problem at a path and its fix. what continues a sentence that starts with the path, and edit is an instruction.
type fault struct{ path, what, edit string }

const invalidName = "has an invalid character or length"

var invalidNameCharacters = lazy.Regexp(`[^\w-]+`)

func nameMustMatch(pattern string) func(*tool) []fault {
	allowed := lazy.Regexp(pattern)
	return func(t *tool) []fault {
		name := t.Get("name").Str()
		if allowed().MatchString(name) {
			return nil
		}
		fixed := invalidNameCharacters().ReplaceAllString(name, "_")
		if fixed == "" || strings.ContainsAny(fixed[:1], "0123456789-") {
			fixed = "tool_" + fixed
		}
		return []fault{{"name", invalidName, fmt.Sprintf("rename it to %.64s, unless the host rewrites tool names", fixed)}}
	}
}

func moreThan(most int) func(int) []fault {
	return func(tools int) []fault {
		if tools <= most {
			return nil
		}
		return []fault{{"tools", fmt.Sprintf("has more than %d entries", most), "list fewer tools, or let the user choose a toolset"}}
	}
}

func notObject(root *node, key string) []fault {
	if root.Get("type").Str() == "object" {
		return nil
	}
	return []fault{{key + ".type", `is not "object"`, `set "type": "object"`}}
}

func inputIsNotObject(t *tool) []fault { return notObject(t.Get("inputSchema"), "inputSchema") }

func outputIsNotObject(t *tool) []fault {
	if t.isModern || t.Get("outputSchema") == nil {
		return nil
	}
	faults := notObject(t.Get("outputSchema"), "outputSchema")
	for i := range faults {
		faults[i].what += " (required in protocol 2025-11-25 and earlier)"
	}
	return faults
}

func atTheRoot(keywords ...string) func(*tool) []fault {
	return func(t *tool) (faults []fault) {
		for _, keyword := range keywords {
			if t.Get("inputSchema", keyword) != nil {
				const edit = `remove it, list every argument under "properties", and enforce the constraint in the handler`
				faults = append(faults, fault{"inputSchema." + keyword, "is at the root of the schema", edit})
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

// valuesOf returns the items of an array, or a single value as a list of one.
func valuesOf(n *node) []*node {
	if n == nil || n.Is('[') {
		return n.Items()
	}
	return []*node{n}
}

const declareItems = `set "items" to the schema of the items, such as {"type": "string"}`

func arrayWithoutItems(s schema.Site) []fault {
	isArray := slices.ContainsFunc(valuesOf(s.Get("type")), func(name *node) bool { return name.Str() == "array" })
	if !isArray || s.Get("items") != nil || s.Get("$ref") != nil {
		return nil
	}
	return []fault{{s.Path, "is an array without items", declareItems}}
}

func itemsTrue(s schema.Site) []fault {
	if !s.Get("items").Is('t') {
		return nil
	}
	return []fault{{s.Path + ".items", "is true instead of a schema object", declareItems}}
}

var propertyName = lazy.Regexp(`^[\w.-]{1,64}$`)

func propertiesOf(s *node) []*node {
	if properties := s.Get("properties"); properties.Is('{') {
		return properties.Children
	}
	return nil
}

func invalidPropertyNames(s schema.Site) (faults []fault) {
	for _, property := range propertiesOf(s.Node) {
		if !propertyName().MatchString(property.Key) {
			edit := "rename it using ASCII letters and digits"
			if fixed := strings.Trim(invalidNameCharacters().ReplaceAllString(property.Key, "_"), "_"); fixed != "" {
				edit = fmt.Sprintf("rename it to %.64s", fixed)
			}
			faults = append(faults, fault{s.Path + ".properties." + property.Key, invalidName, edit})
		}
	}
	return faults
}

func booleanProperties(t *tool) (faults []fault) {
	for _, key := range []string{"inputSchema", "outputSchema"} {
		for _, property := range propertiesOf(t.Get(key)) {
			path := key + ".properties." + property.Key
			if property.Is('t') {
				faults = append(faults, fault{path, "has the schema true", "replace it with {}"})
			} else if property.Is('f') {
				faults = append(faults, fault{path, "has the schema false", `replace it with {"not": {}}`})
			}
		}
	}
	return faults
}
