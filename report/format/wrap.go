package format

import (
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// wrap breaks text into lines at spaces. A word that is wider than a line is split first.
func wrap(text string, width int) []string {
	words := strings.Split(text, " ")
	for i, word := range words {
		words[i] = strings.Join(splitWord(word, width), " ")
	}
	// The library also breaks lines at hyphens, which would split flags and names, so they are hidden from it.
	const hiddenHyphen = "\ufdd0" // a Unicode noncharacter, which show.Inert never lets through
	wrapped := ansi.Wrap(strings.ReplaceAll(strings.Join(words, " "), "-", hiddenHyphen), width, "")
	return strings.Split(strings.ReplaceAll(wrapped, hiddenHyphen, "-"), "\n")
}

// splitWord cuts a word into pieces that fit the width. It prefers to cut a path after a slash, and never cuts a source location
// inside its line number.
func splitWord(word string, width int) (pieces []string) {
	for ansi.StringWidth(word) > width {
		head := ansi.Truncate(word, width, "")
		cut := len(head)
		if slash := strings.LastIndex(head, "/"); slash > 0 {
			cut = slash + 1
		} else if colon := strings.LastIndex(head, ":"); colon > 0 {
			cut = colon
		}
		if cut == 0 { // a wide character in a column of width 1
			break
		}
		pieces, word = append(pieces, word[:cut]), word[cut:]
	}
	return append(pieces, word)
}
