// Package behavior records a server's version, instructions, tool list and call results, and checks that a changed server matches them.
package behavior

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/mcpfine/mcpfine/bench/internal/hook"
	"github.com/mcpfine/mcpfine/bench/script"
	"github.com/mcpfine/mcpfine/internal/client/wire"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/launcher"
	"github.com/mcpfine/mcpfine/launcher/connection"
)

// Server is a server whose behavior is recorded or checked.
type Server struct {
	Target *launcher.Target
	// Normalize, if set, replaces a copy's own path in each result, so that copies compare equal.
	Normalize func(string) string
}

// Baseline is the behavior of an unchanged server.
type Baseline struct {
	// ToolForm, if set, normalizes a tool definition before it is compared.
	ToolForm func(definition string) string

	era     string
	listing listing
	// scripts are sequences of calls, each of which runs in a new process. answers has the results of each script.
	scripts [][]script.Call
	answers [][]answer
	called  []script.Call
}

// listing is what a server reports about itself. info is its version and instructions, or "" if they differ between launches.
type listing struct {
	info  string
	tools []string
}

// answer is the result of one call. Its text is empty if the result differs between launches.
type answer struct {
	failed bool
	text   string
}

// observation is the behavior of one launch. It has fewer answers than calls if the server crashed or hung.
type observation struct {
	listing
	answers []answer
}

// Record records a server's behavior. It runs everything twice, so that it can ignore results that vary anyway, such as timestamps.
func Record(ctx context.Context, server Server, era string, calls []script.Call) (*Baseline, error) {
	b := &Baseline{era: era, scripts: scriptsFor(calls), called: calls}
	first, err := b.observeAll(ctx, server)
	if err != nil {
		return nil, err
	}
	for i, seen := range first { // A call that crashes or hangs the unchanged server cannot verify anything, so it is not repeated.
		b.scripts[i] = b.scripts[i][:len(seen.answers)]
	}
	second, err := b.observeAll(ctx, server)
	if err != nil {
		return nil, err
	}
	b.listing = first[0].listing
	if !slices.Equal(b.listing.tools, second[0].tools) {
		return nil, errors.New("the tool list differs between launches, so mcpfine cannot show that an edit leaves it unchanged")
	}
	if b.listing.info != second[0].info {
		b.listing.info = ""
	}
	for i, seen := range second {
		b.scripts[i] = b.scripts[i][:len(seen.answers)]
		for j, a := range seen.answers {
			if earlier := first[i].answers[j]; earlier != a {
				seen.answers[j] = answer{failed: a.failed || earlier.failed}
			}
		}
		b.answers = append(b.answers, seen.answers)
	}
	return b, nil
}

// scriptsFor returns the call sequences to run. The first has all calls in order, to test state that one call leaves for the next.
// The others each have one call and the calls whose results it uses, to catch a call that only works after another has loaded something.
func scriptsFor(calls []script.Call) [][]script.Call {
	scripts := [][]script.Call{calls}
	for i := 1; i < len(calls); i++ {
		alone := []script.Call{calls[i]}
		for _, earlier := range slices.Backward(calls[:i]) {
			usesItsResult := func(later script.Call) bool { return bytes.Contains(later.Arguments, []byte("{{"+earlier.Tool)) }
			if slices.ContainsFunc(alone, usesItsResult) {
				alone = slices.Insert(alone, 0, earlier)
			}
		}
		scripts = append(scripts, alone)
	}
	return scripts
}

// observeAll runs each script in its own launch. The launches run in parallel if they cannot see each other's files.
func (b *Baseline) observeAll(ctx context.Context, server Server) ([]observation, error) {
	var launches errgroup.Group
	launches.SetLimit(1)
	if server.Target.Sandbox.DiscardsWrites() {
		launches.SetLimit(runtime.NumCPU())
	}
	seen := make([]observation, len(b.scripts))
	for i, calls := range b.scripts {
		if i > 0 && len(calls) == 0 {
			continue
		}
		launches.Go(func() (err error) {
			seen[i], err = b.observe(ctx, server, calls)
			return err
		})
	}
	return seen, launches.Wait()
}

