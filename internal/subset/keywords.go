package subset

import (
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// shapePair collects the faults between two shapes of the same type.
type shapePair struct {
	*comparison
	a, b   *shape
	faults []fault
}

func (p *shapePair) add(f fault) {
	f.a, f.b = p.a, p.b
	p.faults = append(p.faults, f)
}

// descend compares one property or item of the two shapes. link identifies that property or item.
func (p *shapePair) descend(link fault, a, b *union) {
	link.cause = p.compareUnions(a, b)
	if link.cause != nil {
		p.add(link)
	}
}

// compareShapes checks each of B's keywords against A. A must not be a finite list of values.
func (c *comparison) compareShapes(a, b *shape) []fault {
	p := &shapePair{comparison: c, a: a, b: b}
	if b.values != nil {
		p.add(fault{kind: OnlyValues, what: describeValues(b.sortedValues())})
		return p.faults
	}
	p.compareBounds(lower, a.bound(lower))
	p.compareBounds(upper, c.largestSent(a))
	for _, part := range b.parts {
		p.compareOpaque(part)
	}
	switch a.typ {
	case "string":
		p.compareStrings()
	case "array":
		p.compareArrays()
	case "object":
		p.compareObjects()
	default:
		p.compareNumbers()
	}
	return p.faults
}

func (p *shapePair) compareBounds(direction float64, ofA bound) {
	ofB := p.b.bound(direction)
	if ofB.keyword == "" || !ofB.isStricterThan(ofA, direction) {
		return
	}
	p.add(fault{
		kind: Range, what: ofB.keyword + " " + strconv.FormatFloat(ofB.value, 'f', -1, 64),
		isExample: func(value any) bool { return ofB.isStricterThan(bound{value: sizeOf(value)}, direction) },
	})
}

// opaque lists the keywords that this package does not analyze, with the type that each applies to and its fields in the JSON Schema
// library. B may use such a keyword only if A has the identical keyword. A keyword with no fields depends on the whole schema.
var opaque = []struct {
	keyword, typ string
	isIn         func(*node) bool
	fields       []string
}{
	{"not", "", func(n *node) bool { return n.Not != nil }, []string{"Not"}},
	{"if", "", func(n *node) bool { return n.If != nil }, []string{"If", "Then", "Else"}},
	{"$dynamicRef", "", func(n *node) bool { return n.DynamicRef != nil || n.RecursiveRef != nil }, []string{"DynamicRef", "RecursiveRef"}},
	{"contains", "array", func(n *node) bool { return n.Contains != nil }, []string{"Contains", "MinContains", "MaxContains"}},
	{"unevaluatedItems", "array", func(n *node) bool { return n.UnevaluatedItems != nil }, nil},
	{"dependencies", "object", func(n *node) bool { return len(n.Dependencies) > 0 }, []string{"Dependencies"}},
	{"dependentRequired", "object", func(n *node) bool { return len(n.DependentRequired) > 0 }, []string{"DependentRequired"}},
	{"dependentSchemas", "object", func(n *node) bool { return len(n.DependentSchemas) > 0 }, []string{"DependentSchemas"}},
	{"unevaluatedProperties", "object", func(n *node) bool { return n.UnevaluatedProperties != nil }, nil},
}

func (p *shapePair) compareOpaque(part *node) {
	for _, o := range opaque {
		if o.typ != "" && o.typ != p.a.typ || !o.isIn(part) {
			continue
		}
		// If only declared keys are sent, and B declares all of them, no property is left unevaluated.
		isUnknown := func(key string) bool { return part.Properties[key] == nil }
		if o.keyword == "unevaluatedProperties" && !p.isOpen(p.a) && len(p.b.parts) == 1 && !slices.ContainsFunc(p.a.declared, isUnknown) {
			continue
		}
		if !p.a.has(func(own *node) bool { return p.sameIn(o.fields, own, part) }) {
			p.add(fault{kind: Constraint, what: o.keyword})
		}
	}
}

func (p *shapePair) compareNumbers() {
	for _, part := range p.b.parts {
		divides := func(step *big.Rat) bool { return step != nil && new(big.Rat).Quo(step, part.MultipleOf).IsInt() }
		if part.MultipleOf == nil || p.a.typ == "integer" && divides(big.NewRat(1, 1)) {
			continue
		}
		if !p.a.has(func(own *node) bool { return divides(own.MultipleOf) }) {
			step, _ := part.MultipleOf.Float64()
			p.add(fault{kind: Constraint, what: fmt.Sprint("multipleOf ", step)})
		}
	}
}

func (p *shapePair) compareStrings() {
	for _, part := range p.b.parts {
		format, pattern := part.Format, part.Pattern
		hasFormat := format != nil && p.a.has(func(own *node) bool { return own.Format != nil && implies(own.Format.Name, format.Name) })
		if format != nil && !hasFormat {
			p.add(fault{kind: Constraint, what: "format " + format.Name, isExample: func(v any) bool { return format.Validate(v) != nil }})
		}
		if pattern == nil || p.a.has(func(own *node) bool { return own.Pattern != nil && own.Pattern.String() == pattern.String() }) {
			continue
		}
		restatesFormat := hasFormat && !p.a.has(func(own *node) bool { return own.Pattern != nil }) &&
			formatSamples[format.Name] != nil &&
			!slices.ContainsFunc(formatSamples[format.Name], func(text string) bool { return !pattern.MatchString(text) })
		if !restatesFormat {
			p.add(fault{kind: Constraint, what: "pattern", isExample: func(v any) bool { return !pattern.MatchString(fmt.Sprint(v)) }})
		}
	}
}

// implies reports whether a string of one format always has another format too. For example, every uuid4 is a uuid.
func implies(format, other string) bool {
	return format == other || other == "uuid" && strings.HasPrefix(format, other)
}

func (p *shapePair) compareArrays() {
	longest, isUnique := p.largestSent(p.a).value, func(n *node) bool { return n.UniqueItems }
	if p.b.has(isUnique) && !p.a.has(isUnique) && longest > 1 {
		p.add(fault{kind: Constraint, what: "uniqueItems"})
	}
	tupleLength := max(p.a.tupleLength(), p.b.tupleLength())
	for i := 0; i <= tupleLength && float64(i) < longest; i++ {
		label := "[]"
		if i < tupleLength {
			label = fmt.Sprintf("[%d]", i)
		}
		p.descend(fault{index: i, label: label}, p.item(p.a, i), p.item(p.b, i))
	}
}

func (p *shapePair) compareObjects() {
	a, b, isAOpen, isBOpen := p.a, p.b, p.isOpen(p.a), p.isOpen(p.b)
	for _, key := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(a.declared, b.declared)))) {
		inA, inB := a.declares(key) || isAOpen, b.declares(key) || isBOpen
		at := fault{key: key, label: "." + key}
		isRemoved := !inB && p.older == A && !p.property(a, key).isEmpty() || !inA && p.older == B && !p.property(b, key).isEmpty()
		if isRemoved {
			p.add(fault{key: key, label: at.label, kind: Removed})
		} else if b.requires(key) && !a.requires(key) {
			p.add(fault{key: key, label: at.label, kind: Required})
		}
		if inA && inB {
			p.descend(at, p.property(a, key), p.property(b, key))
		}
	}
	keys := p.keys(b)
	if slices.ContainsFunc(a.declared, func(key string) bool { return !keys.accepts(key) && p.keys(a).accepts(key) }) ||
		isAOpen && p.compareUnions(p.keys(a), keys) != nil {
		p.add(fault{kind: Constraint, what: "propertyNames"})
	}
	if isAOpen && !isBOpen && p.older == A && p.otherProperties(b).acceptsAll() { // a map's entries would be ignored
		p.add(fault{key: p.undeclaredKey(a, b), label: ".*", kind: Removed})
	}
	if isAOpen && (isBOpen || p.older == A) {
		for _, part := range b.parts {
			p.compareOtherProperties(part)
		}
	}
}

