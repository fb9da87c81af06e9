package refusal

import (
	"cmp"
	"fmt"
	"math"
	"regexp/syntax"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/dlclark/regexp2"

	"github.com/mcpfine/mcpfine/internal/schema"
	"github.com/mcpfine/mcpfine/internal/show"
)

// valueKind describes the value that a group of keywords requires.
type valueKind struct {
	keywords, wanted string
	isValid          func(*node) bool
}

var valueKinds = []valueKind{
	{"type", "string, number, integer, boolean, object, array or null, or a list of those", isType},
	{"required", "a list of unique property names, set on the parent object", func(n *node) bool { return isSetOf(n, isString) }},
	{"properties patternProperties dependentSchemas $defs definitions", "an object whose values are schemas", isMapOfSchemas},
	{"allOf anyOf oneOf prefixItems", "a non-empty list of schemas", isListOfSchemas},
	{"items additionalProperties unevaluatedProperties unevaluatedItems contains propertyNames not if then else", "a schema", isSchema},
	{"enum examples", "a list", func(n *node) bool { return n.Is('[') }},
	{"minimum maximum exclusiveMinimum exclusiveMaximum", "a number", func(n *node) bool { return n.Is('0') }},
	{"multipleOf", "a positive number", func(n *node) bool { return numberOf(n) > 0 }},
	{"minLength maxLength minItems maxItems minProperties maxProperties minContains maxContains", "a non-negative integer", isCount},
	{"title description format $ref $schema $id $comment", "a string", isString},
	{"uniqueItems deprecated readOnly writeOnly", "true or false", isBoolean},
	{"pattern", "a valid regular expression", isPattern},
}

var kindOfKeyword = sync.OnceValue(func() map[string]valueKind {
	kinds := map[string]valueKind{}
	for _, kind := range valueKinds {
		for keyword := range strings.FieldsSeq(kind.keywords) {
			kinds[keyword] = kind
		}
	}
	return kinds
})

func isString(n *node) bool  { return n.Is('"') }
func isBoolean(n *node) bool { return n.Is('t') || n.Is('f') }
func isSchema(n *node) bool  { return n.Is('{') || isBoolean(n) }

func all(n *node, isValid func(*node) bool) bool {
	return !slices.ContainsFunc(n.Children, func(child *node) bool { return !isValid(child) })
}

func isMapOfSchemas(n *node) bool  { return n.Is('{') && all(n, isSchema) }
func isListOfSchemas(n *node) bool { return n.Is('[') && len(n.Children) > 0 && all(n, isSchema) }

func isSetOf(n *node, isValid func(*node) bool) bool {
	texts := map[string]bool{}
	for _, child := range n.Children {
		texts[child.Text] = true
	}
	return n.Is('[') && all(n, isValid) && len(texts) == len(n.Children)
}

func isType(n *node) bool {
	isName := func(name *node) bool {
		return slices.Contains([]string{"string", "number", "integer", "boolean", "object", "array", "null"}, name.Str())
	}
	return isName(n) || isSetOf(n, isName) && len(n.Children) > 0
}

func numberOf(n *node) float64 {
	if !n.Is('0') {
		return math.NaN()
	}
	value, _ := strconv.ParseFloat(n.Text, 64)
	return value
}

func isCount(n *node) bool { return numberOf(n) >= 0 && numberOf(n) == math.Trunc(numberOf(n)) }

// isPattern accepts a pattern that is valid in either Go or ECMAScript, because validators support different extensions.
func isPattern(n *node) bool {
	if _, err := syntax.Parse(n.Text, syntax.Perl); err == nil {
		return n.Is('"')
	}
	_, err := regexp2.Compile(n.Text, regexp2.ECMAScript|regexp2.Unicode)
	return err == nil
}

// validInEarlierDialect reports whether a keyword uses an older form that the schema's declared dialect allows.
func validInEarlierDialect(keyword *node, dialect string) bool {
	switch keyword.Key {
	case "items":
		return isListOfSchemas(keyword) && (strings.Contains(dialect, "draft-0") || strings.Contains(dialect, "2019-09"))
	case "exclusiveMinimum", "exclusiveMaximum":
		return isBoolean(keyword) && strings.Contains(dialect, "draft-04")
	}
	return false
}

// schemaErrors finds the violations of JSON Schema in a schema. The first site is the root.
func schemaErrors(sites []schema.Site) (faults []fault) {
	if len(sites) == 0 {
		return nil
	}
	dialect := sites[0].Get("$schema").Str()
	for _, site := range sites {
		for _, keyword := range site.Children {
			if kind, known := kindOfKeyword()[keyword.Key]; known && !kind.isValid(keyword) && !validInEarlierDialect(keyword, dialect) {
				what := fmt.Sprintf("has the value %s (invalid JSON Schema)", show.Clip(string(keyword.Compact()), 40))
				faults = append(faults, fault{site.Path + "." + keyword.Key, what, "use " + kind.wanted})
			}
		}
	}
	return append(faults, brokenReferences(sites)...)
}

// brokenReferences finds unresolved and circular references. It skips a schema with a nested $id, which changes how they resolve.
func brokenReferences(sites []schema.Site) (faults []fault) {
	root, index := sites[0].Node, schema.Index{}
	targets := map[string]*node{"#": root, "": root}
	for _, site := range sites {
		if site.Get("$id") != nil && site.Node != root {
			return nil
		}
		if anchor := cmp.Or(site.Get("$anchor"), site.Get("$dynamicAnchor")); anchor != nil {
			targets["#"+anchor.Text] = site.Node
		}
	}
	targetOf := func(reference *node) *node {
		local := strings.TrimPrefix(reference.Text, strings.TrimSuffix(root.Get("$id").Str(), "#"))
		if route := index.Follow(root, local); route != nil {
			return route[len(route)-1]
		}
		return targets[local]
	}
	for _, site := range sites {
		reference := site.Get("$ref")
		if !isString(reference) {
			continue
		}
		path, quoted := site.Path+".$ref", show.Clip(reference.Text, 80)
		if !isSchema(targetOf(reference)) {
			faults = append(faults, fault{path, "has an unresolved reference to " + quoted, "define that schema under $defs"})
		} else if leadsBackTo(site.Node, targetOf) {
			faults = append(faults, fault{path, "has a circular reference to " + quoted, "point it to a schema that is more than a $ref"})
		}
	}
	return faults
}

func leadsBackTo(start *node, targetOf func(*node) *node) bool {
	const longestLoop = 32
	at := start
	for range longestLoop {
		if !isString(at.Get("$ref")) {
			return false
		}
		at = targetOf(at.Get("$ref"))
		if at == start {
			return true
		}
	}
	return false
}
