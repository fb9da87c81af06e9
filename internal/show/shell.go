package show

import (
	"regexp"
	"strings"
)

var plainWord = regexp.MustCompile(`^[\w@%+=:,./{}-]+$`)

// ShellWord quotes a word if a shell would otherwise change it.
func ShellWord(word string) string {
	bracesMayExpand := strings.Contains(word, "{") && strings.ContainsAny(word, ",.")
	if plainWord.MatchString(word) && !bracesMayExpand {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
