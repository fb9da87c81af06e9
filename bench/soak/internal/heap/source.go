package heap

import (
	"bytes"
	"io"
	"strings"
	"unicode"

	"github.com/mcpfine/mcpfine/internal/lazy"
)

// hideData blanks each name that does not occur in the source code that the process has loaded. Such a name came from data,
// as when a password or a session id is used as an object's key.
func hideData(objects []object, source io.Reader) {
	occurs := map[string]bool{}
	for _, o := range objects {
		occurs[o.Class] = false
		for _, word := range o.wordsOfName() {
			occurs[word] = false
		}
	}
	code, _ := io.ReadAll(source)
	endsAWord := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_$#", r)
	}
	for word := range bytes.FieldsFuncSeq(code, endsAWord) {
		if _, isWanted := occurs[string(word)]; isWanted {
			occurs[string(word)] = true
		}
	}
	for i, o := range objects {
		if !occurs[o.Class] {
			objects[i].Class = ""
		}
		for _, word := range o.wordsOfName() {
			if !occurs[word] {
				objects[i].Name = ""
			}
		}
	}
}

// privateInPython matches the name under which Python stores self.__rows in the class Store, which is _Store__rows.
var privateInPython = lazy.Regexp(`^_([A-Za-z]\w*?)(__\w+)$`)

// wordsOfName returns the identifiers in an object's name as they appear in source code. A Python class variable is Class.name.
func (o object) wordsOfName() []string {
	if match := privateInPython().FindStringSubmatch(o.Name); match != nil {
		return match[1:]
	}
	if o.Link == variable {
		return strings.Split(o.Name, ".")
	}
	return []string{o.Name}
}
