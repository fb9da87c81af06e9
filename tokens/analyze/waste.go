package analyze

import (
	"encoding/base64"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/jsontree"
	"github.com/mcpfine/mcpfine/internal/lazy"
	"github.com/mcpfine/mcpfine/internal/stat"
	"github.com/mcpfine/mcpfine/tokens"
	"github.com/mcpfine/mcpfine/tokens/advice"
)

// A change is one way to make a result's text shorter. It names the paths that it touches, if it knows them.
type change func(text string, touched func(path string)) string

// changes are made in this order, each to what the last one left, so that their savings add up.
var changes = []struct {
	cause  string
	change change
	// least is the saving that is worth a word. Those that change the data's shape need more than those that only respell it.
	least int
}{
	{record.Indentation, func(text string, _ func(string)) string { return editJSON(text, withoutIndentation) }, 1},
	{record.Escapes, func(text string, _ func(string)) string { return withoutEscapes(text) }, 1},
	{record.EncodedFile, withoutEncodedFiles, 1},
	{record.EmptyValues, inEachTree(dropEmptyValues), 20},
	{record.RepeatedValues, inEachTree(atEachArrayOfRows(sayOnce)), 20},
	{record.RepeatedKeys, inEachTree(atEachArrayOfRows(asTable)), 20},
}

// waste finds what a result could lose, by making each change and counting again. The largest saving comes first.
func waste(c *tokens.Counter, parts []part) (savings []record.Saving) {
	const mostNamed = 5
	for _, step := range changes {
		saving := record.Saving{Cause: step.cause, Advice: advice.General(step.cause)}
		changed, paths := slices.Clone(parts), map[string]int{}
		for i, p := range parts {
			changed[i].text = step.change(p.text, func(path string) { paths[path]++ })
			if changed[i] != p {
				saving.Tokens += c.Count(p.written()) - c.Count(changed[i].written())
				saving.Count++
			}
		}
		if saving.Tokens < step.least {
			continue
		}
		if named := stat.LargestFirst(paths); len(named) > 0 {
			saving.Count = len(named)
			saving.Places = []record.Place{{Tokens: saving.Tokens, Paths: named[:min(mostNamed, len(named))]}}
		}
		parts, savings = changed, append(savings, saving)
	}
	slices.SortStableFunc(savings, func(a, b record.Saving) int { return b.Tokens - a.Tokens })
	return savings
}

// duplicates finds the texts that repeat structuredContent. That is counted by itself, since few hosts pass on both.
func duplicates(c *tokens.Counter, texts []string, structured *node) []record.Saving {
	repeated := dataIn(structured)
	saving := record.Saving{Cause: record.Duplicate, Advice: advice.General(record.Duplicate)}
	for i := 0; i < len(texts) && len(repeated) > 0; i++ {
		if text := withoutEscapes(withoutIndentation(texts[i])); repeated[string(canonical([]byte(text)))] {
			saving.Tokens, saving.Count = saving.Tokens+c.Count(text), saving.Count+1
		}
	}
	if saving.Tokens == 0 {
		return nil
	}
	return []record.Saving{saving}
}

var base64Run = lazy.Regexp(`[A-Za-z0-9+/]{200,}={0,2}`)

// withoutEncodedFiles takes out the base64 whose first bytes are those of a picture, a sound or a PDF.
func withoutEncodedFiles(text string, _ func(string)) string {
	return base64Run().ReplaceAllStringFunc(text, func(encoded string) string {
		start, _ := base64.StdEncoding.DecodeString(encoded[:200])
		kind := http.DetectContentType(start)
		if strings.HasPrefix(kind, "image/") || strings.HasPrefix(kind, "audio/") || kind == "application/pdf" {
			return ""
		}
		return encoded
	})
}

func withoutIndentation(text string) string {
	value := jsontext.Value(text)
	if kind := value.Kind(); kind != '{' && kind != '[' {
		return text
	}
	if err := value.Compact(jsontree.Lenient...); err != nil {
		return text
	}
	return string(value)
}

// An escaped backslash is matched too, so that a u after it is left alone.
var escapes = regexp.MustCompile(`\\\\|(\\u[0-9a-fA-F]{4})+`)

func withoutEscapes(text string) string {
	return escapes.ReplaceAllStringFunc(text, func(escaped string) string {
		decoded, err := jsontext.AppendUnquote(nil, `"`+escaped+`"`)
		if err != nil {
			return escaped
		}
		minimal, _ := jsontext.AppendQuote(nil, decoded)
		return string(minimal[1 : len(minimal)-1])
	})
}

// dataIn lists the forms in which a text could repeat structuredContent: the whole, one member, which is how SDKs wrap
// a value that is no object, or, if it is too long to be the same by chance, an item or a string further down.
func dataIn(structured *node) map[string]bool {
	const byChance = 20
	forms := map[string]bool{}
	var add func(n *node, depth int)
	add = func(n *node, depth int) {
		text := withoutEscapes(withoutIndentation(n.Str()))
		if !n.Is('"') && depth <= 2 {
			text = string(n.Compact())
		}
		if len(text) > byChance || depth == 0 || depth == 1 && len(structured.Children) == 1 {
			forms[string(canonical([]byte(text)))] = text != ""
		}
		for _, child := range n.Children {
			add(child, depth+1)
		}
	}
	if structured != nil {
		add(structured, 0)
	}
	return forms
}

func canonical(data []byte) []byte {
	value := jsontext.Value(data)
	_ = value.Canonicalize(jsontree.Lenient...)
	return value
}
