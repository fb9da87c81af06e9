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

// losses collects what a host drops or truncates from the server's tools and instructions.
type losses []record.Loss

func (all *losses) add(loss record.Loss) {
	i := slices.IndexFunc(*all, func(known record.Loss) bool { return known.Kind == loss.Kind && known.Keyword == loss.Keyword })
	if i < 0 {
		i, *all = len(*all), append(*all, loss)
	}
	(*all)[i].Count++
}

// addIfTruncated adds a loss if given does not contain all of sent. A very short match may be a coincidence, so it counts as none.
func (all *losses) addIfTruncated(kind, where, sent, given string) {
	const minMatch = 16
	kept, whole := matchedPrefix(sent, given), utf8.RuneCountInString(show.SingleSpaced(sent))
	if kept < min(minMatch, whole) {
		kept = 0
	}
	if kept < whole {
		all.add(record.Loss{Kind: kind, Example: where, Kept: &kept})
	}
}

// matchedPrefix returns how many leading characters of sent appear in given, ignoring differences in whitespace.
func matchedPrefix(sent, given string) int {
	characters, within := []rune(show.SingleSpaced(sent)), show.SingleSpaced(given)
	return sort.Search(len(characters), func(i int) bool { return !strings.Contains(within, string(characters[:i+1])) })
}

// addToolLosses compares each tool definition with the tool that the host offered to the model, and adds the losses.
func (all *losses) addToolLosses(definitions []definition, offered map[int]model.Tool, prefix string) {
	for i, d := range definitions {
		tool, isOffered := offered[i]
		if !isOffered {
			all.add(record.Loss{Kind: record.LostTool, Example: d.name})
			continue
		}
		if !strings.Contains(lettersOf(tool.FullName()), lettersOf(d.name)) {
			all.add(record.Loss{Kind: record.LostName, Example: tool.FullName(), Kept: new(len(tool.FullName()) - len(prefix))})
		}
		all.addIfTruncated(record.LostDescription, d.name, d.description, tool.Description)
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

// missingKeywords calls removed for each keyword of sent that given lacks. It skips the keywords inside a removed subschema.
func missingKeywords(sent, given *jsontree.Node, removed func(keyword string)) {
	kept := map[string]*jsontree.Node{}
	for _, site := range schema.Sites(given, "") {
		kept[site.Path] = site.Node
	}
	for _, site := range schema.Sites(sent, "") {
		for _, keyword := range site.Children {
			there := kept[site.Path]
			isMoved := strings.Contains(there.Get("description").Str(), keyword.Key+":") // the model still sees it there
			if there != nil && there.Get(keyword.Key) == nil && !isMoved {
				removed(keyword.Key)
			}
		}
	}
}

// notInTypeScript lists the JSON Schema keywords that TypeScript types cannot express.
var notInTypeScript = strings.Fields("format pattern default minimum maximum minLength maxLength minItems maxItems examples")

// undeclaredKeywords is like missingKeywords, for a tool that the host declares in TypeScript.
func undeclaredKeywords(sent *jsontree.Node, declaration string, removed func(keyword string)) {
	code := show.SingleSpaced(strings.ReplaceAll(declaration, "//", ""))
	for _, site := range schema.Sites(sent, "") {
		if strings.Contains(site.Path, "$defs") || strings.Contains(site.Path, "definitions") { // definitions may be unused
			continue
		}
		for _, keyword := range site.Children {
			isMissing := slices.Contains(notInTypeScript, keyword.Key) && !strings.Contains(code, keyword.Key+":")
			if isMissing || keyword.Key == "description" &&
				!strings.Contains(code, show.SingleSpaced(strings.ReplaceAll(keyword.Text, "//", ""))) {
				removed(keyword.Key)
			}
		}
	}
}
