package breaking

import (
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/internal/jsontree"
)

// opaque has the keywords that are not reasoned about, by the kinds that they bear on. Head may have only those that base had.
var opaque = map[string]string{
	"":         "not if then else $dynamicRef",
	"string":   "pattern format",
	"integer":  "multipleOf",
	"fraction": "multipleOf",
	"array":    "uniqueItems contains minContains maxContains unevaluatedItems",
	"object":   "patternProperties propertyNames dependentRequired dependentSchemas dependencies unevaluatedProperties",
}

// saysNothing has the values with which a keyword takes everything.
var saysNothing = map[string]string{"uniqueItems": "false", "propertyNames": `(type:"string")`, "unevaluatedProperties": "true"}

func (s shape) meanings(keyword string) (all []string) {
	for _, value := range s.all(keyword) {
		if meaning := s.meaning(value, nil); meaning != saysNothing[keyword] {
			all = append(all, meaning)
		}
	}
	return all
}

func newConstraints(base, head shape) (keywords []string) {
	isNew := func(keyword string) bool {
		had := base.meanings(keyword)
		return slices.ContainsFunc(head.meanings(keyword), func(meaning string) bool { return !slices.Contains(had, meaning) })
	}
	for keyword := range strings.FieldsSeq(opaque[""] + " " + opaque[base.kind]) {
		if isNew(keyword) {
			keywords = append(keywords, keyword)
		}
	}
	// Keys that a pattern took now fall to additionalProperties.
	if len(base.all("patternProperties")) > len(head.all("patternProperties")) && len(head.property("").parts) > 0 {
		keywords = append(keywords, "patternProperties")
	}
	for _, ref := range head.all("$ref") {
		isSame := func(other *jsontree.Node) bool { return other.Str() == ref.Str() }
		if head.resolve(ref.Str()) == nil && !slices.ContainsFunc(base.all("$ref"), isSame) {
			keywords = append(keywords, "$ref")
		}
	}
	if slices.ContainsFunc(head.all("oneOf"), head.mayOverlap) && isNew("oneOf") { // a value that two members take is refused
		keywords = append(keywords, "oneOf")
	}
	return keywords
}

// mayOverlap is false if the members of a union have other kinds, other values, or other values of a tag that they require.
func (s shape) mayOverlap(union *jsontree.Node) bool {
	var earlier []shape
	for _, member := range union.Items() {
		shapes, err := s.with(member).shapes()
		shapes = slices.DeleteFunc(shapes, func(other shape) bool { return other.kind != s.kind })
		for _, one := range shapes {
			if slices.ContainsFunc(earlier, func(other shape) bool { return shareAValue(one, other) && !differByTag(one, other) }) {
				return true
			}
		}
		if err != nil {
			return true
		}
		earlier = append(earlier, shapes...)
	}
	return false
}

func shareAValue(a, b shape) bool {
	for text := range a.values {
		if b.values[text] != nil {
			return true
		}
	}
	return a.kind == b.kind && (a.values == nil || b.values == nil)
}

func differByTag(a, b shape) bool {
	return a.kind == "object" && slices.ContainsFunc(a.names("required"), func(tag string) bool {
		ofA, errA := a.property(tag).shapes()
		ofB, errB := b.property(tag).shapes()
		return errA == nil && errB == nil && !slices.ContainsFunc(ofA, func(one shape) bool {
			return slices.ContainsFunc(ofB, func(other shape) bool { return shareAValue(one, other) })
		})
	})
}
