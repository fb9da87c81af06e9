// Package input validates values from the user, with errors that say what is allowed.
package input

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// AtLeast returns an error unless the value is finite and not below least.
func AtLeast[N ~int | ~int64 | ~float64](name string, value, least N) error {
	if value < least || math.IsNaN(float64(value)) || math.IsInf(float64(value), 0) {
		return fmt.Errorf("%s must be at least %v", name, least)
	}
	return nil
}

// OneOf returns an error if a value is not allowed. An empty value is accepted, because it selects the default.
func OneOf(name string, allowed []string, values ...string) error {
	for _, value := range values {
		if value != "" && !slices.Contains(allowed, value) {
			return fmt.Errorf("%s cannot be %q; use %s", name, value, strings.Join(allowed, ", "))
		}
	}
	return nil
}

// UnknownKey returns the error for an unknown key in a file, with the list of valid keys.
func UnknownKey(key string, known ...string) error {
	return fmt.Errorf("unknown key %q; the keys here are %s", key, strings.Join(known, ", "))
}
