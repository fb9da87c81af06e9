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

// valueKind is what some keywords must hold.
type valueKind struct {
	keywords, wanted string
	holds            func(*node) bool
}

var valueKinds = []valueKind{
	{"type", "string, number, integer, boolean, object, array or null, or a list of those", isType},
	{"required", "a list of different names, in the schema of the object", func(n *node) bool { return isSetOf(n, isString) }},
	{"properties patternProperties dependentSchemas $defs definitions", "an object of schemas", isMapOfSchemas},
	{"allOf anyOf oneOf prefixItems", "a list of one schema or more", isListOfSchemas},
	{"items additionalProperties unevaluatedProperties unevaluatedItems contains propertyNames not if then else", "a schema", isSchema},
	{"enum examples", "a list", func(n *node) bool { return n.Is('[') }},
	{"minimum maximum exclusiveMinimum exclusiveMaximum", "a number", func(n *node) bool { return n.Is('0') }},
	{"multipleOf", "a number above zero", func(n *node) bool { return numberOf(n) > 0 }},
	{"minLength maxLength minItems maxItems minProperties maxProperties minContains maxContains", "a whole number from zero up", isCount},
	{"title description format $ref $schema $id $comment", "a string", isString},
	{"uniqueItems deprecated readOnly writeOnly", "true or false", isBoolean},
	{"pattern", "a regular expression", isPattern},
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

func all(n *node, holds func(*node) bool) bool {
	return !slices.ContainsFunc(n.Children, func(child *node) bool { return !holds(child) })
}

func isMapOfSchemas(n *node) bool  { return n.Is('{') && all(n, isSchema) }
func isListOfSchemas(n *node) bool { return n.Is('[') && len(n.Children) > 0 && all(n, isSchema) }

func isSetOf(n *node, holds func(*node) bool) bool {
	texts := map[string]bool{}
	for _, child := range n.Children {
		texts[child.Text] = true
	}
	return n.Is('[') && all(n, holds) && len(texts) == len(n.Children)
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

// isPattern takes either engine's word, since validators differ in what they add to the common syntax.
func isPattern(n *node) bool {
	if _, err := syntax.Parse(n.Text, syntax.Perl); err == nil {
		return n.Is('"')
	}
	_, err := regexp2.Compile(n.Text, regexp2.ECMAScript|regexp2.Unicode)
	return err == nil
}

// wasLawful is true of the forms that an earlier dialect had, where the schema names that dialect.
func wasLawful(keyword *node, dialect string) bool {
	switch keyword.Key {
	case "items":
		return isListOfSchemas(keyword) && (strings.Contains(dialect, "draft-0") || strings.Contains(dialect, "2019-09"))
	case "exclusiveMinimum", "exclusiveMaximum":
		return isBoolean(keyword) && strings.Contains(dialect, "draft-04")
	}
	return false
}

// broken finds what makes a schema no JSON Schema. The root is the first of its sites.
func broken(sites []schema.Site) (faults []fault) {
	if len(sites) == 0 {
		return nil
	}
	dialect := sites[0].Get("$schema").Str()
	for _, site := range sites {
		for _, keyword := range site.Children {
			if kind, known := kindOfKeyword()[keyword.Key]; known && !kind.holds(keyword) && !wasLawful(keyword, dialect) {
				what := fmt.Sprintf("is %s, and so no JSON Schema", show.Clip(string(keyword.Compact()), 40))
				faults = append(faults, fault{site.Path + "." + keyword.Key, what, "write " + kind.wanted})
			}
		}
	}
	return append(faults, brokenReferences(sites)...)
}

// brokenReferences says nothing of a schema with ids within it, since those change what a reference means.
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
		if way := index.Follow(root, local); way != nil {
			return way[len(way)-1]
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
			faults = append(faults, fault{path, "refers to " + quoted + ", and the schema has no such part", "put that schema under $defs"})
		} else if leadsBackTo(site.Node, targetOf) {
			faults = append(faults, fault{path, "refers to " + quoted + ", and so to itself alone",
				"refer to a schema that says something"})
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
