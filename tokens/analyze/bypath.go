package analyze

import (
	"cmp"
	"maps"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/jsontree"
	"github.com/mcpfine/mcpfine/internal/lazy"
	"github.com/mcpfine/mcpfine/internal/stat"
	"github.com/mcpfine/mcpfine/tokens"
)

// Labels for the tokens of a result that belong to no JSON path. Records store them.
const (
	outsideJSON = "(text)"
	wholeValue  = "(the whole)"
	quoting     = "(quoting it as a string)"
)

const (
	mostPaths = 50
	// Members nested deeper than deepestPath are counted with their parent.
	deepestPath = 12
)

// byPath breaks down a result's tokens by JSON path, merging the items of each array into one path. It returns nil if there is no JSON.
func byPath(c *tokens.Counter, parts []part) (paths []record.PathTokens) {
	tally := map[string]int{}
	for _, p := range parts {
		written := c.Count(p.written())
		encoded := c.Encode(p.text)
		outside := encoded.Count()
		for _, s := range jsonIn(p.text) {
			outside -= encoded.Between(s.start, s.end)
			tallyPaths(p.text[s.start:s.end], p.key, func(path string, from, to int) {
				tally[path] += encoded.Between(s.start+from, s.start+to)
			})
		}
		tally[outsideJSON] += outside
		tally[quoting] += written - encoded.Count()
	}
	maps.DeleteFunc(tally, func(_ string, tokens int) bool { return tokens == 0 })
	if _, hasText := tally[outsideJSON]; hasText && len(tally) == 1 {
		return nil
	}
	for _, path := range stat.LargestFirst(tally) {
		paths = append(paths, record.PathTokens{Path: path, Tokens: tally[path]})
	}
	return record.FoldPaths(paths, mostPaths)
}

// tallyPaths assigns every byte of a JSON value to one path. Whitespace and opening brackets belong to the value after them, and
// closing brackets to the value before them.
func tallyPaths(value, root string, add func(path string, from, to int)) {
	var open []string // the paths of the objects and arrays that are open
	decoder := jsontext.NewDecoder(strings.NewReader(value), jsontree.Lenient...)
	path, from := root, 0
	for {
		kind, length := decoder.StackIndex(decoder.StackDepth())
		token, err := decoder.ReadToken()
		if err != nil {
			return
		}
		isClosing := token.Kind() == '}' || token.Kind() == ']'
		switch {
		case isClosing:
			open = open[:len(open)-1]
		case len(open) == 0 || len(open) > deepestPath:
		case kind == '[':
			path = open[len(open)-1] + "[]"
		case length%2 == 0:
			path = member(open[len(open)-1], token.String())
		}
		if token.Kind() == '{' || token.Kind() == '[' {
			open = append(open, path)
			continue
		}
		to := int(decoder.InputOffset())
		add(cmp.Or(path, wholeValue), from, to)
		from = to
	}
}

// fieldName matches keys with at most one short run of digits, which rules out most IDs and tokens. isFieldName checks the lengths,
// because a counted repetition of \pL takes milliseconds to compile.
var fieldName = lazy.Regexp(`^([\pL_$@][\pL_$@ :-]*)(?:\d{1,3}([\pL_ -]*))?$`)

func isFieldName(key string) bool {
	const longestStem, longestEnding = 41, 20
	parts := fieldName().FindStringSubmatch(key)
	return parts != nil && utf8.RuneCountInString(parts[1]) <= longestStem && utf8.RuneCountInString(parts[2]) <= longestEnding
}

// member returns the path of a key under parent. Keys that are data, such as IDs and addresses, become "*", because each would get
// its own row and they may be private.
func member(parent, key string) string {
	if !isFieldName(key) {
		key = "*"
	}
	return strings.TrimPrefix(parent+"."+key, ".")
}