// compareOtherProperties compares the keys that neither side declares.
func (p *shapePair) compareOtherProperties(part *node) {
	at, others := fault{label: ".*"}, p.unionOf(asParts(part.AdditionalProperties)...)
	patterns := patternsOf(part)
	twin := slices.IndexFunc(p.a.parts, func(own *node) bool {
		return slices.EqualFunc(patternsOf(own), patterns, func(x, y jsonschema.Regexp) bool { return x.String() == y.String() })
	})
	switch {
	case len(patterns) == 0 && others.isEmpty():
		p.add(fault{kind: Constraint, what: "additionalProperties false"})
	case len(patterns) == 0:
		at.key = p.undeclaredKey(p.a, p.b)
		p.descend(at, p.otherProperties(p.a), others)
	case twin < 0:
		p.add(fault{kind: Constraint, what: "patternProperties"})
	default:
		own := p.a.parts[twin]
		at.key = p.undeclaredKey(p.a, p.b)
		p.descend(at, p.unionOf(asParts(own.AdditionalProperties)...), others)
		for i, pattern := range patternsOf(own) {
			at.key = sampleString(pattern.String(), 1, false)
			p.descend(at, p.unionOf(own.PatternProperties[pattern]), p.unionOf(part.PatternProperties[patterns[i]]))
		}
	}
}
