package check

import (
	"regexp"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/record"
)

var leaks = []struct {
	kind    string
	pattern *regexp.Regexp
}{
	{"an address", regexp.MustCompile(`(?i)(^|[^\w.])(\d{1,3}\.){3}\d{1,3}($|[^\w.]|\.($|\s))|\[[0-9a-f]*:[0-9a-f:]+\]:\d+|\b(localhost|[\w-]+\.(internal|local|svc|lan|corp)):\d+|\b[\w-]+\.(internal|svc\.cluster\.local)\b`)},
	{"a path", regexp.MustCompile(`(^|[\s"'(=]|file://)/(home|Users|root|usr|var|opt|srv|etc|app|tmp|private|mnt)/[\w.-]|\b[A-Z]:\\\w|node_modules/|site-packages/`)},
	{"a stack trace", regexp.MustCompile(`Traceback \(most recent|File "[^"]+", line \d+|\bat \S.*:\d+:\d+|goroutine \d+ \[|\bat [\w.$]+\(\w+\.java:\d+\)|panicked at `)},
	{"credentials", regexp.MustCompile(`(?i)://[^/\s:@]+:[^/\s@]+@|\b(password|passwd|secret|api[_-]?key|token)["']?\s*[=:]\s*["']?[\w+/-]*[\d_][\w+/-]{3,}|\bbearer [\w.-]{16,}|\buser(name)?[ =:]+["']?\w+_\w+|\b(sk-|ghp_|AKIA)\w{12,}`)},
}

var filler = regexp.MustCompile(`(?i)\b(an?|the|mcp|error|exception|executing|calling|tool|internal|server|failed|failure|unexpected|unknown error|occurred|something|went|wrong|request)\b|[^\pL]+`)

// Disclose judges what each of a job's errors tells the model.
func Disclose(job bench.Job) {
	const shortestSecret = 8
	for i, payload := range job.Result.Payloads {
		if !payload.Failed() || payload.Body == nil {
			continue
		}
		text, disclosure := payload.Body.Text, &record.Disclosure{Verdict: record.Helps}
		quotesSecret := slices.ContainsFunc(job.Target.AllSecrets(), func(secret string) bool { return len(secret) >= shortestSecret && strings.Contains(text, secret) })
		for _, leak := range leaks {
			if leak.pattern.MatchString(text) || leak.kind == "credentials" && quotesSecret {
				disclosure.Verdict, disclosure.Leaks = record.Leaks, append(disclosure.Leaks, leak.kind)
			}
		}
		if disclosure.Leaks == nil && filler.ReplaceAllString(strings.ReplaceAll(text, payload.Name, ""), "") == "" {
			disclosure.Verdict = record.SaysNothing
		}
		job.Result.Payloads[i].Disclosure = disclosure
	}
}
