package launcher

import (
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/internal/lazy"
)

// StdioArguments returns the arguments among words that tell a server to use stdio, such as "--stdio" or "--transport stdio".
// It returns nil if there are none.
func StdioArguments(words []string) []string {
	for i, word := range words {
		switch {
		case word == "--stdio" || strings.HasPrefix(word, "-") && strings.HasSuffix(word, "=stdio"):
			return []string{word}
		case word == "stdio" && i > 0 && slices.Contains([]string{"--transport", "--mode", "-t", "serve", "run"}, words[i-1]):
			return slices.Clone(words[i-1 : i+1])
		case word == "stdio":
			return []string{word}
		}
	}
	return nil
}

var (
	// stdioChoice matches the help for a flag that selects the transport, such as "--transport {stdio,sse}".
	stdioChoice = lazy.Regexp(`(--transport|--mode)\b.*\bstdio\b`)
	usageStart  = lazy.Regexp(`(?i)^\s*usage:`)
)

// StdioArgumentsIn returns the arguments that select stdio according to a program's help or README, or nil.
func StdioArgumentsIn(help string) []string {
	if match := stdioChoice().FindStringSubmatch(help); match != nil {
		return []string{match[1], "stdio"}
	}
	for line := range strings.Lines(help) {
		words := strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(" \t\r\n,[]<>{}|", r) })
		args := StdioArguments(words)
		// A bare "stdio" only counts as a subcommand at the start of a line, or in the usage line itself.
		if args != nil && (args[0] != "stdio" || words[0] == "stdio" || usageStart().MatchString(line)) {
			return args
		}
	}
	return nil
}
