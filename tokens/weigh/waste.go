package weigh

import (
	"regexp"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/jsontree"
	"github.com/mcpfine/mcpfine/tokens"
	"github.com/mcpfine/mcpfine/tokens/advice"
)

// waste finds what a result's texts could lose. Each change applies to what the last one left.
func waste(c *tokens.Counter, texts []string, structured *node) (savings []record.Saving) {
	repeated := dataIn(structured)
	unlessRepeated := func(text string) string {
		if len(repeated) > 0 && repeated[string(canonical([]byte(text)))] {
			return ""
		}
		return text
	}
	steps := []struct {
		cause  string
		change func(string) string
	}{
		{record.Indentation, withoutIndentation},
		{record.Escapes, withoutEscapes},
		{record.Duplicate, unlessRepeated},
	}
	for _, step := range steps {
		saving := record.Saving{Cause: step.cause, Advice: advice.General(step.cause)}
		changed := make([]string, len(texts))
		for i, text := range texts {
			changed[i] = step.change(text)
			if changed[i] != text {
				saving.Tokens += c.Count(text) - c.Count(changed[i])
				saving.Count++
			}
		}
		texts = changed
		if saving.Tokens > 0 {
			savings = append(savings, saving)
		}
	}
	return savings
}

func withoutIndentation(text string) string {
	value := jsontext.Value(text)
	if kind := value.Kind(); kind != '{' && kind != '[' {
		return text
	}
	if err := value.Compact(); err != nil {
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
