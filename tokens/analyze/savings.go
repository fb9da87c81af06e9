package analyze

import (
	"cmp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/jsontree"
	"github.com/mcpfine/mcpfine/tokens"
	"github.com/mcpfine/mcpfine/tokens/advice"
)

// apply makes the cuts and returns a function that undoes them.
func apply(cuts []cut) (undo func()) {
	before := map[*node][]*node{}
	inPlace := map[*node][]*node{}
	for _, c := range cuts {
		before[c.parent] = c.parent.Children
		inPlace[c.member] = c.with
	}
	for parent, members := range before {
		parent.Children = make([]*node, 0, len(members))
		for _, member := range members {
			if with, isCut := inPlace[member]; isCut {
				parent.Children = append(parent.Children, with...)
			} else {
				parent.Children = append(parent.Children, member)
			}
		}
	}
	return func() {
		for parent, members := range before {
			parent.Children = members
		}
	}
}

// slim makes the safe changes, reports each, and returns the schemas as they then are.
func slim(tool *node, changed func(cause string, cuts []cut)) []*document {
	current := documents(tool)
	for _, cause := range safeCauses {
		if cuts := cause.find(tool, current); len(cuts) > 0 {
			apply(cuts)
			current = documents(tool)
			changed(cause.name, cuts)
		}
	}
	return current
}

// Slim returns a tool's definition with the safe changes made.
func Slim(definition jsontext.Value) (jsontext.Value, error) {
	tool, err := jsontree.Parse(definition)
	if err != nil {
		return nil, err
	}
	slim(tool, func(string, []cut) {})
	return tool.Compact(), nil
}

// tally gathers a catalogue's savings. Each is found by making the change and counting again.
type tally struct {
	counter *tokens.Counter
	choices []cause
	savings map[string]*record.Saving
	sdk     string
}

// weight is a tool's tokens: of all its keys, and of those that hosts pass on.
type weight struct{ all, passedOn int }

func (w weight) less(other weight) weight {
	return weight{w.all - other.all, w.passedOn - other.passedOn}
}

// reweigh counts what hosts pass on only if some cut is in that.
func (t *tally) reweigh(tool *node, before weight, cuts []cut) weight {
	if len(tool.Children) == 0 {
		return weight{}
	}
	after := weight{countJSON(t.counter, tool), before.passedOn}
	isPassedOn := func(c cut) bool { return strings.HasPrefix(c.path, "inputSchema") || c.path == "description" }
	if slices.ContainsFunc(cuts, isPassedOn) {
		after.passedOn = countJSON(t.counter, passedOn(tool))
	}
	return after
}

// add changes the tool, and returns what is safe to remove.
func (t *tally) add(tool *node, item *record.Item) (removable weight) {
	if t.sdk == "" {
		t.sdk = advice.SDKOf(tool)
	}
	whole := weight{item.Tokens, item.ModelTokens}
	left := whole
	current := slim(tool, func(cause string, cuts []cut) {
		after := t.reweigh(tool, left, cuts)
		t.note(cause, true, item.Name, cuts, left.less(after))
		left = after
	})
	for _, choice := range t.choices {
		if cuts := choice.find(tool, current); len(cuts) > 0 {
			undo := apply(cuts)
			t.note(choice.name, false, item.Name, cuts, left.less(t.reweigh(tool, left, cuts)))
			undo()
		}
	}
	return whole.less(left)
}

func (t *tally) note(cause string, safe bool, tool string, cuts []cut, saved weight) {
	const pathsForATool = 20
	if t.savings[cause] == nil {
		t.savings[cause] = &record.Saving{Cause: cause, Safe: safe, ModelTokens: new(0)}
	}
	saving, place := t.savings[cause], record.Place{Tool: tool, Tokens: saved.all}
	for _, c := range cuts {
		if c.path == "" {
			continue
		}
		saving.Count++
		if len(place.Paths) < pathsForATool {
			place.Paths = append(place.Paths, c.path)
		}
	}
	saving.Tokens += saved.all
	*saving.ModelTokens += saved.passedOn
	saving.Places = append(saving.Places, place)
}

// largestFirst leads with what a model would be spared.
func (t *tally) largestFirst() (savings []record.Saving) {
	const placesForACause = 200
	for _, saving := range t.savings {
		slices.SortStableFunc(saving.Places, func(a, b record.Place) int { return b.Tokens - a.Tokens })
		saving.Places = saving.Places[:min(len(saving.Places), placesForACause)]
		savings = append(savings, *saving)
	}
	slices.SortFunc(savings, func(a, b record.Saving) int {
		return cmp.Or(*b.ModelTokens-*a.ModelTokens, b.Tokens-a.Tokens, cmp.Compare(a.Cause, b.Cause))
	})
	return savings
}
