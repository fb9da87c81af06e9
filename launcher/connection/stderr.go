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
	// stackFrame matches a line of a Node, Java, Python, Go or Rust stack trace, including the carets under a source line.
	stackFrame = lazy.Regexp(`^\s+(at |File ".*", line \d|\.\.\. \d+ |/.*\.go:\d|\d+: |[\^~]+\s*$)|^[\w./*()]+\(.*\)$`)
	// thrown matches the line in which a runtime reports an uncaught error.
	thrown = lazy.Regexp(`^(Caused by: |Uncaught |error: )?[\w.$]*(Error|Exception)( \[\w+\])?: |` +
		`^Exception in thread |^panic: |panicked at `)
	// buildError matches an error followed by at least three words, which excludes npm's "error code EUSAGE".
	buildError = lazy.Regexp(`(?i)\b(error\b|ERR!)\S*( +\S+){3}`)
	// complaint matches a line in which a program says in its own words why it cannot run, unless notFatal matches too.
	complaint = lazy.Regexp(`(?i)\b(errors?|fatal|failed|invalid|missing|required|requires|must|cannot|can't|could not|unable|` +
		`unknown|unrecognized|unsupported|unauthorized|denied|rejected|expired|please|usage:|no such|does not exist|` +
		`not (set|found|defined|provided|configured))(\W|$)`)
	notFatal = lazy.Regexp(`(?i)warn|deprecat|\b(info|debug|notice)\b`)
	// missingVariable matches a complaint about an environment variable that is not set.
	missingVariable = lazy.Regexp(`(?i:\benv(ironment)? var)|(\b(?i:set|missing)\b|KeyError).*\b[A-Z][A-Z0-9]*_[A-Z0-9_]+\b|` +
		`\b[A-Z][A-Z0-9]*_[A-Z0-9_]+\b.*\b(required|missing|(not|be) (set|provided|specified|defined))\b`)
	// missingCode matches the errors that runtimes print when a dependency or a built file does not exist.
	missingCode = lazy.Regexp(`Cannot find (package|module)|Module not found|No module named|can't open file|` +
		`Unable to access jarfile|ClassNotFoundException|: (command )?not found|(sh|bash): .*(No such file|cannot open)`)
)

// explain adds a program's output to a failure: the line that names the cause, and the last lines without stack frames.
func (c *Connector) explain(failure *record.Failure, output string) {
	const maxLines, maxLineLength = 12, 300
	// Mask before truncating, because the masker would not recognize half of a secret.
	text := strings.ToValidUTF8(c.Masker.Text(output), "\uFFFD")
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
	// A server that exits by itself during startup usually says why. Later on, such a line may be an unrelated log message.
	isStartup := isHandshake(failure.Step) || failure.Step == "listen"
	if cause == "" && isStartup && strings.HasPrefix(failure.Status, "exit status") {
		cause = lastComplaint(lines)
	}
	if cause != "" && !slices.Contains(shown, cause) {
		shown = slices.Concat([]string{cause, "…"}, shown[2:])
	}
	failure.Stderr = strings.Join(shown, "\n")
	if cause != "" && failure.Status != "" {
		failure.Cause = strings.TrimSpace(cause)
	}
}

// causeIn returns the line that reports an uncaught error or missing code, or "". It takes the last match, because a chain of
// errors ends with the one that was not caught.
func causeIn(lines []string) string {
	for _, pattern := range []*regexp.Regexp{thrown(), missingCode()} {
		for _, line := range slices.Backward(lines) {
			if pattern.MatchString(line) {
				return line
			}
		}
	}
	return ""
}

// lastComplaint returns the last line that reads like an error message, or "".
func lastComplaint(lines []string) string {
	for _, line := range slices.Backward(lines) {
		if complaint().MatchString(line) && !notFatal().MatchString(line) {
			return line
		}
	}
	return ""
}

// causeOfBuild returns the first error, because compilers and package managers keep going after it. Without one it returns the last line.
func causeOfBuild(lines []string) (cause string) {
	for _, cause = range lines {
		if buildError().MatchString(cause) {
			break
		}
	}
	return cause
}

// LacksCode reports whether a server failed because a dependency or a built file is missing.
func LacksCode(failure *record.Failure) bool {
	return missingCode().MatchString(failure.Stderr) || failure.Step == "spawn" && strings.HasPrefix(failure.Message, "cannot run")
}
