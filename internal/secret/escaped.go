package secret

import (
	"fmt"
	"regexp"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

var isAlphanumeric = regexp.MustCompile(`^[A-Za-z0-9]*$`).MatchString

// escapedForms returns a pattern that matches the value with any JSON, Python, Go or URL escaping, including repeated escaping.
// It returns nil if no encoder would change the value, or if the value is very long or not valid UTF-8.
func escapedForms(value string) *regexp.Regexp {
	const longest = 4096
	if isAlphanumeric(value) || len(value) > longest || !utf8.ValidString(value) {
		return nil
	}
	var pattern strings.Builder
	for _, r := range value {
		if isAlphanumeric(string(r)) {
			pattern.WriteRune(r)
		} else {
			pattern.WriteString("(?:" + strings.Join(spellings(r), "|") + ")")
		}
	}
	return regexp.MustCompile(pattern.String())
}

var shortEscapes = map[rune]string{'\n': "n", '\r': "r", '\t': "t"}

// spellings returns a pattern for each way to write a character. The unescaped form comes last, so that longer forms match first.
func spellings(r rune) []string {
	const backslashes = `\\+`
	var inUnits, inBytes string
	for _, unit := range utf16.Encode([]rune{r}) {
		inUnits += fmt.Sprintf(backslashes+"u(?i:%04x)", unit)
	}
	for _, b := range []byte(string(r)) {
		inBytes += fmt.Sprintf("(?:"+backslashes+"x|%%)(?i:%02x)", b)
	}
	forms := []string{inUnits, inBytes, fmt.Sprintf(backslashes+"(?:x|U0*)(?i:%02x)", r)}
	if r == ' ' { // as in a form
		forms = append(forms, `\+`)
	}
	if letter, has := shortEscapes[r]; has {
		forms = append(forms, backslashes+letter)
	}
	return append(forms, `\\*`+regexp.QuoteMeta(string(r)))
}
