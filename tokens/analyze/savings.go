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

// slim applies the safe changes, calls changed for each cause that applied, and returns the resulting schemas.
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

// Slim returns a tool definition with the safe changes applied.
func Slim(definition jsontext.Value) (jsontext.Value, error) {
	tool, err := jsontree.Parse(definition)
	if err != nil {
		return nil, err
	}
	slim(tool, func(string, []cut) {})
	return tool.Compact(), nil
}

// tally collects the savings of a tool list. It measures each saving by applying the change and counting again.
type tally struct {
	counter        *tokens.Counter
	optionalCauses []cause
	savings        map[string]*record.Saving
	sdk            string
}

// counts is the number of tokens in a tool's full JSON, and in the part that is sent to the model.
type counts struct{ all, sentToModel int }

func (w counts) less(other counts) counts {
	return counts{w.all - other.all, w.sentToModel - other.sentToModel}
}

// recount counts a tool after cuts. It recounts the part sent to the model only if a cut affects that part.
func (t *tally) recount(tool *node, before counts, cuts []cut) counts {
	if len(tool.Children) == 0 {
		return counts{}
	}
	after := counts{countJSON(t.counter, tool), before.sentToModel}
	isSentToModel := func(c cut) bool { return strings.HasPrefix(c.path, "inputSchema") || c.path == "description" }
	if slices.ContainsFunc(cuts, isSentToModel) {
		after.sentToModel = countJSON(t.counter, sentToModel(tool))
	}
	return after
}

// add records a tool's savings and returns the tokens that are safe to remove. It applies the safe changes to tool in place.
func (t *tally) add(tool *node, item *record.Item) (removable counts) {
	if t.sdk == "" {
		t.sdk = advice.SDKOf(tool)
	}
	whole := counts{item.Tokens, item.ModelTokens}
	left := whole
	current := slim(tool, func(cause string, cuts []cut) {
		after := t.recount(tool, left, cuts)
		t.note(cause, true, item.Name, cuts, left.less(after))
		left = after
	})
	for _, optional := range t.optionalCauses {
		if cuts := optional.find(tool, current); len(cuts) > 0 {
			undo := apply(cuts)
			t.note(optional.name, false, item.Name, cuts, left.less(t.recount(tool, left, cuts)))
			undo()
		}
	}
	return whole.less(left)
}

func (t *tally) note(cause string, safe bool, tool string, cuts []cut, saved counts) {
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
	*saving.ModelTokens += saved.sentToModel
	saving.Places = append(saving.Places, place)
}

// largestFirst returns the savings, sorted by how much they reduce the tokens sent to the model.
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
