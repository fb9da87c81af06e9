package packlist

import (
	"path"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/mcpfine/mcpfine/internal/testenv"
)

func matches(pattern, name string) bool {
	return slices.ContainsFunc(parseGlobs(pattern), func(g glob) bool {
		whole, _ := g.match(strings.Split(name, "/"))
		return whole
	})
}

func TestPlainWildcardsMatchAsInTheStandardLibrary(t *testing.T) {
	joined := func(pieces ...string) *rapid.Generator[string] {
		segment := rapid.Map(rapid.SliceOfN(rapid.SampledFrom(pieces), 1, 4), func(p []string) string { return strings.Join(p, "") })
		return rapid.Map(rapid.SliceOfN(segment, 1, 3), func(s []string) string { return strings.Join(s, "/") })
	}
	rapid.Check(t, func(t *rapid.T) {
		pattern := strings.ReplaceAll(joined("a", "b", ".", "*", "?", "[ab]", "+").Draw(t, "pattern"), "**", "*a")
		name := joined("a", "b", ".", "+").Draw(t, "name")
		if want, _ := path.Match(pattern, name); matches(pattern, name) != want {
			t.Fatalf("want %v", want)
		}
	})
}

func TestExtendedGlobs(t *testing.T) {
	names := strings.Fields("a.js a.test.js a.js.map d/b.js d/e/c.d.ts")
	for pattern, want := range map[string]string{
		"!(*.test).js": "a.js", "*.@(js|map)": "a.js a.test.js a.js.map", "a?(.test).js": "a.js a.test.js",
		"**/*.{js,d.ts}": "a.js a.test.js d/b.js d/e/c.d.ts", "d/**": "d/b.js d/e/c.d.ts", "A.JS": "a.js", "[": "",
	} {
		var got []string
		for _, name := range names {
			if matches(pattern, name) {
				got = append(got, name)
			}
		}
		testenv.Equal(t, pattern+": "+strings.Join(got, " "), pattern+": "+want)
	}
}

func TestBraceExpansionIsLimited(t *testing.T) {
	testenv.Equal(t, len(expandBraces(strings.Repeat("{a,b}", 40))), maxAlternatives)
}
