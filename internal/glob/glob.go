// Package glob matches the patterns of names that users type.
package glob

import (
	"path"
	"strings"
)

// Match is path.Match, but that * also takes in slashes, and that any name matches itself.
func Match(pattern, name string) bool {
	withoutSlashes := strings.NewReplacer("/", "\x00")
	matched, _ := path.Match(withoutSlashes.Replace(pattern), withoutSlashes.Replace(name))
	return matched || pattern == name
}
