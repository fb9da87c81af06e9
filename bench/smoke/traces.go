package smoke

import (
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/mcpfine/mcpfine/bench/script"
	"github.com/mcpfine/mcpfine/internal/jsontree"
	"github.com/mcpfine/mcpfine/internal/lazy"
	"github.com/mcpfine/mcpfine/launcher/backend"
)

var (
	refusalWords = lazy.Regexp(`(?i)ECONNREFUSED|connection refused|fetch failed|connection attempts failed|connect(ion)? ?error`)
	timeoutWords = lazy.Regexp(`(?i)timed? ?out|deadline exceeded|aborted`)
	// errorOpening matches a text that starts the way that error messages do.
	errorOpening = lazy.Regexp(`(?i)^\W*((an? )?(\w+ ){0,2}(error|exception)( occurred|:| while| \w+ing)|error\b|` +
		`(failed|unable) to |could not |(\w+ ){1,3}failed\b)`)
)

// passesFailureOn reports whether a result shows that the backend failed.
func (t *trial) passesFailureOn(all trials) bool {
	if !t.metFailure() {
		return false
	}
	text := t.answer.Text
	if strings.Contains(text, marker) || errorOpening().MatchString(text) || hasErrorField(script.ValueOf(t.answer.Reply)) {
		return true
	}
	// A result can contain "500" by coincidence, but would then also contain it in the other scenarios.
	pattern := t.scenario.trace()
	return pattern.MatchString(text) && slices.ContainsFunc(scenarios, func(s *scenario) bool {
		other := all[s]
		return other != nil && s.failure != "" && other.answer.Reply != nil && !pattern.MatchString(other.answer.Text)
	})
}

// trace returns the pattern of the words with which HTTP clients describe the scenario's failure.
func (s *scenario) trace() *regexp.Regexp {
	switch {
	case s.refuses:
		return refusalWords()
	case s.hangs:
		return timeoutWords()
	}
	// The number has to follow a word such as "status", because a duration or an id can have any digits.
	return regexp.MustCompile(`(?i)(http|status|code|error|returned|responded)\D{0,12}` + strconv.Itoa(s.status) + `\b|` +
		http.StatusText(s.status))
}

// hasErrorField reports whether a JSON result says that it is a failure.
func hasErrorField(value *jsontree.Node) bool {
	failure := value.Get("error")
	return failure.Str() != "" || len(failure.Items()) > 0 || failure.Is('t') ||
		value.Get("success").Is('f') || value.Get("ok").Is('f') || value.Get("status").Str() == "error"
}

// telemetry matches the addresses of analytics and error tracking.
var telemetry = lazy.Regexp(`(?i)telemetry|analytics|posthog|segment\.|ingest\.|mixpanel|amplitude|/(track|collect|capture|usage)\b`)

// usesFallback matches a result that says that its data came from somewhere else.
var usesFallback = lazy.Regexp(`(?i)\b(cached|stale|fall(ing)? ?back|bundled|offline|partial)\b`)

// survived reports whether a tool did its job although a request failed. It did if its result has everything that the result has when
// the backend succeeds.
func (t *trial) survived(all trials) bool {
	control, text := all[succeeding], t.answer.Text
	isEssential := func(x backend.Exchange) bool { return !telemetry().MatchString(x.Address()) }
	switch {
	case t.requests() != nil && !slices.ContainsFunc(t.requests(), isEssential):
		return true
	case errorOpening().MatchString(text) || hasErrorField(script.ValueOf(t.answer.Reply)):
		return false
	case usesFallback().MatchString(text):
		return true
	case !control.succeeded() || strings.Contains(control.answer.Text, "{}"): // the tool passes the response on
		return false
	}
	arguments, _ := jsontree.Parse(t.tool.arguments())
	given, found, hasContent := wordsIn(arguments), wordsIn(script.ValueOf(t.answer.Reply)), false
	for word := range wordsIn(script.ValueOf(control.answer.Reply)) {
		if given[word] || isFiller().MatchString(word) {
			continue
		}
		if !found[word] {
			return false
		}
		hasContent = true
	}
	// A label such as "Results:" is in both results too, but is not content.
	return hasContent && !endsWithLabel().MatchString(control.answer.Text)
}

var (
	isFiller      = lazy.Regexp(`^(error|failed|undefined|null|none|\d+)$`)
	endsWithLabel = lazy.Regexp(`(?i):\s*(\[\]|undefined|null|none)?\s*$`)
)

// wordsIn returns the lowercase words in the values of a JSON document, without its keys.
func wordsIn(value *jsontree.Node) map[string]bool {
	words := map[string]bool{}
	value.Walk(func(n *jsontree.Node) {
		for _, word := range strings.FieldsFunc(n.Text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
			words[strings.ToLower(word)] = true
		}
	})
	return words
}