func (b *Baseline) observe(ctx context.Context, server Server, calls []script.Call) (seen observation, err error) {
	normalize := server.Normalize
	if normalize == nil {
		normalize = func(text string) string { return text }
	}
	target := hook.With(server.Target, "PYTHONHASHSEED=0") // Otherwise a tool list built from a set would differ on every launch.
	target.Client.Era = b.era
	err = hook.Listed(ctx, target, func(s *connection.Connection, list *wire.Listing) error {
		seen.info = normalize(s.Protocol().ServerVersion + "\n" + s.HandshakeResult.Get("instructions").Str())
		for _, tool := range list.Items {
			seen.tools = append(seen.tools, normalize(string(tool)))
		}
		slices.Sort(seen.tools)
		runner := script.On(ctx, s.Client)
		for _, call := range calls {
			exchanges, err := runner.Run(call)
			if err != nil {
				return context.Cause(ctx)
			}
			var whole answer
			for _, e := range exchanges {
				whole = answer{whole.failed || !e.Succeeded(), whole.text + normalize(string(e.Reply.Result)+string(e.Reply.Error))}
			}
			seen.answers = append(seen.answers, whole)
		}
		return nil
	})
	return seen, err
}

// Check starts a changed server, and returns an error that describes how it differs from the baseline, if it does.
func (b *Baseline) Check(ctx context.Context, server Server) error {
	seen, err := b.observeAll(ctx, server)
	switch {
	case err != nil:
		return fmt.Errorf("the server failed at %w", err)
	case !slices.Equal(b.comparable(seen[0].tools), b.comparable(b.listing.tools)):
		return errors.New("the tool list changed")
	case b.listing.info != "" && seen[0].info != b.listing.info:
		return errors.New("the server's version or instructions changed")
	}
	for i, calls := range b.scripts {
		for j, want := range b.answers[i] {
			if j == len(seen[i].answers) {
				return fmt.Errorf("the server did not respond to the call to %s", calls[j].Tool)
			}
			if got := seen[i].answers[j]; got.failed && !want.failed || want.text != "" && got != want {
				return fmt.Errorf("the result of %s changed", calls[j].Tool)
			}
		}
	}
	return nil
}

func (b *Baseline) comparable(tools []string) []string {
	if b.ToolForm == nil {
		return tools
	}
	var forms []string
	for _, tool := range tools {
		forms = append(forms, b.ToolForm(tool))
	}
	slices.Sort(forms)
	return forms
}

// Coverage describes which tools a successful Check has tested.
func (b *Baseline) Coverage() string {
	compared, succeeded := map[string]bool{}, map[string]bool{}
	key := func(call script.Call) string { return call.Tool + " " + string(call.Arguments) }
	for i, calls := range b.scripts {
		for j, a := range b.answers[i] {
			succeeded[key(calls[j])] = succeeded[key(calls[j])] || !a.failed
			if !a.failed && a.text != "" {
				compared[calls[j].Tool] = true
			}
		}
	}
	varying, failing := map[string]bool{}, map[string]bool{}
	for _, call := range b.called {
		switch {
		case !succeeded[key(call)] && compared[call.Tool]:
			failing["one call to "+call.Tool] = true
		case !succeeded[key(call)]:
			failing[call.Tool] = true
		case !compared[call.Tool]:
			varying[call.Tool] = true
		}
	}
	var sentences []string
	if len(b.called) == 0 {
		sentences = append(sentences, "No tools were called; add --call to check that their results are unchanged.")
	}
	if len(compared) > 0 {
		sentences = append(sentences, fmt.Sprintf("Results were compared for %d of %s, and are unchanged.", len(compared),
			show.Plural(len(b.listing.tools), "tool")))
	}
	if len(varying) > 0 {
		sentences = append(sentences, "Only checked for success, because the result differs on every launch: "+namesIn(varying)+".")
	}
	if len(failing) > 0 {
		sentences = append(sentences, "Not tested, because the call fails both with and without the change: "+namesIn(failing)+".")
	}
	return strings.Join(sentences, " ")
}

func namesIn(tools map[string]bool) string {
	return strings.Join(slices.Sorted(maps.Keys(tools)), ", ")
}
