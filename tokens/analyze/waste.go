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

// A change is one way to shorten a result's text. It calls touched with each path that it changes, if it knows the paths.
type change func(text string, touched func(path string)) string

// changes are applied in this order, each to the output of the previous one, so that their savings add up.
var changes = []struct {
	cause  string
	change change
	// least is the smallest saving to report. It is higher for changes to the data's structure than for changes to its formatting.
	least int
}{
	{record.Indentation, func(text string, _ func(string)) string { return editJSON(text, withoutIndentation) }, 1},
	{record.Escapes, func(text string, _ func(string)) string { return withoutEscapes(text) }, 1},
	{record.EncodedFile, withoutEncodedFiles, 1},
	{record.EmptyValues, inEachTree(dropEmptyValues), 20},
	{record.RepeatedValues, inEachTree(atEachArrayOfRows(hoistShared)), 20},
	{record.RepeatedKeys, inEachTree(atEachArrayOfRows(asTable)), 20},
}

// waste returns the possible savings in a result, largest first. It measures each by applying the change and counting again.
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

// duplicates finds the texts that repeat structuredContent. This saving is counted separately, because few hosts send both to the model.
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

// withoutEncodedFiles removes base64 data that starts like an image, an audio file or a PDF.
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

// escapes also matches an escaped backslash, so that a "u" after it is not mistaken for an escape.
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

// dataIn returns the texts that would count as a repeat of structuredContent: the whole value, its only member (SDKs wrap non-object
// values that way), and any nested item or string that is too long to match by chance.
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
