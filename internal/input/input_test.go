package input

import (
	"fmt"
	"math"
	"testing"
)

func TestErrorsListTheValidValues(t *testing.T) {
	for want, err := range map[string]error{
		`--era cannot be "new"; use auto, legacy`: OneOf("--era", []string{"auto", "legacy"}, "", "auto", "new"),
		"--price must be at least 0":              AtLeast("--price", math.NaN(), 0),
		"--top must be at least 1":                AtLeast("--top", 0, 1),
		"<nil>":                                   AtLeast("--top", 1, 1),
	} {
		if fmt.Sprint(err) != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
