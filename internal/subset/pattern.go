package subset

import (
	"regexp/syntax"
	"strings"

	"github.com/mcpfine/mcpfine/internal/lazy"
)

var lookaround = lazy.Regexp(`\(\?<?[=!](?:\\.|[^()\\]|\([^()]*\))*\)`)

// sampleString generates a string that probably matches a pattern. It adds up to extra optional repetitions in total. At each
// choice it takes the first alternative, or the last if isLast is true.
func sampleString(pattern string, extra int, isLast bool) string {
	parsed, err := syntax.Parse(lookaround().ReplaceAllString(pattern, ""), syntax.Perl)
	if err != nil {
		return ""
	}
	s := &stringSampler{extra: extra, isLast: isLast}
	s.write(parsed)
	return s.text.String()
}

type stringSampler struct {
	text   strings.Builder
	extra  int
	isLast bool
}

func (s *stringSampler) write(re *syntax.Regexp) {
	switch re.Op {
	case syntax.OpLiteral:
		s.text.WriteString(string(re.Rune))
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		s.text.WriteByte('a')
	case syntax.OpCharClass:
		s.writeOneOf(re.Rune)
	case syntax.OpAlternate:
		if s.isLast {
			s.write(re.Sub[len(re.Sub)-1])
		} else {
			s.write(re.Sub[0])
		}
	case syntax.OpStar:
		s.repeat(re.Sub[0], 0, -1)
	case syntax.OpPlus:
		s.repeat(re.Sub[0], 1, -1)
	case syntax.OpQuest:
		s.repeat(re.Sub[0], 0, 1)
	case syntax.OpRepeat:
		s.repeat(re.Sub[0], re.Min, re.Max)
	default:
		for _, sub := range re.Sub {
			s.write(sub)
		}
	}
}

// repeat writes between least and most repetitions. If most is -1, there is no upper limit.
func (s *stringSampler) repeat(re *syntax.Regexp, least, most int) {
	more := s.extra
	if most >= 0 {
		more = min(more, most-least)
	}
	s.extra -= more
	for i := 0; i < least+more && s.text.Len() < longestSample; i++ {
		s.write(re)
	}
}

// writeOneOf writes one character of a class, given as pairs of range endpoints. It prefers characters that are easy to read.
func (s *stringSampler) writeOneOf(ranges []rune) {
	preferred := "aA01_-."
	if s.isLast {
		preferred = ".-_9Zz"
	}
	for _, r := range preferred {
		for i := 0; i < len(ranges); i += 2 {
			if ranges[i] <= r && r <= ranges[i+1] {
				s.text.WriteRune(r)
				return
			}
		}
	}
	if len(ranges) > 0 {
		s.text.WriteRune(ranges[0])
	}
}
