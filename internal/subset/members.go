package subset

import (
	"cmp"
	"maps"
	"slices"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

var nothing = &node{Bool: new(false)}

// asParts converts a keyword that the library stores as nil, a boolean or a schema to a list of schemas.
func asParts(keyword any) []*node {
	if n, isSchema := keyword.(*node); isSchema && n != nil {
		return []*node{n}
	}
	if keyword == false {
		return []*node{nothing}
	}
	return nil
}

func patternsOf(part *node) []jsonschema.Regexp {
	return slices.SortedFunc(maps.Keys(part.PatternProperties), func(a, b jsonschema.Regexp) int {
		return cmp.Compare(a.String(), b.String())
	})
}

func (s *shape) declares(key string) bool {
	_, isDeclared := slices.BinarySearch(s.declared, key)
	return isDeclared
}

func (s *shape) requires(key string) bool {
	_, isRequired := slices.BinarySearch(s.required, key)
	return isRequired
}

func (s *shape) has(test func(*node) bool) bool { return slices.ContainsFunc(s.parts, test) }

// property returns the values that an object may have under a key.
func (c *comparison) property(s *shape, key string) *union {
	if known := s.properties[key]; known != nil {
		return known
	}
	var parts []*node
	for _, part := range s.parts {
		own := asParts(part.Properties[key])
		for _, pattern := range patternsOf(part) {
			if pattern.MatchString(key) {
				own = append(own, part.PatternProperties[pattern])
			}
		}
		if own == nil {
			own = asParts(part.AdditionalProperties)
		}
		parts = append(parts, own...)
	}
	if s.properties == nil {
		s.properties = map[string]*union{}
	}
	s.properties[key] = c.unionOf(parts...)
	return s.properties[key]
}

// otherProperties returns the values that an object may have under a key that it does not declare.
func (c *comparison) otherProperties(s *shape) *union {
	var parts []*node
	for _, part := range s.parts {
		if len(part.PatternProperties) == 0 {
			parts = append(parts, asParts(part.AdditionalProperties)...)
		}
	}
	return c.unionOf(parts...)
}

// isOpen reports whether an object's undeclared keys are really used, as in a map or a free-form value. A root schema that declares
// no keys is not open: it describes a tool without arguments.
func (c *comparison) isOpen(s *shape) bool {
	others := c.otherProperties(s)
	isMap := !others.acceptsAll() || s.has(func(n *node) bool { return len(n.PatternProperties) > 0 })
	isFreeForm := !s.has(func(n *node) bool { return len(n.Properties) > 0 || c.isRoot(n) })
	return !others.isEmpty() && (isMap || isFreeForm)
}

var anyString = func() *node {
	n := &node{Types: new(jsonschema.Types)}
	n.Types.Add("string")
	return n
}()

// keys returns the names that an object's keys may have.
func (c *comparison) keys(s *shape) *union {
	parts := []*node{anyString}
	for _, part := range s.parts {
		parts = append(parts, asParts(part.PropertyNames)...)
	}
	return c.unionOf(parts...)
}

// tuple returns the schemas of an array's first items and of its remaining items, for any draft of JSON Schema.
func tuple(part *node) (first, rest []*node) {
	if listed, isTuple := part.Items.([]*node); isTuple {
		return listed, asParts(part.AdditionalItems)
	}
	return part.PrefixItems, append(asParts(part.Items), asParts(part.Items2020)...)
}

func (s *shape) tupleLength() (longest int) {
	for _, part := range s.parts {
		first, _ := tuple(part)
		longest = max(longest, len(first))
	}
	return longest
}

func (c *comparison) item(s *shape, index int) *union {
	var parts []*node
	for _, part := range s.parts {
		first, rest := tuple(part)
		if index < len(first) {
			rest = first[index : index+1]
		}
		parts = append(parts, rest...)
	}
	return c.unionOf(parts...)
}

// largestSent returns a shape's upper bound, not counting the undeclared items and keys that no client sends.
func (c *comparison) largestSent(s *shape) bound {
	largest := s.bound(upper)
	switch length := s.tupleLength(); {
	case s.typ == "object" && !c.isOpen(s):
		largest.value = min(largest.value, float64(len(s.declared)))
	case s.typ != "array":
	case c.item(s, length).isEmpty() || length > 0 && !s.has(hasRest):
		largest.value = min(largest.value, float64(length))
	}
	return largest
}

func hasRest(part *node) bool {
	_, rest := tuple(part)
	return rest != nil
}
