package tokens

import (
	"unicode"
	"unicode/utf8"
)

// Text is split into pieces before merging. Each splitter here returns the length of the first piece. It matches the same text as
// the encoding's regular expression in tiktoken-go, but in linear time.

type class uint8

const (
	upper    class = 1 << iota // Lu, Lt
	lower                      // Ll
	caseless                   // Lm, Lo
	mark
	number
	blank // whitespace other than CR and LF
	newline
	other

	letter   = upper | lower | caseless
	space    = blank | newline
	symbol   = mark | other   // [^\s\p{L}\p{N}]
	leader   = symbol | blank // [^\r\n\p{L}\p{N}]
	wordHead = upper | caseless | mark
	wordTail = lower | caseless | mark
)

var asciiClass = func() (table [utf8.RuneSelf]class) {
	for r := range table {
		table[r] = classify(rune(r))
	}
	return table
}()

func classify(r rune) class {
	switch {
	case r == '\r' || r == '\n':
		return newline
	case unicode.IsSpace(r):
		return blank
	case unicode.IsLower(r):
		return lower
	case unicode.IsUpper(r) || unicode.IsTitle(r):
		return upper
	case unicode.IsLetter(r):
		return caseless
	case unicode.IsMark(r):
		return mark
	case unicode.IsNumber(r):
		return number
	}
	return other
}

// classAt returns the class and the end offset of the character at i. Past the end of the text, the class is 0.
func classAt(text string, i int) (class, int) {
	if i >= len(text) {
		return 0, i
	}
	if text[i] < utf8.RuneSelf {
		return asciiClass[text[i]], i + 1
	}
	r, size := utf8.DecodeRuneInString(text[i:])
	return classify(r), i + size
}

func skip(text string, i int, classes class) int {
	for i < len(text) {
		if b := text[i]; b < utf8.RuneSelf {
			if asciiClass[b]&classes == 0 {
				break
			}
			i++
		} else if c, next := classAt(text, i); c&classes != 0 {
			i = next
		} else {
			break
		}
	}
	return i
}

func splitO200k(text string) int {
	first, next := classAt(text, 0)
	start := 0
	if first&leader != 0 {
		start = next
	}
	head := skip(text, start, wordHead)
	end := skip(text, head, wordTail)
	if end == head {
		// Without a lowercase tail, the pattern backtracks to the last character that can be a tail.
		if lastTail := lastOf(text[:head], start, wordTail); lastTail > start {
			end = lastTail
		} else if first == mark {
			end = next
		}
	}
	if end > start || first == mark {
		return end + contraction(text[end:])
	}
	return splitNonWord(text, true)
}

// lastOf returns the end of the last character at or after start that is in classes, or start if there is none.
func lastOf(text string, start int, classes class) int {
	last := start
	for i := start; i < len(text); {
		c, next := classAt(text, i)
		if c&classes != 0 {
			last = next
		}
		i = next
	}
	return last
}

func splitCl100k(text string) int {
	if length := contraction(text); length > 0 {
		return length
	}
	start := 0
	if first, next := classAt(text, 0); first&leader != 0 {
		start = next
	}
	if end := skip(text, start, letter); end > start {
		return end
	}
	return splitNonWord(text, false)
}

// contraction returns the length of a leading 's, 't, 'm, 'd, 're, 've or 'll, ignoring case.
func contraction(text string) int {
	if len(text) < 2 || text[0] != '\'' {
		return 0
	}
	const toLower = 0x20
	switch second := text[1] | toLower; second {
	case 's', 't', 'm', 'd':
		return 2
	case 'r', 'v', 'l':
		want := byte('e')
		if second == 'l' {
			want = 'l'
		}
		if len(text) > 2 && text[2]|toLower == want {
			return 3
		}
	}
	return 0
}

// splitNonWord returns the length of a leading run of up to three digits, of symbols, or of whitespace.
func splitNonWord(text string, slashFollowsSymbols bool) int {
	if first, end := classAt(text, 0); first == number {
		for range 2 {
			if c, next := classAt(text, end); c == number {
				end = next
			}
		}
		return end
	}
	start := 0
	if text[0] == ' ' {
		start = 1
	}
	if end := skip(text, start, symbol); end > start {
		for end < len(text) && (text[end] == '\r' || text[end] == '\n' || slashFollowsSymbols && text[end] == '/') {
			end++
		}
		return end
	}
	end := skip(text, 0, space)
	if afterNewline := lastOf(text[:end], 0, newline); afterNewline > 0 {
		return afterNewline
	}
	// If more text follows, the last blank belongs to the next piece.
	if _, size := utf8.DecodeLastRuneInString(text[:end]); end < len(text) && end > size {
		return end - size
	}
	return end
}
