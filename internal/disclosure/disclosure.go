// Package disclosure classifies the error messages that a model sees: helpful, uninformative, or leaking internal details.
package disclosure

import (
	"regexp"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/lazy"
)

const matchCase, ignoreCase = "", "(?i)"

func anyOf(flags string, patterns ...string) func() *regexp.Regexp {
	return lazy.Regexp(flags + strings.Join(patterns, "|"))
}

var stackTrace = anyOf(matchCase,
	`Traceback \(most recent`,
	`File "[^"]+", line \d+`,
	`\bat (\S+ )*?\(?(file:|node:|/|[A-Z]:\\|[\w.-]+[/.])\S*[a-z]:\d+:\d+`,
	`goroutine \d+ \[`,
	`\bat [\w.$]+\(\w+\.java:\d+\)`,
	`panicked at `,
)

// HasStackTrace reports whether a text contains a stack trace of Node, Python, Go, Java or Rust.
func HasStackTrace(text string) bool { return stackTrace().MatchString(text) }

var leaks = []struct {
	kind    string
	pattern func() *regexp.Regexp
}{
	{"an address", anyOf(ignoreCase,
		`(^|[^\w.])(\d{1,3}\.){3}\d{1,3}($|[^\w.]|\.($|\s))`,
		`\[[0-9a-f]*:[0-9a-f:]+\]:\d+`,
		`\b(localhost|[\w-]+\.(internal|local|svc|lan|corp)):\d+`,
		`\b[\w-]+\.(internal|svc\.cluster\.local)\b`,
	)},
	{"a path", anyOf(matchCase,
		`(^|[\s"'(=]|file://)/(home|Users|root|usr|var|opt|srv|etc|app|tmp|private|mnt)/[\w.-]`,
		`\b[A-Z]:\\\w`,
		`node_modules/`,
		`site-packages/`,
	)},
	{"a stack trace", stackTrace},
	{"credentials", anyOf(ignoreCase,
		`://[^/\s:@]+:[^/\s@]+@`,
		`\b(password|passwd|secret|api[_-]?key|token)["']?\s*[=:]\s*["']?[\w+/-]*[\d_][\w+/-]{3,}`,
		`\bbearer [\w.-]{16,}`,
		`\buser(name)?[ =:]+["']?\w+_\w+`,
		`\b(sk-|ghp_|AKIA)\w{12,}`,
	)},
}

// filler matches the generic words in an error message, which tell the model nothing.
var filler = anyOf(ignoreCase,
	`\b(an?|the|mcp|error|exception|executing|calling|tool|internal|server)\b`,
	`\b(failed|failure|unexpected|unknown error|occurred|something|went|wrong|request)\b`,
	`\b(invalid|bad|param(eter)?s?|arguments?|input|validation)\b`,
	`[^\pL]+`,
)

// Assess classifies each of a target's error replies, and stores the result in the payload's Disclosure.
func Assess(target *record.Target, secrets []string) {
	for i, payload := range target.Payloads {
		if payload.Failed() && payload.Body != nil {
			target.Payloads[i].Disclosure = judge(payload.Name, payload.Body.Text, secrets)
		}
	}
}

func judge(name, text string, secrets []string) *record.Disclosure {
	var leaked []string
	for _, leak := range leaks {
		if leak.pattern().MatchString(text) || leak.kind == "credentials" && quotesSecret(text, secrets) {
			leaked = append(leaked, leak.kind)
		}
	}
	if leaked != nil {
		return &record.Disclosure{Verdict: record.Leaks, Leaks: leaked}
	}
	if filler().ReplaceAllString(strings.ReplaceAll(text, name, ""), "") == "" {
		return &record.Disclosure{Verdict: record.SaysNothing}
	}
	return &record.Disclosure{Verdict: record.Helps}
}

func quotesSecret(text string, secrets []string) bool {
	const shortestSecret = 8
	return slices.ContainsFunc(secrets, func(secret string) bool { return len(secret) >= shortestSecret && strings.Contains(text, secret) })
}
