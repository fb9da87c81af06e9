// Package secret keeps credentials and the user's home directory out of output.
package secret

import (
	"cmp"
	"net/url"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// Mask is the text that replaces a secret.
const Mask = "***"

// A short value such as the 1 in DEBUG=1 also occurs in ordinary text, so a value's length decides how it is matched.
const (
	shortest      = 4 // shorter values are not searched for
	wholeWordUpTo = 7 // values up to this length are only masked as whole words
)

var urlPassword = regexp.MustCompile(`(://[^/\s:@"']*:)[^/\s@"']+@`)

type replacement struct {
	old, with string
	wholeWord bool
}

// Masker replaces known secrets in text, and shortens folders whose paths contain the user's name.
type Masker struct {
	// Changing, if set, returns secrets that can appear after the masker is created, such as renewed tokens.
	Changing     func() []string
	replacements []replacement
	escaped      []*regexp.Regexp
	keepsLength  bool
}

// NewMasker returns a masker that masks the values and shortens the home directory to ~.
func NewMasker(values ...string) *Masker {
	m := Only(values)
	if home, err := os.UserHomeDir(); err == nil {
		m.Abbreviate(home, "~")
	}
	return m
}

// Only returns a masker that masks the values, including their URL, JSON and shell escaped forms, but shortens no folders.
func Only(values []string) *Masker {
	m := &Masker{}
	for _, value := range slices.Compact(slices.Sorted(slices.Values(values))) {
		if len(value) < shortest || value == "true" || value == "false" {
			continue
		}
		if pattern := escapedForms(value); pattern != nil {
			m.escaped = append(m.escaped, pattern)
		}
		quoted, _ := jsontext.AppendQuote(nil, value)
		forJSON := string(quoted[1 : len(quoted)-1])
		forShell := strings.ReplaceAll(value, "'", `'\''`)
		for _, form := range []string{value, url.QueryEscape(value), url.PathEscape(value), forJSON, forShell} {
			m.add(replacement{old: form, with: Mask, wholeWord: len(value) <= wholeWordUpTo})
		}
	}
	return m
}

// KeepingLength makes the masker write one asterisk for each character of a secret, and returns the masker.
func (m *Masker) KeepingLength() *Masker {
	m.keepsLength = true
	for i, r := range m.replacements {
		m.replacements[i].with = m.maskFor(r.old)
	}
	return m
}

func (m *Masker) maskFor(secret string) string {
	if m.keepsLength {
		return strings.Repeat("*", utf8.RuneCountInString(secret))
	}
	return Mask
}

// Abbreviate makes the masker replace a folder's path with a short name.
func (m *Masker) Abbreviate(folder, name string) {
	if len(folder) >= shortest {
		m.add(replacement{old: folder, with: name, wholeWord: true})
	}
}

// add inserts a replacement. Longer values go first, so that a secret that contains another secret is masked completely.
func (m *Masker) add(r replacement) {
	if !slices.Contains(m.replacements, r) {
		m.replacements = append(m.replacements, r)
		slices.SortStableFunc(m.replacements, func(a, b replacement) int { return cmp.Compare(len(b.old), len(a.old)) })
	}
}

// Text returns the text with its secrets masked.
func (m *Masker) Text(text string) string {
	if m.Changing != nil {
		text = Only(m.Changing()).Text(text)
	}
	for _, r := range m.replacements {
		if strings.Contains(text, r.old) {
			text = r.apply(text)
		}
	}
	if strings.ContainsAny(text, `\%+`) {
		for _, pattern := range m.escaped {
			text = pattern.ReplaceAllStringFunc(text, m.maskIfEscaped)
		}
	}
	if strings.Contains(text, "://") {
		text = urlPassword.ReplaceAllString(text, "${1}"+Mask+"@")
	}
	return text
}

// maskIfEscaped masks a match that contains an escape. An unescaped match at this point is a short value inside a word, so it stays.
func (m *Masker) maskIfEscaped(match string) string {
	if strings.ContainsAny(match, `\%+`) {
		return m.maskFor(match)
	}
	return match
}

func (r replacement) apply(text string) string {
	if !r.wholeWord {
		return strings.ReplaceAll(text, r.old, r.with)
	}
	inWord := func(c rune) bool { return unicode.IsLetter(c) || unicode.IsDigit(c) }
	var masked strings.Builder
	for {
		before, after, found := strings.Cut(text, r.old)
		masked.WriteString(before)
		if !found {
			return masked.String()
		}
		previous, _ := utf8.DecodeLastRuneInString(masked.String())
		next, _ := utf8.DecodeRuneInString(after)
		if inWord(previous) || inWord(next) {
			masked.WriteString(r.old)
		} else {
			masked.WriteString(r.with)
		}
		text = after
	}
}

// Head returns the first limit bytes of the masked text. It masks before truncating, because half a secret would not be recognized.
func (m *Masker) Head(text string, limit int) string {
	text = m.Text(text)
	if len(text) > limit {
		text = strings.ToValidUTF8(text[:limit], "") + "…"
	}
	return strings.ToValidUTF8(text, "\uFFFD")
}

// Scrub masks every string reachable from a pointer, in place, except in fields tagged `mask:"no"`.
// It uses reflection so that a field that is added later cannot be forgotten.
func (m *Masker) Scrub(pointer any) { m.scrub(reflect.ValueOf(pointer)) }

func (m *Masker) scrub(value reflect.Value) {
	switch value.Kind() {
	case reflect.String:
		value.SetString(m.Text(value.String()))
	case reflect.Pointer:
		m.scrub(value.Elem())
	case reflect.Struct:
		for i := range value.NumField() {
			if field := value.Type().Field(i); field.IsExported() && field.Tag.Get("mask") != "no" {
				m.scrub(value.Field(i))
			}
		}
	case reflect.Slice:
		if value.Type() == reflect.TypeFor[jsontext.Value]() {
			value.SetBytes(m.json(value.Bytes()))
			return
		}
		for i := range value.Len() {
			m.scrub(value.Index(i))
		}
	case reflect.Map:
		for _, key := range value.MapKeys() {
			element := reflect.New(value.Type().Elem()).Elem()
			element.Set(value.MapIndex(key))
			m.scrub(element)
			value.SetMapIndex(key, reflect.Value{})
			value.SetMapIndex(reflect.ValueOf(m.key(key.String())), element)
		}
	}
}

// key masks a JSON or map key, unless it is short. If a secret equals a key such as "name", masking it would only break the JSON.
func (m *Masker) key(key string) string {
	const longestCommonKey = len("additionalProperties")
	if len(key) <= longestCommonKey {
		return key
	}
	return m.Text(key)
}

// Name masks a label. It skips short values and folders, because a match with a short value would be a coincidence.
func (m *Masker) Name(name string) string {
	var long Masker
	for _, r := range m.replacements {
		if !r.wholeWord {
			long.replacements = append(long.replacements, r)
		}
	}
	return long.Text(name)
}
