package remedy

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/mcpfine/mcpfine/bench/internal/hook"
	"github.com/mcpfine/mcpfine/bench/script"
	"github.com/mcpfine/mcpfine/bench/why/internal/workshop"
	"github.com/mcpfine/mcpfine/internal/client/wire"
	"github.com/mcpfine/mcpfine/launcher"
	"github.com/mcpfine/mcpfine/launcher/session"
)

// answers is what a server says of itself and to the named calls, which no remedy may change.
type answers struct {
	hello string
	// tools are their definitions, in order of their text.
	tools []string
	calls []answer
}

// answer is a call's reply. Its text is empty where the server as it is never gives the same twice.
type answer struct {
	failed bool
	text   string
}

// ask takes a copy's own place out of what it says, if the target is one.
func (l *lab) ask(ctx context.Context, target *launcher.Target, c *workshop.Copy) (*answers, error) {
	plain := func(text string) string { return text }
	if c != nil {
		plain = c.AsOriginal
	}
	a, known := &answers{}, *target
	known.Client.Era = l.Protocol.Era
	known.Env = append(slices.Clip(known.Env), "PYTHONHASHSEED=0") // or a catalogue that is made from a set would never be the same twice
	return a, hook.Listed(ctx, &known, func(s *session.Session, listing *wire.Listing) error {
		a.hello = plain(s.Protocol().ServerVersion + "\n" + s.Hello.Get("instructions").Str())
		for _, tool := range listing.Items {
			a.tools = append(a.tools, plain(string(tool)))
		}
		slices.Sort(a.tools)
		player := script.On(ctx, s.Client)
		for _, call := range l.Calls {
			exchanges, err := player.Play(call)
			if err != nil {
				return s.Fail(err)
			}
			var whole answer
			for _, e := range exchanges {
				whole = answer{whole.failed || !e.Succeeded(), whole.text + plain(string(e.Reply.Result)+string(e.Reply.Error))}
			}
			a.calls = append(a.calls, whole)
		}
		return nil
	})
}

// steadyAnswers asks twice, and forgets what differs by itself, as a result with a time in it does.
func (l *lab) steadyAnswers(ctx context.Context) (*answers, error) {
	first, err := l.ask(ctx, l.Target, nil)
	if err != nil {
		return nil, err
	}
	second, err := l.ask(ctx, l.Target, nil)
	if err != nil {
		return nil, err
	}
	if !slices.Equal(first.tools, second.tools) {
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
func (l *lab) check(ctx context.Context, target *launcher.Target, c *workshop.Copy) error {
	got, err := l.ask(ctx, target, c)
	switch want := l.expected; {
	case err != nil:
		return fmt.Errorf("it failed at %w", err)
	case !slices.Equal(got.tools, want.tools):
		return errors.New("the catalogue changed")
	case want.hello != "" && got.hello != want.hello:
		return errors.New("the server's version or instructions changed")
	}
	for i, call := range l.Calls {
		if want := l.expected.calls[i]; got.calls[i].failed != want.failed || want.text != "" && got.calls[i] != want {
			return fmt.Errorf("the answer to %s changed", call.Tool)
		}
	}
	return nil
}
