package breaking

import (
	"math"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpfine/mcpfine/internal/jsontree"
)

// shape is the values of one type that a branch of a schema allows.
type shape struct {
	schema
	kind string
	// values, unless it is nil, has the only ones.
	values map[string]*jsontree.Node
}

// A number is an integer or a fraction, so that each value has one kind.
var kinds = []string{"object", "array", "string", "integer", "fraction", "boolean", "null"}

func kindOf(value *jsontree.Node) string {
	if number, isNumber := numberIn(value); isNumber && number == math.Trunc(number) {
		return "integer"
	}
	return kindsByToken[value.Kind]
}

var kindsByToken = map[jsontext.Kind]string{
	'{': "object", '[': "array", '"': "string", '0': "fraction", 't': "boolean", 'f': "boolean", 'n': "null",
}

func numberIn(value *jsontree.Node) (float64, bool) {
	if !value.Is('0') {
		return 0, false
	}
	number, _ := strconv.ParseFloat(value.Text, 64)
	return number, true
}

func (s schema) shapes() (all []shape, err error) {
	branches, err := s.branches()
	for _, branch := range branches {
		for _, kind := range kinds {
			if values := branch.valuesOf(kind); branch.allows(kind) && (values == nil || len(values) > 0) {
				all = append(all, shape{branch, kind, values})
			}
		}
	}
	return all, err
}

func (s schema) allows(kind string) bool {
	names := func(word *jsontree.Node) bool {
		return word.Str() == kind || word.Str() == "number" && (kind == "integer" || kind == "fraction")
	}
	return !slices.ContainsFunc(s.all("type"), func(allowed *jsontree.Node) bool {
		return !names(allowed) && !slices.ContainsFunc(allowed.Items(), names)
	})
}

var allValuesOf = map[string][]*jsontree.Node{
	"boolean": {{Kind: 't', Text: "true"}, {Kind: 'f', Text: "false"}},
	"null":    {{Kind: 'n', Text: "null"}},
}

func (s schema) valuesOf(kind string) (values map[string]*jsontree.Node) {
	keepOnly := func(list []*jsontree.Node) {
		kept := map[string]*jsontree.Node{}
		for _, value := range list {
			if kindOf(value) == kind && (values == nil || values[literal(value)] != nil) {
				kept[literal(value)] = value
			}
		}
		values = kept
	}
	if few := allValuesOf[kind]; few != nil {
		keepOnly(few)
	}
	for _, list := range s.all("enum") {
		keepOnly(list.Items())
	}
	for _, value := range s.all("const") {
		keepOnly([]*jsontree.Node{value})
	}
	return values
}

// bound is the least of a number, or of a length. An upper bound is the same of its negation.
type bound struct {
	value     float64
	exclusive bool
}

func (b bound) isTighterThan(other bound) bool {
	return b.value > other.value || b.value == other.value && b.exclusive && !other.exclusive
}

// boundWords are each kind's keywords for the least and the most, and then for those that are exclusive.
var boundWords = map[string][]string{
	"integer":  {"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"},
	"fraction": {"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"},
	"string":   {"minLength", "maxLength"},
	"array":    {"minItems", "maxItems"},
	"object":   {"minProperties", "maxProperties"},
}

// largestExact is what zod writes for the bounds of any integer, and so is no bound that a caller could meet.
const largestExact = 1<<53 - 1

// bound gives the lower one for side 0, and the upper one for side 1.
func (s shape) bound(side int) bound {
	sign, words := float64(1-2*side), boundWords[s.kind]
	tightest := bound{value: -largestExact}
	if side == 0 && len(words) == 2 {
		tightest.value = 0
	}
	for i := side; i < len(words); i += 2 {
		for _, part := range s.parts {
			number, isGiven := numberIn(part.Get(words[i]))
			b := bound{sign * number, i >= 2 || len(words) > 2 && part.Get(words[side+2]).Is('t')}
			if s.kind == "integer" && b.exclusive {
				b = bound{value: math.Floor(b.value) + 1}
			}
			if isGiven && b.isTighterThan(tightest) {
				tightest = b
			}
		}
	}
	return tightest
}

// holds reports whether a value is within the shape's bounds.
func (s shape) holds(value *jsontree.Node) bool {
	size, isNumber := numberIn(value)
	if !isNumber {
		size = float64(len(value.Children) + utf8.RuneCountInString(value.Str()))
	}
	return !s.bound(0).isTighterThan(bound{value: size}) && !s.bound(1).isTighterThan(bound{value: -size})
}
