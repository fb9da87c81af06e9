package textfile

import (
	"bytes"
	"fmt"
	"regexp"
)

// pasted lists mistakes that copy and paste leaves in a file, and that a parser's error does not identify.
var pasted = []struct {
	pattern *regexp.Regexp
	what    string
	inYAML  bool // only a mistake in YAML
}{
	{regexp.MustCompile("(?m)^```"), "a Markdown code fence; delete it", false},
	{regexp.MustCompile("\u00a0"), "a no-break space; replace it with a regular space", false},
	{regexp.MustCompile(`(?m)^ *\t`), "a tab as indentation; use spaces", true},
}

// Explain adds a hint to a parser's error if the text contains a common copy-and-paste mistake.
func Explain(err error, text []byte, isYAML bool) error {
	for _, p := range pasted {
		if at := p.pattern.FindIndex(text); at != nil && (isYAML || !p.inYAML) {
			return fmt.Errorf("%w (line %d has %s)", err, 1+bytes.Count(text[:at[0]], []byte("\n")), p.what)
		}
	}
	return err
}
