// Package edits describes the non-breaking changes to a server, for a reviewer.
package edits

import (
	"fmt"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"

	"github.com/mcpfine/mcpfine/internal/jsontree"
	"github.com/mcpfine/mcpfine/internal/schema"
	"github.com/mcpfine/mcpfine/internal/show"
)

// List contains the edits to one tool, or to the rest of a server.
type List struct {
	Details []string
	// RemovesText is true if any description has fewer words than before.
	RemovesText bool
}

const mostDetails = 20

// InTool lists changed hints, defaults, arguments and descriptions, in that order.
func InTool(base, head *jsontree.Node) (l List) {
	if base == nil || head == nil {
		return l
	}
	for _, hint := range []string{"readOnlyHint", "destructiveHint", "idempotentHint", "openWorldHint"} {
		l.value(hint, base.Get("annotations", hint), head.Get("annotations", hint))
	}
	before := map[string]*jsontree.Node{}
	for _, site := range schema.Sites(base.Get("inputSchema"), "") {
		before[site.Path] = site.Node
	}
	var added []string
	var texts List
	texts.Text("the description", base.Get("description").Str(), head.Get("description").Str())
	for _, site := range schema.Sites(head.Get("inputSchema"), "") {
		parent, isProperty := strings.CutSuffix(site.Path, ".properties."+site.Name)
		switch old := before[site.Path]; {
		case old != nil && site.Path != "":
			l.value("the default of "+argumentName(site.Path), old.Get("default"), site.Get("default"))
			texts.Text("the description of "+argumentName(site.Path), old.Get("description").Str(), site.Get("description").Str())
		case isProperty && before[parent] != nil:
			added = append(added, argumentName(site.Path))
		}
	}
	if len(added) > 0 {
		l.Details = append(l.Details, "now also accepts "+show.Clip(strings.Join(added, ", "), 200))
	}
	l.Details = slices.Concat(l.Details, texts.Details)
	return List{l.Details[:min(len(l.Details), mostDetails)], texts.RemovesText}
}

var keywordsInPath = strings.NewReplacer(".properties.", ".", ".items", "[]", ".$defs.", ".", ".definitions.", ".")

// argumentName converts a path in a schema to the name of an argument, such as filter.tags[].
func argumentName(path string) string {
	return show.WithoutMiddle(strings.TrimPrefix(keywordsInPath.Replace(path), "."), 80)
}

// value adds a detail if a value changed. The report recognizes the words "went from", and lists these edits first.
func (l *List) value(name string, base, head *jsontree.Node) {
	write := func(value *jsontree.Node) string {
		if value == nil {
			return "unset"
		}
		return string(value.Compact())
	}
	if write(base) != write(head) {
		l.Details = append(l.Details, fmt.Sprintf("%s went from %s to %s", name, show.Clip(write(base), 60), show.Clip(write(head), 60)))
	}
}

// Text adds a detail that quotes the words that were removed from a text or added to it.
func (l *List) Text(name, base, head string) {
	const mostEdits, wordsBetweenEdits = 3, 3
	before, after := strings.Fields(base), strings.Fields(head)
	var hunks []lcs.Diff
	for _, d := range lcs.DiffLines(before, after) {
		if last := len(hunks) - 1; last >= 0 && d.Start-hunks[last].End < wordsBetweenEdits {
			hunks[last].End, hunks[last].ReplEnd = d.End, d.ReplEnd
		} else {
			hunks = append(hunks, d)
		}
	}
	quote := func(words []string) string { return "“" + show.WithoutMiddle(strings.Join(words, " "), 120) + "”" }
	var edits []string
	for _, h := range hunks[:min(len(hunks), mostEdits)] {
		switch removed, added := before[h.Start:h.End], after[h.ReplStart:h.ReplEnd]; {
		case len(added) == 0:
			edits = append(edits, "no longer says "+quote(removed))
		case len(removed) == 0:
			edits = append(edits, "now also says "+quote(added))
		default:
			edits = append(edits, "changed "+quote(removed)+" to "+quote(added))
		}
	}
	if more := len(hunks) - mostEdits; more > 0 {
		edits = append(edits, "has "+show.Plural(more, "more edit"))
	}
	if len(edits) > 0 {
		l.Details = append(l.Details, name+" "+strings.Join(edits, ", "))
	}
	l.RemovesText = l.RemovesText || len(after) < len(before)
}

// Names adds a detail such as "new prompts: a, b" for the names that are in the first list and not in the second.
func (l *List) Names(label string, in, notIn []string) {
	isKnown := map[string]bool{}
	for _, name := range notIn {
		isKnown[name] = true
	}
	var only []string
	for _, name := range in {
		if !isKnown[name] {
			isKnown[name], only = true, append(only, name)
		}
	}
	if len(only) > 0 {
		l.Details = append(l.Details, label+": "+show.Clip(strings.Join(only, ", "), 300))
	}
}
