package hostrun

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/jsontree"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/internal/textfile"
)

const (
	mostQueries    = 10_000
	exampleQueries = `[{"query": "find open bugs", "tool": "search_issues"}]`
)

// readQueries reads a JSON array of queries. It accepts comments and trailing commas.
func readQueries(path string) ([]record.Query, error) {
	text, err := textfile.Read(path)
	if err != nil {
		return nil, err
	}
	queries, err := parseQueries(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w; the file should look like %s", path, err, exampleQueries)
	}
	return queries, nil
}

func parseQueries(text []byte) (queries []record.Query, err error) {
	standard, err := hujson.Standardize(slices.Concat(text, []byte("\n")))
	if err != nil {
		return nil, textfile.Explain(errors.New("invalid JSON at "+strings.TrimPrefix(err.Error(), "hujson: ")), text, false)
	}
	root, err := jsontree.Parse(standard)
	switch {
	case err != nil:
		return nil, err
	case !root.Is('['):
		return nil, errors.New("the JSON is not an array")
	case len(root.Children) == 0:
		return nil, errors.New("there are no queries")
	case len(root.Children) > mostQueries:
		return nil, fmt.Errorf("there are more than %s queries", show.Count(mostQueries))
	}
	for i, item := range root.Children {
		for _, key := range []string{"query", "tool"} {
			if strings.TrimSpace(item.Get(key).Str()) == "" {
				return nil, fmt.Errorf("item %d needs %q, as a string that is not empty", i+1, key)
			}
		}
		queries = append(queries, record.Query{Query: item.Get("query").Str(), Tool: strings.TrimSpace(item.Get("tool").Str())})
	}
	return queries, nil
}

// nameQueries returns a query for each tool: its own name, in words.
func nameQueries(tools []definition) (queries []record.Query) {
	for _, tool := range tools {
		queries = append(queries, record.Query{Query: cmp.Or(strings.Join(show.Words(tool.name), " "), tool.name), Tool: tool.name})
	}
	return queries
}

var commonWords = strings.Fields("a about all an and any are as at be by can do does for from have how i in into is it its me my of on " +
	"or please that the this to us we what when where which who with you your")

// vocabulary has the words of each tool's description, and the number of descriptions that have each word.
type vocabulary struct {
	byTool  map[string][]string
	inTools map[string]int
}

func vocabularyOf(tools []definition) vocabulary {
	v := vocabulary{map[string][]string{}, map[string]int{}}
	for _, tool := range tools {
		v.byTool[tool.name] = slices.Compact(slices.Sorted(slices.Values(show.Words(tool.description))))
		for _, word := range v.byTool[tool.name] {
			v.inTools[word]++
		}
	}
	return v
}

// wordsToAdd returns the words of a query that its tool's description lacks. Words that few other tools have come first, because those
// set a tool apart.
func (v vocabulary) wordsToAdd(q record.Query) (words []string) {
	const most = 4
	for _, word := range show.Words(q.Query) {
		if !slices.Contains(v.byTool[q.Tool], word) && !slices.Contains(commonWords, word) && !slices.Contains(words, word) {
			words = append(words, word)
		}
	}
	slices.SortStableFunc(words, func(a, b string) int { return v.inTools[a] - v.inTools[b] })
	return words[:min(most, len(words))]
}
