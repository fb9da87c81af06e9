package script

import (
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/client/wire"
	"github.com/mcpfine/mcpfine/internal/secret"
	"github.com/mcpfine/mcpfine/tokens"
	"github.com/mcpfine/mcpfine/tokens/weigh"
)

// Weigh counts a result or an error. Anything else is the server's refusal.
func Weigh(counter *tokens.Counter, reply *wire.Reply) (record.Payload, error) {
	switch {
	case reply.Failed():
		return weigh.Error(counter, reply.Error)
	case reply.OK():
		return weigh.Result(counter, reply.Result)
	}
	return record.Payload{}, wire.Refusal{Reply: reply}
}

// NoteWrong records the first wrong answer to each call.
func NoteWrong(result *record.Target, masker *secret.Masker, call Call, exchanges []Exchange) {
	isNoted := func(noted string) bool { return strings.HasPrefix(noted, call.Tool+" ") }
	if wrong := Wrong(call, exchanges); wrong != "" && !slices.ContainsFunc(result.WrongAnswers, isNoted) {
		result.WrongAnswers = append(result.WrongAnswers, masker.Head(wrong, 400))
	}
}
