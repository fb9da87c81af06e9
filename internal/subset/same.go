package subset

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// content is a schema's keywords without its annotations. The text has a placeholder for each subschema.
type content struct {
	text       string
	subschemas []*node
	// constrains is false for a schema that has only references and combinators.
	constrains bool
}

// The library's fields that do not affect which values are valid, and the fields that only refer to other schemas.
var (
	annotations = strings.Fields(`DraftVersion Location ID Anchor Title Description Default Comment ReadOnly WriteOnly Examples
		Deprecated Extensions ContentEncoding ContentMediaType ContentSchema`)
	combinators = strings.Fields("Bool Ref AllOf AnyOf OneOf")
)

var keywordFields = slices.DeleteFunc(reflect.VisibleFields(reflect.TypeFor[node]()), func(field reflect.StructField) bool {
	return !field.IsExported() || slices.Contains(annotations, field.Name)
})

func (c *cache) contentOf(n *node) content {
	known, isKnown := c.contents[n]
	if !isKnown {
		known = readContent(n, nil)
		c.contents[n] = known
	}
	return known
}

// readContent reads the named fields, or all fields if only is nil. It uses reflection so that no keyword can be missed.
func readContent(n *node, only []string) (read content) {
	var text strings.Builder
	for _, field := range keywordFields {
		value := reflect.ValueOf(n).Elem().Field(field.Index[0])
		if !value.IsZero() && (only == nil || slices.Contains(only, field.Name)) {
			read.constrains = read.constrains || !slices.Contains(combinators, field.Name)
			text.WriteString(field.Name)
			read.write(&text, value)
		}
	}
	read.text = text.String()
	return read
}

func (read *content) write(text *strings.Builder, value reflect.Value) {
	text.WriteString("(")
	defer text.WriteString(")")
	switch known := value.Interface().(type) {
	case *node:
		read.subschemas = append(read.subschemas, known)
	case *jsonschema.DynamicRef:
		read.subschemas = append(read.subschemas, known.Ref)
	case *jsonschema.Format:
		text.WriteString(known.Name)
	case *jsonschema.Enum:
		text.WriteString(canonical(known.Values))
	case *any:
		text.WriteString(canonical(*known))
	case *int:
		fmt.Fprint(text, *known)
	case *bool:
		fmt.Fprint(text, *known)
	case []*node:
		text.WriteString(strings.Repeat("*", len(known)))
		read.subschemas = append(read.subschemas, known...)
	default:
		if value.Kind() != reflect.Map {
			fmt.Fprintf(text, "%q", known)
			return
		}
		keys := value.MapKeys()
		slices.SortFunc(keys, func(a, b reflect.Value) int { return strings.Compare(fmt.Sprint(a), fmt.Sprint(b)) })
		for _, key := range keys {
			fmt.Fprintf(text, "%q", key)
			read.write(text, value.MapIndex(key))
		}
	}
}

func (c *comparison) sameIn(fields []string, a, b *node) bool {
	ofA, ofB := readContent(a, fields), readContent(b, fields)
	return ofA.text == ofB.text && slices.EqualFunc(ofA.subschemas, ofB.subschemas, c.same)
}

// same reports whether two schemas are identical, apart from annotations and the names of definitions. It visits each pair of
// subschemas once, and then marks every pair that leads to a difference.
func (c *comparison) same(a, b *node) bool {
	type twins = [2]*node
	var differing []twins
	parents := map[twins][]twins{}
	for todo := []twins{{a, b}}; len(todo) > 0; todo = todo[1:] {
		c.step()
		next := todo[0]
		if isSame, isKnown := c.areSame[next]; isKnown {
			if !isSame {
				differing = append(differing, next)
			}
			continue
		}
		ofA, ofB := c.contentOf(next[A]), c.contentOf(next[B])
		c.areSame[next] = ofA.text == ofB.text && len(ofA.subschemas) == len(ofB.subschemas)
		if !c.areSame[next] {
			differing = append(differing, next)
			continue
		}
		for i := range ofA.subschemas {
			child := twins{ofA.subschemas[i], ofB.subschemas[i]}
			todo, parents[child] = append(todo, child), append(parents[child], next)
		}
	}
	for ; len(differing) > 0; differing = differing[1:] {
		for _, parent := range parents[differing[0]] {
			if c.areSame[parent] {
				c.areSame[parent], differing = false, append(differing, parent)
			}
		}
	}
	return c.areSame[twins{a, b}]
}
