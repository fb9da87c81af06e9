package launcher

import (
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
)

// publicVariables contain folder paths, which do not need masking.
var publicVariables = []string{"HOME", "USERPROFILE", "PWD", "PATH"}

// Expand replaces each variable reference that the pattern matches. The pattern's groups capture the text to pass to Resolve.
// A reference without a value sets the target's error.
func (t *Target) Expand(text string, pattern *regexp.Regexp, known map[string]string) string {
	return pattern.ReplaceAllStringFunc(text, func(reference string) string {
		name, value, hasValue := t.Resolve(strings.Join(pattern.FindStringSubmatch(reference)[1:], ""), known)
		if !hasValue {
			t.ReportMissing(name)
		}
		return value
	})
}

// Resolve evaluates the text inside a reference: NAME or NAME:-default, with an optional "env:" or "input:" prefix.
func (t *Target) Resolve(inner string, known map[string]string) (name, value string, hasValue bool) {
	name, fallback, hasFallback := strings.Cut(inner, ":-")
	name = strings.TrimPrefix(strings.TrimPrefix(name, "env:"), "input:")
	value, hasValue = t.Lookup(name, known)
	if hasFallback && value == "" {
		return name, fallback, true
	}
	return name, value, hasValue
}

// Lookup finds a variable in known, and then in the environment. A value from the environment is added to the target's secrets
// if its name or format looks like a secret.
func (t *Target) Lookup(name string, known map[string]string) (value string, set bool) {
	if value, isKnown := known[name]; isKnown {
		return value, true
	}
	value, set = os.LookupEnv(name)
	if set && !slices.Contains(publicVariables, name) {
		t.addSetting(setting{name: name, value: value, filledIn: true})
	}
	return value, set
}

// ReportMissing sets the target's error to report an unset variable. Repeated calls collect all the names in one error.
func (t *Target) ReportMissing(name string) {
	names, isUnset := t.Err.(unsetError) //nolint:errorlint // it is never wrapped
	if (isUnset || t.Err == nil) && !slices.Contains(names, name) {
		t.Err = append(slices.Clip(names), name)
	}
}

type unsetError []string

func (names unsetError) Error() string {
	if len(names) == 1 {
		return fmt.Sprintf("the variable %s is not set; export it, or pass --env %[1]s=VALUE", names[0])
	}
	return fmt.Sprintf("the variables %s are not set; export them, or pass --env NAME=VALUE for each", strings.Join(names, " and "))
}

// Placeholder is part of every value that stands in for a setting that the user has not provided, such as an API key.
const Placeholder = "mcpfine-placeholder"

// Placeholders returns the names of the target's variables that have a placeholder value, and whether any of its arguments does.
func (t *Target) Placeholders() (variables []string, inArguments bool) {
	values := map[string]string{}
	for _, pair := range t.Env {
		name, value, _ := strings.Cut(pair, "=")
		values[name] = value
	}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if strings.Contains(values[name], Placeholder) {
			variables = append(variables, name)
		}
	}
	return variables, strings.Contains(strings.Join(t.Argv, " "), Placeholder)
}
