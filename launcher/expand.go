package launcher

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
)

// publicVariables hold folders, which need no hiding.
var publicVariables = []string{"HOME", "USERPROFILE", "PWD", "PATH"}

// Expand replaces each reference that the pattern matches, and whose groups hold what Resolve takes. A reference that has no
// value becomes the target's error.
func (t *Target) Expand(text string, pattern *regexp.Regexp, known map[string]string) string {
	return pattern.ReplaceAllStringFunc(text, func(reference string) string {
		name, value, hasValue := t.Resolve(strings.Join(pattern.FindStringSubmatch(reference)[1:], ""), known)
		if !hasValue {
			t.Lacks(name)
		}
		return value
	})
}

// Resolve reads the inside of a reference, which is NAME or NAME:-default, perhaps after "env:" or "input:".
func (t *Target) Resolve(inner string, known map[string]string) (name, value string, hasValue bool) {
	name, fallback, hasFallback := strings.Cut(inner, ":-")
	name = strings.TrimPrefix(strings.TrimPrefix(name, "env:"), "input:")
	value, hasValue = t.Lookup(name, known)
	if hasFallback && value == "" {
		return name, fallback, true
	}
	return name, value, hasValue
}

// Lookup finds a variable in known and then in the environment. A value from there is a secret of the target
// if its name or its form says so.
func (t *Target) Lookup(name string, known map[string]string) (value string, set bool) {
	if value, isKnown := known[name]; isKnown {
		return value, true
	}
	value, set = os.LookupEnv(name)
	if set && !slices.Contains(publicVariables, name) {
		t.note(setting{name: name, value: value, filledIn: true})
	}
	return value, set
}

// Lacks fails the target for want of a variable. One error names all that it lacks.
func (t *Target) Lacks(name string) {
	names, isUnset := t.Err.(unsetError) //nolint:errorlint // it is never wrapped
	if (isUnset || t.Err == nil) && !slices.Contains(names, name) {
		t.Err = append(slices.Clip(names), name)
	}
}

type unsetError []string

func (names unsetError) Error() string {
	if len(names) == 1 {
		return fmt.Sprintf("the variable %s is not set; export it, or give --env %[1]s=VALUE", names[0])
	}
	return fmt.Sprintf("the variables %s are not set; export them, or give --env NAME=VALUE for each", strings.Join(names, " and "))
}
