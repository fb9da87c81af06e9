package analyze

import (
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpfine/mcpfine/internal/jsontree"
)

// part is one text of a result. SDKs wrap a tool's text as the one member of structuredContent; the part is then that
// text, and key the member's name.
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

// written is what the model reads.
func (p part) written() string {
	if p.key == "" {
		return p.text
	}
	wrapper := &node{Kind: '{', Children: []*node{{Key: p.key, Kind: '"', Text: p.text}}}
	return string(wrapper.Compact())
}

// stretch is some bytes of a text.
type stretch struct{ start, end int }

// jsonIn finds the objects and arrays in a text: the whole of it, its lines, or those under a heading or in a fence.
func jsonIn(text string) (found []stretch) {
	const shortest = 20 // in prose, "[1]" is a footnote
	// Text that only starts like JSON is read again from each bracket within it, so that work is bounded.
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
			found = append(found, stretch{at, at + len(value)})
		}
		at += len(value) - 1
	}
	return found
}

// editJSON changes each JSON value in a text, and leaves the rest.
func editJSON(text string, edit func(value string) string) string {
	var edited strings.Builder
	at := 0
	for _, s := range jsonIn(text) {
		edited.WriteString(text[at:s.start] + edit(text[s.start:s.end]))
		at = s.end
	}
	return edited.String() + text[at:]
}
