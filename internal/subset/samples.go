package subset

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpfine/mcpfine/internal/validate"
)

// The samples in this file are guesses. The validator checks each one before it is shown as an example.

// longestSample limits the length of a generated string or array.
const longestSample = 1 << 20

// simplestIn returns a slice with one value of a union, or nil if it finds none.
func (c *comparison) simplestIn(u *union) []any {
	for _, typ := range types {
		for _, s := range u.shapesOf(typ) {
			if found := c.simplest(s); found != nil {
				return found
			}
		}
	}
	return nil
}

// simplest returns a slice with one value of a shape, or nil if it finds none. A recursive call for the same shape returns nil.
func (c *comparison) simplest(s *shape) []any {
	if s.isSampled {
		return s.simplest
	}
	s.isSampled = true
	switch {
	case s.values == nil && s.typ == "object":
		if object := c.object(s); len(object) >= len(s.required) {
			s.simplest = []any{object}
		}
	case s.values == nil && s.typ == "array":
		s.simplest = []any{c.array(s, int(s.bound(lower).value))}
	default:
		s.simplest = c.validSamples(s, 1)
	}
	return s.simplest
}

func (c *comparison) validSamples(s *shape, most int) (valid []any) {
	for _, value := range c.samples(s, nil) {
		if len(valid) < most && typeOf(value) == s.typ && validate.AllAccept(s.parts, value) {
			valid = append(valid, value)
		}
	}
	return valid
}

// samples lists values that may fit a shape, simplest first. It includes values just inside and outside the other shape's bounds.
func (c *comparison) samples(s, other *shape) (values []any) {
	if s.values != nil {
		return s.sortedValues()
	}
	least := s.bound(lower).value
	sizes := []float64{max(least, 1), least, least + 1, least + 2, 2, 3}
	if s.isNumber() {
		sizes = []float64{1, 0, 2, 3, -1, 7}
	}
	for _, bounded := range []*shape{other, s} {
		for _, direction := range []float64{lower, upper} {
			if bounded != nil && bounded.bound(direction).keyword != "" {
				edge := bounded.bound(direction).value
				sizes = append(sizes, edge+direction, edge, edge-direction)
			}
		}
	}
	for _, size := range sizes {
		switch {
		case s.isNumber():
			values = append(values, numbersNear(s, size)...)
		case size < 0 || size > longestSample:
		case s.typ == "string":
			values = append(values, textsOfLength(s, int(size))...)
		case s.typ == "array":
			values = append(values, c.array(s, int(size)))
		default:
			values = append(values, c.objectOfSize(s, int(size)))
		}
	}
	if s.typ == "object" {
		values = slices.Concat([]any{c.object(s)}, values, c.objectsWithOneMoreKey(s))
	}
	for _, part := range s.parts {
		values = append(values, part.Examples...)
		if part.Default != nil {
			values = append(values, *part.Default)
		}
	}
	return slices.DeleteFunc(values, func(value any) bool { return typeOf(value) != s.typ })
}

func numbersNear(s *shape, near float64) []any {
	numbers := []any{near, near + 0.5, near - 0.5, near + 0.001, near - 0.001, (s.bound(lower).value + s.bound(upper).value) / 2}
	for _, part := range s.parts {
		if part.MultipleOf != nil {
			step, _ := part.MultipleOf.Float64()
			numbers = append(numbers, step*math.Ceil(near/step), step*math.Floor(near/step))
		}
	}
	return numbers
}

