package connection

import (
	"regexp"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/lazy"
	"github.com/mcpfine/mcpfine/internal/show"
)

var (
	// stackFrame is a line of a stack trace in Node, Java, Python, Go or Rust, or a line that only points into one.
	stackFrame = lazy.Regexp(`^\s+(at |File ".*", line \d|\.\.\. \d+ |/.*\.go:\d|\d+: |[\^~]+\s*$)|^[\w./*()]+\(.*\)$`)
	// thrown is the line in which a runtime names an uncaught error.
	thrown = lazy.Regexp(`^(Caused by: |Uncaught |error: )?[\w.$]*(Error|Exception)( \[\w+\])?: |` +
		`^Exception in thread |^panic: |panicked at `)
	// complaint is an error with some words to it, which npm's "error code EUSAGE" is not.
	complaint = lazy.Regexp(`(?i)\b(error\b|ERR!)\S*( +\S+){3}`)
	// absentCode is how runtimes say that a dependency or a built file is not there.
	absentCode = lazy.Regexp(`Cannot find (package|module)|Module not found|No module named|can't open file|` +
		`Unable to access jarfile|ClassNotFoundException|: (command )?not found|(sh|bash): .*(No such file|cannot open)`)
)

// explain adds to a failure what the program wrote: the line that names the cause, and the end of the rest.
func (h *Connector) explain(failure *record.Failure, output string) {
	const maxLines, maxLineLength = 12, 300
	// It is masked before it is cut, since half a secret would not be found.
	text := strings.ToValidUTF8(h.Masker.Text(output), "\uFFFD")
	var lines []string
	for line := range strings.SplitSeq(text, "\n") {
		if strings.TrimSpace(line) != "" && !stackFrame().MatchString(line) {
			lines = append(lines, show.Clip(strings.TrimRight(line, "\r"), maxLineLength))
		}
	}
	shown := lines[max(0, len(lines)-maxLines):]
	cause := causeIn(lines)
	if cause == "" && failure.Step == "build" {
		cause = causeOfBuild(lines)
	}
	if cause != "" && !slices.Contains(shown, cause) {
		shown = slices.Concat([]string{cause, "…"}, shown[2:])
	}
	failure.Stderr = strings.Join(shown, "\n")
	if cause != "" && failure.Status != "" {
		failure.Cause = strings.TrimSpace(cause)
	}
}

// causeIn takes the last such line, since a chain of errors ends with the one that was not caught.
func causeIn(lines []string) string {
	for _, pattern := range []*regexp.Regexp{thrown(), absentCode()} {
		for _, line := range slices.Backward(lines) {
			if pattern.MatchString(line) {
				return line
			}
		}
	}
	return ""
}

// causeOfBuild takes the first complaint, since compilers and package managers go on after it, and else the last line.
func causeOfBuild(lines []string) (cause string) {
	for _, cause = range lines {
		if complaint().MatchString(cause) {
			break
		}
	}
	return cause
}

// LacksCode reports whether a server failed for want of a dependency or of a built file.
func LacksCode(failure *record.Failure) bool {
	return absentCode().MatchString(failure.Stderr) || failure.Step == "spawn" && strings.HasPrefix(failure.Message, "cannot run")
}
