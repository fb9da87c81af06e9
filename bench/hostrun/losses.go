package hostrun

import (
	"slices"
	"sort"
	"strings"
	"unicode/utf8"

	"github.com/mcpfine/mcpfine/bench/hostrun/internal/model"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/jsontree"
	"github.com/mcpfine/mcpfine/internal/schema"
	"github.com/mcpfine/mcpfine/internal/show"
)

// losses gathers the ways in which the model gets less than the server lists.
type losses []record.Loss

func (all *losses) add(loss record.Loss) {
	i := slices.IndexFunc(*all, func(known record.Loss) bool { return known.Kind == loss.Kind && known.Keyword == loss.Keyword })
	if i < 0 {
		i, *all = len(*all), append(*all, loss)
	}
	(*all)[i].Count++
}

// addIfCut takes the start of a text that is shorter than chance would give for none of it.
func (all *losses) addIfCut(kind, where, sent, given string) {
	const byChance = 16
	kept, whole := arrives(sent, given), utf8.RuneCountInString(show.SingleSpaced(sent))
	if kept < min(byChance, whole) {
		kept = 0
	}
	if kept < whole {
		all.add(record.Loss{Kind: kind, Example: where, Kept: &kept})
	}
}

// arrives is how many characters of a text's start are in another, however that is indented.
func arrives(sent, given string) int {
	characters, within := []rune(show.SingleSpaced(sent)), show.SingleSpaced(given)
	return sort.Search(len(characters), func(i int) bool { return !strings.Contains(within, string(characters[:i+1])) })
}

func (all *losses) addOfTools(definitions []definition, offered map[int]model.Tool, prefix string) {
	for i, d := range definitions {
		tool, isOffered := offered[i]
		if !isOffered {
			all.add(record.Loss{Kind: record.LostTool, Example: d.name})
			continue
		}
		if !strings.Contains(lettersOf(tool.FullName()), lettersOf(d.name)) {
			all.add(record.Loss{Kind: record.LostName, Example: tool.FullName(), Kept: new(len(tool.FullName()) - len(prefix))})
		}
		all.addIfCut(record.LostDescription, d.name, d.description, tool.Description)
		removed := func(keyword string) {
			all.add(record.Loss{Kind: record.LostKeyword, Keyword: keyword, Example: d.name})
		}
		if tool.Schema != nil {
			missingKeywords(d.schema, tool.Schema, removed)
		} else {
			undeclaredKeywords(d.schema, tool.Description, removed)
		}
	}
}

// missingKeywords names the keywords that a schema has lost, and not those within what it has lost.
func missingKeywords(sent, given *jsontree.Node, removed func(keyword string)) {
	kept := map[string]*jsontree.Node{}
	for _, site := range schema.Sites(given, "") {
		kept[site.Path] = site.Node
	}
	for _, site := range schema.Sites(sent, "") {
		for _, keyword := range site.Children {
			there := kept[site.Path]
			isMoved := strings.Contains(there.Get("description").Str(), keyword.Key+":") // where the model still reads it
			if there != nil && there.Get(keyword.Key) == nil && !isMoved {
				removed(keyword.Key)
			}
		}
	}
}

// beyondTypes are the keywords for which TypeScript has no words.
var beyondTypes = strings.Fields("format pattern default minimum maximum minLength maxLength minItems maxItems examples")

// undeclaredKeywords is missingKeywords for a tool that is declared in TypeScript.
func undeclaredKeywords(sent *jsontree.Node, declaration string, removed func(keyword string)) {
	code := show.SingleSpaced(strings.ReplaceAll(declaration, "//", ""))
	for _, site := range schema.Sites(sent, "") {
		if strings.Contains(site.Path, "$defs") || strings.Contains(site.Path, "definitions") { // which may well be unused
			continue
		}
		for _, keyword := range site.Children {
			isUnsaid := slices.Contains(beyondTypes, keyword.Key) && !strings.Contains(code, keyword.Key+":")
			if isUnsaid || keyword.Key == "description" &&
				!strings.Contains(code, show.SingleSpaced(strings.ReplaceAll(keyword.Text, "//", ""))) {
				removed(keyword.Key)
			}
		}
	}
}
