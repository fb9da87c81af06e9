package analyze

import (
	"slices"

	"github.com/mcpfine/mcpfine/internal/jsontree"
)

// A reshaping changes a JSON value in place and calls touched with each path that it changes.
type reshaping func(value *node, path string, touched func(path string))

func inEachTree(reshape reshaping) change {
	return func(text string, touched func(string)) string {
		return editJSON(text, func(value string) string {
			root, err := jsontree.Parse([]byte(value))
			if err != nil {
				return value
			}
			isChanged := false
			reshape(root, "", func(path string) {
				isChanged = true
				touched(path)
			})
			if !isChanged {
				return value
			}
			return string(root.Compact())
		})
	}
}

func pathOf(parent *node, path string, child *node) string {
	if parent.Is('[') {
		return path + "[]"
	}
	return member(path, child.Key)
}

// dropEmptyValues removes null and empty members from objects. It keeps array items, because their positions matter.
func dropEmptyValues(value *node, path string, touched func(string)) {
	value.Children = slices.DeleteFunc(value.Children, func(child *node) bool {
		if len(child.Children) > 0 {
			dropEmptyValues(child, pathOf(value, path, child), touched)
		}
		isEmpty := child.Is('n') || child.Text == "" && len(child.Children) == 0
		if isEmpty && value.Is('{') {
			touched(pathOf(value, path, child))
		}
		return isEmpty && value.Is('{')
	})
}

// atEachArrayOfRows applies reshape to the outermost arrays that consist of three or more objects.
func atEachArrayOfRows(reshape reshaping) reshaping {
	const fewestRows = 3
	var visit reshaping
	visit = func(value *node, path string, touched func(string)) {
		isNotObject := func(row *node) bool { return !row.Is('{') }
		if value.Is('[') && len(value.Children) >= fewestRows && !slices.ContainsFunc(value.Children, isNotObject) {
			reshape(value, path+"[]", touched)
			return
		}
		for _, child := range value.Children {
			if len(child.Children) > 0 {
				visit(child, pathOf(value, path, child), touched)
			}
		}
	}
	return visit
}

// hoistShared moves the members that all rows share into a new first row.
func hoistShared(array *node, path string, touched func(string)) {
	if shared := takeShared(array.Children, path, touched); len(shared) > 0 {
		array.Children = slices.Insert(array.Children, 0, &node{Kind: '{', Children: shared})
	}
}

// takeShared removes the members that are the same in all the objects, at any depth, and returns them.
func takeShared(objects []*node, path string, touched func(string)) (shared []*node) {
	byKey := map[string][]*node{}
	for _, object := range objects {
		for _, child := range object.Children {
			byKey[child.Key] = append(byKey[child.Key], child)
		}
	}
	taken := map[string]bool{}
	for _, first := range objects[0].Children {
		values := byKey[first.Key]
		switch {
		case len(values) != len(objects) || taken[first.Key]:
		case !slices.ContainsFunc(values, func(value *node) bool { return !isSame(value, first) }):
			taken[first.Key], shared = true, append(shared, first)
			touched(member(path, first.Key))
		case !slices.ContainsFunc(values, func(value *node) bool { return !value.Is('{') }):
			if within := takeShared(values, member(path, first.Key), touched); len(within) > 0 {
				shared = append(shared, &node{Key: first.Key, Kind: '{', Children: within})
			}
		}
	}
	for _, object := range objects {
		object.Children = slices.DeleteFunc(object.Children, func(child *node) bool { return taken[child.Key] })
	}
	return shared
}

func isSame(a, b *node) bool {
	return a.Key == b.Key && a.Kind == b.Kind && a.Text == b.Text && slices.EqualFunc(a.Children, b.Children, isSame)
}

// asTable rewrites the rows as arrays of values under a header row of keys. It does nothing if the rows share too few keys.
func asTable(array *node, path string, touched func(string)) {
	heading, columnOf, cells := &node{Kind: '['}, map[string]int{}, 0
	for _, row := range array.Children {
		cells += len(row.Children)
		for _, child := range row.Children {
			if _, known := columnOf[child.Key]; !known {
				columnOf[child.Key] = len(heading.Children)
				heading.Children = append(heading.Children, &node{Kind: '"', Text: child.Key})
			}
		}
	}
	if cells == 0 || len(columnOf)*len(array.Children) > 2*cells {
		return
	}
	for _, row := range array.Children {
		values := slices.Repeat([]*node{{Kind: 'n', Text: "null"}}, len(columnOf))
		for _, child := range row.Children {
			values[columnOf[child.Key]] = child
		}
		row.Kind, row.Children = '[', values
	}
	array.Children = slices.Insert(array.Children, 0, heading)
	touched(path)
}
