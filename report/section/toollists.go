package section

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/report/table"
)

// Models returns the models for which some target's tokens were counted, in the order that the user gave them.
func (r *Run) Models() (models []string) {
	for _, t := range r.Having(HasTools) {
		for _, rendering := range t.Tools.Rendered {
			if !slices.Contains(models, rendering.Model) {
				models = append(models, rendering.Model)
			}
		}
	}
	return models
}

// LargestItems returns the tools, with the most tokens first.
func LargestItems(tools *record.Tools) []record.Item {
	items := slices.Clone(tools.Items)
	slices.SortStableFunc(items, func(a, b record.Item) int { return cmp.Or(b.ModelTokens-a.ModelTokens, b.Tokens-a.Tokens) })
	return items
}

// ToolLists returns the servers that have a tool list. Launchers of one server that list the same tools are merged.
func (r *Run) ToolLists() []Server {
	return r.Servers(func(t *record.Target) string {
		if t.Tools == nil {
			return ""
		}
		return fmt.Sprint(t.Tools.Count, t.Tools.ByKey, TextTokens(t.Instructions), ListingTokens(t.Resources), ListingTokens(t.Prompts),
			len(t.Tools.Rendered))
	})
}

func ListingTokens(l *record.Listing) table.Cell {
	return table.Of(l, func(l *record.Listing) table.Cell { return table.Count(l.Tokens) })
}

// Filters returns a sentence for each server that had tools excluded by --only or --exclude.
func (r *Run) Filters() (sentences []string) {
	for _, s := range r.ToolLists() {
		if s.Tools.LeftOut > 0 {
			sentences = append(sentences,
				fmt.Sprintf("A filter excludes %s of %s.", show.Plural(s.Tools.LeftOut, "more tool"), r.Shorten(s.Label)))
		}
	}
	return sentences
}

func (r *Run) NoteFilters(t *table.Table) {
	for _, sentence := range r.Filters() {
		t.Note(sentence)
	}
}

// MostExamples returns how many rows to show of a list that can be very long. By default, the brief report shows three.
func (r *Run) MostExamples() int {
	if r.Brief && !r.OwnTop && r.Piece == "" {
		return 3
	}
	return r.Top
}
