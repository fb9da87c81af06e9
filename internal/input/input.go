// Package input checks the values that a user gave, in words that say what to give instead.
package input

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// AtLeast checks a number that the user gave.
func AtLeast[N ~int | ~int64 | ~float64](name string, value, least N) error {
	if value < least || math.IsNaN(float64(value)) || math.IsInf(float64(value), 0) {
		return fmt.Errorf("%s must be at least %v", name, least)
	}
	return nil
}

// OneOf checks that each value is allowed. An empty value is left to its default.
func OneOf(name string, allowed []string, values ...string) error {
	for _, value := range values {
		if value != "" && !slices.Contains(allowed, value) {
			return fmt.Errorf("%s cannot be %q; use %s", name, value, strings.Join(allowed, ", "))
		}
	}
	return nil
}

// UnknownKey is the error for a key that a file may not have.
func UnknownKey(key string, known ...string) error {
	return fmt.Errorf("unknown key %q; the keys here are %s", key, strings.Join(known, ", "))
}