// formatSamples has typical values for each format that the validator checks.
var formatSamples = map[string][]string{
	"email": {"a@example.com", "First.Last2+tag@mail.example.org"}, "hostname": {"example.com"}, "base64": {"YQ==", "a+/9"},
	"uri": {"https://example.com/", "http://example.org/a?b=c", "file:///a"}, "uri-reference": {"/a"}, "uri-template": {"/{a}"},
	"uuid1": {uuid("1")}, "uuid3": {uuid("3")}, "uuid4": {uuid("4")}, "uuid5": {uuid("5")}, "uuid7": {uuid("7")},
	"iri": {"https://example.com/"}, "iri-reference": {"/a"}, "json-pointer": {"/a"}, "regex": {"a"},
	"uuid": {uuid("4"), uuid("7")}, "ipv4": {"192.0.2.1"}, "ipv6": {"2001:db8::1"},
	"date-time": {"2024-01-02T03:04:05Z", "1990-11-12T13:14:15Z"}, "date": {"2024-01-02", "1990-11-12"}, "time": {"03:04:05Z"},
	"duration": {"P1D"},
}

func uuid(version string) string { return "123e4567-e89b-" + version + "2d3-a456-426614174000" }

func textsOfLength(s *shape, length int) (texts []any) {
	for _, part := range s.parts {
		if part.Format != nil {
			for _, text := range formatSamples[part.Format.Name] {
				texts = append(texts, text, text+strings.Repeat("a", max(0, length-len(text))))
			}
		}
		if part.Pattern != nil {
			pattern := part.Pattern.String()
			extra := max(0, length-len(sampleString(pattern, 0, false)))
			texts = append(texts, sampleString(pattern, extra, false), sampleString(pattern, extra, true))
		}
	}
	for _, letter := range []string{"a", "Z", "0", " "} {
		texts = append(texts, strings.Repeat(letter, length))
	}
	return texts
}

// array returns a sample array. It is shorter than length if no value can be found for an item.
func (c *comparison) array(s *shape, length int) []any {
	array, isUnique := []any{}, s.has(func(n *node) bool { return n.UniqueItems })
	for i := range min(length, longestSample) {
		c.step()
		item := c.item(s, min(i, s.tupleLength()))
		choices := c.simplestIn(item)
		if isUnique && i > 0 && choices != nil {
			choices = slices.DeleteFunc(c.validSamples(item.shapes[0], 100), func(value any) bool {
				return slices.ContainsFunc(array, func(used any) bool { return canonical(used) == canonical(value) })
			})
		}
		if len(choices) == 0 {
			break
		}
		array = append(array, choices[0])
	}
	return array
}

// object returns a sample object with the required keys, and any tag that distinguishes it from other members of a union.
func (c *comparison) object(s *shape) map[string]any {
	return c.objectOfSize(s, int(s.bound(lower).value))
}

func (c *comparison) objectOfSize(s *shape, size int) map[string]any {
	object := map[string]any{}
	fill := func(key string) {
		c.step()
		for _, value := range c.simplestIn(c.property(s, key)) {
			object[key] = value
		}
	}
	for _, key := range s.declared {
		if shapes := c.property(s, key).shapes; s.requires(key) || len(shapes) == 1 && len(shapes[0].values) == 1 {
			fill(key)
		}
	}
	for _, key := range s.declared {
		if len(object) < size && size > len(s.required) {
			fill(key)
		}
	}
	for i := len(object); i < size && size > len(s.required) && c.isOpen(s); i++ {
		fill("key" + strconv.Itoa(i))
	}
	return object
}

func (c *comparison) objectsWithOneMoreKey(s *shape) (objects []any) {
	const most = 30
	keys := slices.Clone(s.declared[:min(most, len(s.declared))])
	for _, names := range c.keys(s).shapes {
		for _, name := range c.validSamples(names, most) {
			if key, isText := name.(string); isText && c.isOpen(s) {
				keys = append(keys, key)
			}
		}
	}
	for _, key := range keys {
		for _, value := range c.simplestIn(c.property(s, key)) {
			objects = append(objects, c.enclose(value, fault{a: s, key: key}))
		}
	}
	return objects
}

func (c *comparison) undeclaredKey(a, b *shape) string {
	for _, names := range c.keys(a).shapes {
		for _, name := range c.validSamples(names, 100) {
			if key, _ := name.(string); !a.declares(key) && !b.declares(key) {
				return key
			}
		}
	}
	return "key"
}
