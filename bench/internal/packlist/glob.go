package packlist

import (
	"slices"
	"strings"
	"time"

	"github.com/dlclark/regexp2"

	"github.com/mcpfine/mcpfine/internal/lazy"
)

// A glob is a pattern split at its slashes. As in npm, matching ignores case, and wildcards match a leading dot.
type glob []segment

type segment struct {
	text string
	// wildcards is nil if the text is a plain name or "**".
	wildcards *regexp2.Regexp
}

func (s segment) matches(name string) bool {
	if s.wildcards == nil {
		return strings.EqualFold(s.text, name)
	}
	matches, _ := s.wildcards.MatchString(name)
	return matches
}

// parseGlobs expands the braces in a pattern and returns one glob for each alternative.
func parseGlobs(pattern string) (globs []glob) {
	for _, alternative := range expandBraces(pattern) {
		var g glob
		for text := range strings.SplitSeq(alternative, "/") {
			if text != "" {
				g = append(g, parseSegment(text))
			}
		}
		globs = append(globs, g)
	}
	return globs
}

func parseSegment(text string) segment {
	if text == "**" || !strings.ContainsAny(text, `*?[(\`) {
		return segment{text: text}
	}
	wildcards, err := regexp2.Compile("^"+translate(text)+"$", regexp2.IgnoreCase|regexp2.Singleline)
	if err != nil {
		return segment{text: text}
	}
	wildcards.MatchTimeout = time.Second
	return segment{text, wildcards}
}

var innermostBraces = lazy.Regexp(`\{([^{}]*,[^{}]*)\}`)

// maxAlternatives limits brace expansion, which grows exponentially.
const maxAlternatives = 1000

func expandBraces(pattern string) (alternatives []string) {
	for todo := []string{pattern}; len(todo) > 0 && len(alternatives) < maxAlternatives; {
		next := todo[len(todo)-1]
		todo = todo[:len(todo)-1]
		at := innermostBraces().FindStringIndex(next)
		if at == nil {
			alternatives = append(alternatives, next)
			continue
		}
		for alternative := range strings.SplitSeq(next[at[0]+1:at[1]-1], ",") {
			todo = append(todo, next[:at[0]]+alternative+next[at[1]:])
		}
	}
	return alternatives
}

// token matches an extended glob such as @(a|b), a character class, an escaped character, or any other character.
var token = lazy.Regexp(`(?s)[!@?*+]\((?:[^()]|\([^()]*\))*\)|\[[^\]]+\]|\\.|.`)

// translate turns one segment of a glob into a regular expression.
func translate(text string) (expression string) {
	for _, t := range slices.Backward(token().FindAllString(text, -1)) {
		switch {
		case t == "*":
			expression = ".*" + strings.TrimPrefix(expression, ".*")
		case t == "?":
			expression = "." + expression
		case t[0] == '\\':
			expression = regexp2.Escape(t[1:]) + expression
		case t[0] == '[' && len(t) > 1:
			expression = strings.Replace(t, "[!", "[^", 1) + expression
		case len(t) > 2 && t[1] == '(':
			expression = translateExtended(t[0], t[2:len(t)-1], expression)
		default:
			expression = regexp2.Escape(t) + expression
		}
	}
	return expression
}

// translateExtended translates an extended glob. It needs the rest of the expression, because !(a).js excludes only the whole
// name a.js.
func translateExtended(operator byte, alternatives, rest string) string {
	group := "(?:" + strings.ReplaceAll(translate(alternatives), `\|`, "|") + ")"
	switch operator {
	case '!':
		return "(?!" + group + rest + "$).*" + rest
	case '@':
		return group + rest
	}
	return group + string(operator) + rest
}

// match reports whether the glob matches the whole path, and whether it could match something below the path.
func (g glob) match(path []string) (whole, below bool) {
	positions := g.from(0, nil) // the segments that the next name could match
	for _, name := range path {
		var next []int
		for _, at := range positions {
			switch {
			case at == len(g):
			case g[at].text == "**":
				next = g.from(at+1, g.from(at, next))
			case g[at].matches(name):
				next = g.from(at+1, next)
			}
		}
		if next == nil {
			return false, false
		}
		positions = next
	}
	return slices.Contains(positions, len(g)), slices.Min(positions) < len(g)
}

// from appends a position and any later positions that a "**" can skip to. A final "**" must match at least one name.
func (g glob) from(at int, positions []int) []int {
	if !slices.Contains(positions, at) {
		positions = append(positions, at)
	}
	if at+1 < len(g) && g[at].text == "**" {
		return g.from(at+1, positions)
	}
	return positions
}
