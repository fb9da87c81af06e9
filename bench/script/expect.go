package script

import (
	"cmp"
	"math/big"
	"regexp"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/client/wire"
	"github.com/mcpfine/mcpfine/internal/jsontree"
	"github.com/mcpfine/mcpfine/internal/secret"
)

// isExpected reports whether the answers match an expectation. A JSON expectation is compared as JSON, and any other text must occur
// in each answer. For a repeated call, a JSON array can specify the whole sequence of answers.
func isExpected(expectation string, answers *jsontree.Node) bool {
	want, err := jsontree.Parse([]byte(expectation))
	if err == nil && len(answers.Children) > 1 && matchesJSON(answers, want) {
		return true
	}
	for _, answer := range answers.Children {
		var met bool
		switch {
		case err != nil:
			met = strings.Contains(cmp.Or(answer.Str(), string(answer.Compact())), expectation)
		case answer.Is('"') && len(want.Children) == 0:
			met = containsWord(answer.Text, cmp.Or(want.Text, expectation))
		default:
			met = matchesJSON(answer, want)
		}
		if !met {
			return false
		}
	}
	return true
}

// containsWord reports whether sentence contains word as a whole word or number. For example, 42 is not found in 142 or 42.5.
func containsWord(sentence, word string) bool {
	return regexp.MustCompile(`(^|[^\w.-])` + regexp.QuoteMeta(word) + `($|[^\w.]|\.($|\D))`).MatchString(sentence)
}

// matchesJSON reports whether got equals want, except that objects in got may have extra keys.
func matchesJSON(got, want *jsontree.Node) bool {
	switch {
	case !got.Is(want.Kind):
		return false
	case want.Is('{'):
		for _, member := range want.Children {
			if !matchesJSON(got.Get(member.Key), member) {
				return false
			}
		}
		return true
	case want.Is('['):
		return slices.EqualFunc(got.Children, want.Children, matchesJSON)
	case want.Is('0'):
		a, _ := new(big.Float).SetPrec(256).SetString(got.Text)
		b, _ := new(big.Float).SetPrec(256).SetString(want.Text)
		return a != nil && b != nil && a.Cmp(b) == 0
	}
	return got.Text == want.Text
}

// NoteError records the first error that a call returns, unless the user expects an error.
func NoteError(result *record.Target, masker *secret.Masker, call Call, exchanges []Exchange) {
	if text, failed := UnexpectedError(call, exchanges); failed {
		noteOnce(result, call, masker.Head(call.Tool+" returned an error: "+text, maxNoteLength))
	}
}

// UnexpectedError returns the text of the first error among a call's responses. A response does not count as an error if the server
// needs more input, a client capability or a login, or asks the client to slow down.
func UnexpectedError(call Call, exchanges []Exchange) (text string, failed bool) {
	for _, e := range exchanges {
		r := e.Reply
		needsMore := r != nil && (r.NeedsInput() || r.Code() == wire.CapabilityMissing || r.IsRejected() || r.Throttled())
		if !call.ExpectsError() && !e.Succeeded() && !needsMore {
			return e.Text, true
		}
	}
	return "", false
}

// NoteWrong records the first wrong answer to each call.
func NoteWrong(result *record.Target, masker *secret.Masker, call Call, exchanges []Exchange) {
	if wrong := Wrong(call, exchanges); wrong != "" {
		noteOnce(result, call, masker.Head(wrong, maxNoteLength))
	}
}

const maxNoteLength = 400

// noteOnce records message unless there already is one for the same tool. Every message starts with the name of its tool.
func noteOnce(result *record.Target, call Call, message string) {
	isNoted := func(noted string) bool { return strings.HasPrefix(noted, call.Tool+" ") }
	if !slices.ContainsFunc(result.WrongAnswers, isNoted) {
		result.WrongAnswers = append(result.WrongAnswers, message)
	}
}
