package subset

import (
	"encoding/json" //nolint:depguard // the JSON Schema library keeps numbers as this package's Number
	"maps"
	"math"
	"math/big"
	"slices"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// types splits numbers into integers and fractions, so each value has exactly one type. Simple types come first to keep examples short.
var types = []string{"string", "integer", "fraction", "boolean", "null", "array", "object"}

// shape is the set of values of one type that satisfy some schemas, ignoring those schemas' references and combinators.
type shape struct {
	typ   string
	parts []*node
	// values, if not nil, contains the only allowed values, indexed by their canonical JSON.
	values map[string]any
	// declared and required are an object's keys, sorted. A required key counts as declared.
	declared, required []string

	properties map[string]*union
	// simplest caches a valid value, once isSampled is true.
	simplest  []any
	isSampled bool
}

func (c *comparison) shapesIn(parts []*node) (shapes []*shape) {
	id := identity(parts)
	for _, typ := range types {
		s, isKnown := c.shapes[typ+id]
		if !isKnown && allowsType(parts, typ) {
			s = newShape(typ, parts)
			c.shapes[typ+id] = s
		}
		if s != nil && (s.values == nil || len(s.values) > 0) {
			shapes = append(shapes, s)
		}
	}
	return shapes
}

func allowsType(parts []*node, typ string) bool {
	isNumber := typ == "integer" || typ == "fraction"
	for _, part := range parts {
		if typ == "fraction" && part.MultipleOf != nil && part.MultipleOf.IsInt() {
			return false
		}
		if part.Types == nil {
			continue
		}
		if named := part.Types.ToStrings(); !slices.Contains(named, typ) && (!isNumber || !slices.Contains(named, "number")) {
			return false
		}
	}
	return true
}

func newShape(typ string, parts []*node) *shape {
	s := &shape{typ: typ, parts: parts}
	if typ == "boolean" || typ == "null" {
		s.keepOnly(true, false, nil)
	}
	for _, part := range parts {
		if part.Enum != nil {
			s.keepOnly(part.Enum.Values...)
		}
		if part.Const != nil {
			s.keepOnly(*part.Const)
		}
		if typ == "object" {
			s.required = append(s.required, part.Required...)
			s.declared = slices.AppendSeq(append(s.declared, part.Required...), maps.Keys(part.Properties))
		}
	}
	slices.Sort(s.required)
	slices.Sort(s.declared)
	s.required, s.declared = slices.Compact(s.required), slices.Compact(s.declared)
	return s
}

func (s *shape) keepOnly(values ...any) {
	kept := map[string]any{}
	for _, value := range values {
		text := canonical(value)
		if _, isPossible := s.values[text]; typeOf(value) == s.typ && (s.values == nil || isPossible) {
			kept[text] = value
		}
	}
	s.values = kept
}

func (s *shape) sortedValues() (values []any) {
	for _, text := range slices.Sorted(maps.Keys(s.values)) {
		values = append(values, s.values[text])
	}
	return values
}

// canonical returns JSON that is identical for equal values, such as 1 and 1.0.
func canonical(value any) string {
	encoded, _ := json.Marshal(value)
	text := jsontext.Value(encoded)
	_ = text.Canonicalize(jsontext.CanonicalizeRawInts(false))
	return string(text)
}

func typeOf(value any) string {
	switch value.(type) {
	case string:
		return "string"
	case bool:
		return "boolean"
	case []any:
		return "array"
	case map[string]any:
		return "object"
	case nil:
		return "null"
	}
	if size := sizeOf(value); size == math.Trunc(size) {
		return "integer"
	}
	return "fraction"
}

// sizeOf returns the quantity that bounds apply to: the value of a number, or the length of anything else.
func sizeOf(value any) float64 {
	switch value := value.(type) {
	case json.Number:
		number, _ := value.Float64()
		return number
	case float64:
		return value
	case string:
		return float64(utf8.RuneCountInString(value))
	case []any:
		return float64(len(value))
	case map[string]any:
		return float64(len(value))
	}
	return 0
}

// bound is a lower or an upper limit on a size.
type bound struct {
	keyword     string
	value       float64
	isExclusive bool
}

// The directions of a bound.
const (
	lower = -1.0
	upper = 1.0
)

func (b bound) isStricterThan(other bound, direction float64) bool {
	return direction*b.value < direction*other.value || b.value == other.value && b.isExclusive && !other.isExclusive
}

// largestSafeInteger is the bound that zod emits for every integer. No caller exceeds it.
const largestSafeInteger = 1<<53 - 1

func (s *shape) isNumber() bool { return s.typ == "integer" || s.typ == "fraction" }

// bound returns the shape's strictest bound in a direction.
func (s *shape) bound(direction float64) bound {
	strictest := bound{value: direction * largestSafeInteger}
	if direction == lower && !s.isNumber() {
		strictest.value = float64(len(s.required))
	}
	for _, part := range s.parts {
		for _, b := range boundsOf(part, s.typ, direction) {
			if b.isStricterThan(strictest, direction) {
				strictest = b
			}
		}
	}
	return strictest
}

func boundsOf(part *node, typ string, direction float64) (bounds []bound) {
	length := func(keyword string, applies float64, value *int) {
		if value != nil && applies == direction {
			bounds = append(bounds, bound{keyword: keyword, value: float64(*value)})
		}
	}
	number := func(keyword string, applies float64, value *big.Rat, isExclusive bool) {
		if value == nil || applies != direction {
			return
		}
		b := bound{keyword: keyword, isExclusive: isExclusive}
		b.value, _ = value.Float64()
		if typ == "integer" { // round to the last integer inside the bound
			inside := direction * math.Floor(direction*b.value)
			if inside == b.value && isExclusive {
				inside -= direction
			}
			b = bound{keyword: keyword, value: inside + 0}
		}
		bounds = append(bounds, b)
	}
	switch typ {
	case "string":
		length("minLength", lower, part.MinLength)
		length("maxLength", upper, part.MaxLength)
	case "array":
		length("minItems", lower, part.MinItems)
		length("maxItems", upper, part.MaxItems)
	case "object":
		length("minProperties", lower, part.MinProperties)
		length("maxProperties", upper, part.MaxProperties)
	default:
		number("minimum", lower, part.Minimum, false)
		number("maximum", upper, part.Maximum, false)
		number("minimum", lower, part.ExclusiveMinimum, true)
		number("maximum", upper, part.ExclusiveMaximum, true)
	}
	return bounds
}
