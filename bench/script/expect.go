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

// isExpected compares with JSON if the expectation is JSON, and otherwise looks for it in each answer.
// For a repeated call a JSON list may give the whole sequence.
func isExpected(expectation string, answers *jsontree.Node) bool {
	want, err := jsontree.Parse([]byte(expectation))
	if err == nil && len(answers.Children) > 1 && holds(answers, want) {
		return true
	}
	for _, answer := range answers.Children {
		var met bool
		switch {
		case err != nil:
			met = strings.Contains(cmp.Or(answer.Str(), string(answer.Compact())), expectation)
		case answer.Is('"') && len(want.Children) == 0:
			met = standsIn(answer.Text, cmp.Or(want.Text, expectation))
		default:
			met = holds(answer, want)
		}
		if !met {
			return false
		}
	}
	return true
}

// standsIn finds a word or number in a sentence, but not inside another: 42 is not in 142 or 42.5.
func standsIn(sentence, word string) bool {
	return regexp.MustCompile(`(^|[^\w.-])` + regexp.QuoteMeta(word) + `($|[^\w.]|\.($|\D))`).MatchString(sentence)
}

// holds is equality, but that an object may have more keys than are wanted.
func holds(got, want *jsontree.Node) bool {
	switch {
	case !got.Is(want.Kind):
		return false
	case want.Is('{'):
		for _, member := range want.Children {
			if !holds(got.Get(member.Key), member) {
				return false
			}
		}
		return true
	case want.Is('['):
		return slices.EqualFunc(got.Children, want.Children, holds)
	case want.Is('0'):
		a, _ := new(big.Float).SetPrec(256).SetString(got.Text)
		b, _ := new(big.Float).SetPrec(256).SetString(want.Text)
		return a != nil && b != nil && a.Cmp(b) == 0
	}
	return got.Text == want.Text
}

// NoteError records the first error that a call gives, unless the user expects one.
func NoteError(result *record.Target, masker *secret.Masker, call Call, exchanges []Exchange) {
	if text, failed := UnexpectedError(call, exchanges); failed {
		noteOnce(result, call, masker.Head(call.Tool+" returned an error: "+text, maxNoteLength))
	}
}

// UnexpectedError is the text of the first error among a call's replies. It is not an error if the server wants more input,
// a client capability or a login, or asks the client to slow down.
func UnexpectedError(call Call, exchanges []Exchange) (text string, failed bool) {
	for _, e := range exchanges {
		r := e.Reply
		needsMore := r != nil && (r.NeedsInput() || r.Code() == wire.CapabilityMissing || r.TurnedAway() || r.Throttled())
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

// noteOnce keeps only the first message about each tool.
func noteOnce(result *record.Target, call Call, message string) {
	isNoted := func(noted string) bool { return strings.HasPrefix(noted, call.Tool+" ") }
	if !slices.ContainsFunc(result.WrongAnswers, isNoted) {
		result.WrongAnswers = append(result.WrongAnswers, message)
	}
}
