package remedy

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/mcpfine/mcpfine/bench/internal/hook"
	"github.com/mcpfine/mcpfine/bench/script"
	"github.com/mcpfine/mcpfine/internal/client/wire"
	"github.com/mcpfine/mcpfine/launcher"
	"github.com/mcpfine/mcpfine/launcher/session"
)

// answers is what a server says of itself and to the named calls, which no remedy may change.
type answers struct {
	hello   string
	listing *wire.Listing
	calls   []answer
}

// answer is a call's reply. Its text is empty where the server as it is never gives the same twice.
type answer struct {
	failed bool
	text   string
}

func (l *lab) ask(ctx context.Context, target *launcher.Target, calls []script.Call) (*answers, error) {
	a, known := &answers{}, *target
	known.Client.Era = l.Protocol.Era
	known.Env = append(slices.Clip(known.Env), "PYTHONHASHSEED=0") // or a catalogue that is made from a set would never be the same twice
	return a, hook.Listed(ctx, &known, func(s *session.Session, listing *wire.Listing) error {
		a.hello, a.listing = s.Protocol().ServerVersion+"\n"+s.Hello.Get("instructions").Str(), listing
		player := script.On(ctx, s.Client)
		for _, call := range calls {
			exchanges, err := player.Play(call)
			if err != nil {
				return s.Fail(err)
			}
			var whole answer
			for _, e := range exchanges {
				whole = answer{whole.failed || !e.Succeeded(), whole.text + string(e.Reply.Result) + string(e.Reply.Error)}
			}
			a.calls = append(a.calls, whole)
		}
		return nil
	})
}

// steadyAnswers asks twice, and forgets what differs by itself, as a result with a time in it does.
func (l *lab) steadyAnswers(ctx context.Context) (*answers, error) {
	first, err := l.ask(ctx, l.Target, l.Calls)
	if err != nil {
		return nil, err
	}
	second, err := l.ask(ctx, l.Target, l.Calls)
	if err != nil {
		return nil, err
	}
	if !first.listing.SameSet(second.listing) {
		return nil, errors.New("the catalogue differs between launches, so no change can be shown to leave it alone")
	}
	if first.hello != second.hello {
		first.hello = ""
	}
	for i := range first.calls {
		if first.calls[i] != second.calls[i] {
			first.calls[i].text = ""
		}
	}
	return first, nil
}

// check starts a changed server, and says how its answers differ.
func (l *lab) check(ctx context.Context, target *launcher.Target, calls []script.Call) error {
	got, err := l.ask(ctx, target, calls)
	switch want := l.expected; {
	case err != nil:
		return fmt.Errorf("it failed at %w", err)
	case !got.listing.SameSet(want.listing):
		return errors.New("the catalogue changed")
	case want.hello != "" && got.hello != want.hello:
		return errors.New("the server's version or instructions changed")
	}
	for i, call := range calls {
		if want := l.expected.calls[i]; got.calls[i].failed != want.failed || want.text != "" && got.calls[i] != want {
			return fmt.Errorf("the answer to %s changed", call.Tool)
		}
	}
	return nil
}
