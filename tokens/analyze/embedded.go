package analyze

import (
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpfine/mcpfine/internal/jsontree"
)

// part is one text in a result. SDKs wrap a tool's text as the only member of structuredContent. In that case, text is the unwrapped
// text and key is the member's name.
type part struct{ text, key string }

func partOf(text string) part {
	root, _ := jsontree.Parse([]byte(text))
	if root.Is('{') && len(root.Children) == 1 {
		only := root.Children[0]
		if inner := (part{only.Str(), only.Key}); only.Key != "" && len(jsonIn(inner.text)) > 0 && inner.written() == text {
			return inner
		}
	}
	return part{text: text}
}

// written returns the text that the model receives, including any wrapper.
func (p part) written() string {
	if p.key == "" {
		return p.text
	}
	wrapper := &node{Kind: '{', Children: []*node{{Key: p.key, Kind: '"', Text: p.text}}}
	return string(wrapper.Compact())
}

// span is a range of bytes in a text.
type span struct{ start, end int }

// jsonIn finds the JSON objects and arrays in a text. They can be the whole text, separate lines, or follow a heading or a code fence.
func jsonIn(text string) (found []span) {
	const shortest = 20 // in prose, "[1]" is a footnote
	// Text that starts like JSON but is invalid is parsed again from each bracket in it. The allowance limits that quadratic work.
	allowance := 8*len(text) + 1<<16
	for at := 0; at < len(text) && allowance > 0; at++ {
		opens := text[at] == '{' || text[at] == '['
		if !opens || at > 0 && !strings.ContainsRune(" \t\r\n:`>", rune(text[at-1])) {
			continue
		}
		rest := strings.NewReader(text[at:])
		decoder := jsontext.NewDecoder(rest, jsontree.Lenient...)
		value, err := decoder.ReadValue()
		if err != nil {
			allowance -= len(text) - at - rest.Len()
			continue
		}
		if len(value) >= shortest || len(value) == len(strings.TrimSpace(text)) {
			found = append(found, span{at, at + len(value)})
		}
		at += len(value) - 1
	}
	return found
}

// editJSON applies edit to each JSON value in a text and leaves the rest unchanged.
func editJSON(text string, edit func(value string) string) string {
	var edited strings.Builder
	at := 0
	for _, s := range jsonIn(text) {
		edited.WriteString(text[at:s.start] + edit(text[s.start:s.end]))
		at = s.end
	}
	return edited.String() + text[at:]
}
