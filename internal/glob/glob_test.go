package glob

import (
	"testing"

	"pgregory.net/rapid"
)

func TestPatterns(t *testing.T) {
	for _, c := range []struct {
		pattern, name string
		want          bool
	}{
		{"git_*", "git_log", true},
		{"git_*", "my_git_log", false},
		{"ts-*", "ts-v1/npx", true},
		{"ts-v?/n*", "ts-v1/npx", true},
		{"ts-v[12]/*", "ts-v3/npx", false},
		{"[", "a", false},
	} {
		if Match(c.pattern, c.name) != c.want {
			t.Errorf("%+v", c)
		}
	}
}

func TestAnyNameMatchesItselfAndAStar(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		if name := rapid.String().Draw(t, "name"); !Match(name, name) || !Match("*", name) {
			t.Fatalf("%q", name)
		}
	})
}
