package backend

import (
	"regexp"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/internal/lazy"
	"github.com/mcpfine/mcpfine/internal/secret"
)

// A password can be short, and can contain any character. It is therefore found by its field's name and masked in place.

const passwordName = `(?i:[\w-]*(?:password|passwd|passphrase)|\bpwd)`

// Each pattern has a group for the name, and ends with a group for the value.
var (
	passwordInJSON   = lazy.Regexp(`"(` + passwordName + `|pass)"\s*:\s*"((?:[^"\\]|\\.)+)`)
	passwordAsNumber = lazy.Regexp(`"(` + passwordName + `)"\s*:\s*(\d+)`)
	passwordsInText  = []func() *regexp.Regexp{
		passwordInJSON,
		lazy.Regexp(`(` + passwordName + `)\\*"?\s*[:=]\s*\\*["']([^"'\\]+)`),       // an XML attribute, GraphQL, or JSON in a string
		lazy.Regexp(`(` + passwordName + `|(?:^|&)pass)(?:%5D|\])?=([^&;\s"'\\]+)`), // a form or a connection string
		lazy.Regexp(`<(?:\w+:)?(` + passwordName + `)(?:\s[^>]*[^/>])?>([^<]+)`),    // an XML element
		lazy.Regexp(`name="(` + passwordName + `)"\r\n(?:.+\r\n)*\r\n([^\r]+)`),     // a multipart body
	}
)

// replacePasswords replaces each value that a pattern finds.
func replacePasswords(text string, pattern *regexp.Regexp, replace func(value string) string) string {
	return pattern.ReplaceAllStringFunc(text, func(pair string) string {
		match := pattern.FindStringSubmatch(pair)
		if yesOrNo().MatchString(match[1]) {
			return pair
		}
		return strings.TrimSuffix(pair, match[2]) + replace(match[2])
	})
}

func masked(string) string { return secret.Mask }

// maskPasswords masks the passwords in a request's body. In JSON, a number becomes another number, so that the JSON stays valid.
func maskPasswords(body string) string {
	// Replay calls this for every field of every request, and most fields cannot match any pattern.
	if upper := strings.ToUpper(body); !strings.Contains(upper, "PASS") && !strings.Contains(upper, "PWD") {
		return body
	}
	for _, pattern := range passwordsInText {
		body = replacePasswords(body, pattern(), masked)
	}
	return replacePasswords(body, passwordAsNumber(), func(string) string { return "999999" })
}

// longPasswordsIn returns the passwords in a request's body that are long enough to be searched for elsewhere.
func longPasswordsIn(body string) (passwords []string) {
	for _, pattern := range passwordsInText {
		replacePasswords(body, pattern(), func(value string) string {
			passwords = append(passwords, value, unescaped(value))
			return value
		})
	}
	return slices.DeleteFunc(passwords, func(value string) bool { return len(value) < 8 })
}
