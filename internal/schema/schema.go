// Package schema walks a JSON Schema and resolves its local references.
package schema

import (
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpfine/mcpfine/internal/jsontree"
)

// holdsSchemas are the keywords whose value is a schema or a list of schemas. The value of namesSchemas maps names to schemas.
var (
	holdsSchemas = []string{
		"items", "prefixItems", "additionalItems", "contains", "unevaluatedItems", "additionalProperties", "propertyNames",
		"unevaluatedProperties", "allOf", "anyOf", "oneOf", "not", "if", "then", "else", "contentSchema",
	}
	namesSchemas = []string{"properties", "patternProperties", "dependentSchemas", "dependencies", "$defs", "definitions"}
)

// Site is a schema or subschema, with its path.
type Site struct {
	*jsontree.Node
	Path string
	// Name is the property or definition that the schema describes, if any.
	Name string
}

// Sites returns a schema and all of its subschemas. Only the members of these objects are keywords: a property named "title",
// or a key inside a default or an enum, is not a keyword.
func Sites(root *jsontree.Node, path string) []Site {
	return schemas(Site{Node: root, Path: path}, nil)
}

func schemas(at Site, found []Site) []Site {
	if !at.Is('{') {
		return found
	}
	found = append(found, at)
	for _, keyword := range at.Children {
		holds := slices.Contains(holdsSchemas, keyword.Key)
		switch {
		case holds && keyword.Is('['):
			for i, item := range keyword.Children {
				found = schemas(Site{item, at.Path + "." + keyword.Key + "[" + strconv.Itoa(i) + "]", ""}, found)
			}
		case holds:
			found = schemas(Site{keyword, at.Path + "." + keyword.Key, ""}, found)
		case slices.Contains(namesSchemas, keyword.Key) && keyword.Is('{'):
			for _, member := range keyword.Children {
				found = schemas(Site{member, at.Path + "." + keyword.Key + "." + member.Key, member.Key}, found)
			}
		}
	}
	return found
}

// Index looks up members by name or position in constant time, because $defs can have thousands of members.
type Index map[*jsontree.Node]map[string]*jsontree.Node

var pointerEscapes = strings.NewReplacer("~1", "/", "~0", "~")

// Follow returns the nodes along a local JSON pointer, or nil if the pointer does not resolve.
func (index Index) Follow(from *jsontree.Node, reference string) (path []*jsontree.Node) {
	pointer, isLocal := strings.CutPrefix(reference, "#/")
	pointer, err := url.PathUnescape(pointer)
	if !isLocal || err != nil {
		return nil
	}
	for step := range strings.SplitSeq(pointer, "/") {
		if index[from] == nil {
			index[from] = map[string]*jsontree.Node{}
			for i, child := range from.Children {
				index[from][memberName(from, i)] = child
			}
		}
		from = index[from][pointerEscapes.Replace(step)]
		if from == nil {
			return nil
		}
		path = append(path, from)
	}
	return path
}

func memberName(parent *jsontree.Node, i int) string {
	if parent.Is('[') {
		return strconv.Itoa(i)
	}
	return parent.Children[i].Key
}
