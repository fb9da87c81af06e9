package launcher

import (
	"fmt"
	"os"
	"regexp"
	"strings"
)

// Braces matches ${VAR} and ${VAR:-default}.
var Braces = regexp.MustCompile(`\$\{([^{}]+)\}`)

// Expand replaces each reference that the pattern matches; its groups hold NAME or NAME:-default.
// Names are looked up in known and then in the environment. It also returns the values that came
// from the environment, which may be secrets. A name with no value is an error.
func Expand(text string, pattern *regexp.Regexp, known map[string]string) (expanded string, fromEnvironment []string, err error) {
	expanded = pattern.ReplaceAllStringFunc(text, func(reference string) string {
		name, fallback, hasFallback := strings.Cut(strings.Join(pattern.FindStringSubmatch(reference)[1:], ""), ":-")
		if value, isKnown := known[name]; isKnown {
			return value
		}
		name = strings.TrimPrefix(name, "env:")
		value, set := os.LookupEnv(name)
		switch {
		case hasFallback && value == "":
			return fallback
		case !set && err == nil:
			err = fmt.Errorf("the variable %s is not set; export it, or give it with --env", name)
		case name != "HOME" && name != "USERPROFILE" && name != "PWD" && name != "PATH":
			fromEnvironment = append(fromEnvironment, value)
		}
		return value
	})
	return expanded, fromEnvironment, err
}
