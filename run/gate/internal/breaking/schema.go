package breaking

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpfine/mcpfine/internal/jsontree"
)

// schema is some JSON Schemas of one document that must all hold. With none, every value is valid.
type schema struct {
	root  *jsontree.Node
	parts []*jsontree.Node
}

func documentOf(root *jsontree.Node) schema { return schema{root: root}.with(root) }

// with is other parts of the same document.
func (s schema) with(parts ...*jsontree.Node) schema {
	return schema{s.root, slices.DeleteFunc(parts, func(part *jsontree.Node) bool { return part == nil })}
}

// identity is the same for the same parts.
func (s schema) identity() (id string) {
	for _, part := range s.parts {
		id += fmt.Sprintf("%p", part)
	}
	return id
}

// resolve is nil for a reference that leaves the document, or leads nowhere.
func (s schema) resolve(ref string) *jsontree.Node {
	pointer, isLocal := strings.CutPrefix(ref, "#")
	if !isLocal || pointer != "" && pointer[0] != '/' {
		return nil
	}
	node := s.root
	for _, step := range strings.Split(pointer, "/")[1:] {
		if unescaped, err := url.PathUnescape(step); err == nil {
			step = unescaped
		}
		if index, err := strconv.Atoi(step); err == nil && node.Is('[') && index >= 0 && index < len(node.Children) {
			node = node.Children[index]
		} else {
			node = node.Get(strings.NewReplacer("~1", "/", "~0", "~").Replace(step))
		}
	}
	return node
}

// mostBranches bounds a schema's unions, which multiply.
const mostBranches = 2000

var errTooComplex = errors.New("is too complex to compare")

// branches writes a schema as a union, each of whose members has no reference or union left to follow.
func (s schema) branches() (all []schema, err error) {
	type partial struct{ done, open []*jsontree.Node }
	for queue := []partial{{open: s.parts}}; len(queue) > 0; queue = queue[1:] {
		p := queue[0]
		if len(p.open) == 0 {
			all = append(all, schema{s.root, p.done})
			continue
		}
		part, rest := p.open[0], p.open[1:]
		if part.Is('f') {
			continue
		}
		if slices.Contains(p.done, part) {
			queue = append(queue, partial{p.done, rest})
			continue
		}
		opens := [][]*jsontree.Node{slices.Concat(rest, part.Get("allOf").Items())}
		if target := s.resolve(part.Get("$ref").Str()); target != nil {
			opens[0] = append(opens[0], target)
		}
		for _, union := range []*jsontree.Node{part.Get("anyOf"), part.Get("oneOf")} {
			opens = eachWithEach(opens, union)
		}
		for _, open := range opens {
			queue = append(queue, partial{append(slices.Clip(p.done), part), open})
		}
		if len(queue)+len(all) > mostBranches {
			return nil, errTooComplex
		}
	}
	return all, nil
}

func eachWithEach(lists [][]*jsontree.Node, union *jsontree.Node) (longer [][]*jsontree.Node) {
	if union == nil {
		return lists
	}
	for _, list := range lists {
		for _, member := range union.Items() {
			longer = append(longer, append(slices.Clip(list), member))
		}
	}
	return longer
}

// all lists the values that the parts give a keyword.
func (s schema) all(keyword string) (values []*jsontree.Node) {
	for _, part := range s.parts {
		if value := part.Get(keyword); value != nil {
			values = append(values, value)
		}
	}
	return values
}

// names lists the members of an object keyword, or the strings of an array.
func (s schema) names(keyword string) (names []string) {
	for _, value := range s.all(keyword) {
		for _, member := range value.Items() {
			if value.Is('{') {
				names = append(names, member.Key)
			} else {
				names = append(names, member.Str())
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// property is what holds for one member of an object. The name "" stands for any that is not declared.
func (s schema) property(name string) schema {
	var parts []*jsontree.Node
	for _, part := range s.parts {
		parts = append(parts, cmp.Or(part.Get("properties", name), part.Get("additionalProperties")))
	}
	return s.with(parts...)
}

// tuple is the schemas of an array's first items, and rest that of the others, in either draft's words.
func tuple(part *jsontree.Node) (first []*jsontree.Node, rest *jsontree.Node) {
	if items := part.Get("items"); items.Is('[') {
		return items.Children, part.Get("additionalItems")
	}
	return part.Get("prefixItems").Items(), part.Get("items")
}

func (s schema) tupleLength() (longest int) {
	for _, part := range s.parts {
		first, _ := tuple(part)
		longest = max(longest, len(first))
	}
	return longest
}

func (s schema) item(index int) schema {
	var parts []*jsontree.Node
	for _, part := range s.parts {
		first, rest := tuple(part)
		if index < len(first) {
			rest = first[index]
		}
		parts = append(parts, rest)
	}
	return s.with(parts...)
}

var annotations = strings.Fields("title description default examples deprecated readOnly writeOnly $comment $schema $id $defs definitions")

// meaning writes a keyword's value so that order, wording and the names of definitions do not show.
func (s schema) meaning(node *jsontree.Node, within []*jsontree.Node) string {
	if depth := slices.Index(within, node); depth >= 0 {
		return fmt.Sprint("^", len(within)-depth)
	}
	if !node.Is('{') && !node.Is('[') {
		return literal(node)
	}
	const deepest = 12 // shared definitions would otherwise multiply
	var members []string
	for _, member := range node.Children {
		isName := node.Key == "properties"
		switch target := s.resolve(member.Str()); {
		case member.Key == "$ref" && target != nil && len(within) < deepest:
			members = append(members, s.meaning(target, append(slices.Clip(within), node)))
		case member.Key == "const" && !isName, member.Key == "enum" && !isName:
			members = append(members, member.Key+literal(member))
		case isName || !slices.Contains(annotations, member.Key):
			members = append(members, member.Key+":"+s.meaning(member, append(slices.Clip(within), node)))
		}
	}
	if node.Is('{') {
		slices.Sort(members)
	}
	return "(" + strings.Join(members, ",") + ")"
}

// literal is the same for equal values, such as 1 and 1.0.
func literal(node *jsontree.Node) string {
	value := jsontext.Value(node.Compact())
	_ = value.Canonicalize()
	return string(value)
}
