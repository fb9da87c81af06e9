// Package glob matches names against the wildcard patterns that users type.
package glob

import (
	"path"
	"strings"
)

// Match is like path.Match, except that * also matches slashes, and a name always matches itself.
func Match(pattern, name string) bool {
	withoutSlashes := strings.NewReplacer("/", "\x00")
	matched, _ := path.Match(withoutSlashes.Replace(pattern), withoutSlashes.Replace(name))
	return matched || pattern == name
}
