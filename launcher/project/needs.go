package project

import (
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/launcher"
)

// Supply adds what the server asked for when it refused to start, with a placeholder for any value. It reports whether that changed
// anything, in which case another attempt may succeed.
func (s *Server) Supply(failure *record.Failure) bool {
	const source, mostAttempts = "its error message", 8
	if failure == nil || failure.Needs == nil || s.supplied == mostAttempts {
		return false
	}
	s.supplied++
	s.Variables, s.Sources = slices.Clone(s.Variables), slices.Clone(s.Sources)
	needs, before := failure.Needs, len(s.Variables)+len(s.Command)
	// Many servers take a setting as either a flag or a variable. Only a variable lets the user replace the placeholder.
	variable := strings.ToUpper(strings.ReplaceAll(strings.TrimPrefix(needs.Flag, "--"), "-", "_"))
	switch {
	case needs.Variable != "":
		s.require(needs.Variable, "", source)
	case strings.Contains(variable, "_") && strings.Contains(readText(s.Dir, "README.md"), variable):
		s.require(variable, "", source)
	case needs.Flag != "":
		s.addArguments([]string{needs.Flag, placeholderFor(needs.Flag, "")}, source)
	case needs.Stdio && needs.Arguments == nil:
		s.addArguments(launcher.StdioArgumentsIn(readText(s.Dir, "README.md")), "README.md")
	default:
		s.addArguments(needs.Arguments, source)
	}
	return len(s.Variables)+len(s.Command) > before
}
