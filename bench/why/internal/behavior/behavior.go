// Package behavior records a server's version, instructions, tool list, call results and HTTP requests, and checks that a changed server
// matches them.
package behavior

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/script"
	"github.com/mcpfine/mcpfine/internal/jsontree"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/launcher"
	"github.com/mcpfine/mcpfine/launcher/backend"
)

// Server is a server whose behavior is recorded or checked.
type Server struct {
	Target *launcher.Target
	// Normalize, if set, replaces a copy's own path in each result, so that copies compare equal.
	Normalize func(string) string
}

// Calls says which tools to call.
type Calls struct {
	// Named has the user's calls.
	Named []script.Call
	// Backend returns the backend for one launch, and a function to call once the server has listed its tools. If Backend is set, all other
	// tools are called too, so the server must run in the sandbox.
	Backend func() (standIn *backend.Backend, onListed func())
}

// Baseline is the behavior of an unchanged server.
type Baseline struct {
	// ToolForm, if set, normalizes a tool definition before it is compared.
	ToolForm func(definition string) string

	server  Server
	era     string
	calls   Calls
	listing listing
	// scripts are sequences of calls, each of which runs in a new process. expected has what each script caused.
	scripts  [][]script.Call
	expected []observation
	// varying has the addresses whose requests differ between launches, such as those for telemetry.
	varying map[string]bool
}

// Record records a server's behavior. It runs everything twice, so that it can ignore results that vary anyway, such as timestamps.
func Record(ctx context.Context, server Server, era string, calls Calls) (*Baseline, error) {
	b := &Baseline{server: server, era: era, calls: calls, varying: map[string]bool{}}
	scripts := scriptsFor(calls.Named)
	first, err := b.observeAll(ctx, server, scripts)
	if err != nil {
		return nil, err
	}
	b.listing = first[0].listing
	for i, seen := range first {
		b.add(scripts[i], seen)
	}
	if calls.Backend != nil {
		if err := b.addGeneratedScripts(ctx); err != nil {
			return nil, err
		}
	}
	if len(b.scripts) > 1 && len(b.scripts[0]) == 0 { // Any other script also checks the tool list.
		b.scripts, b.expected = b.scripts[1:], b.expected[1:]
	}
	return b, b.ignoreWhatVaries(ctx)
}

// add adds a script. A call that crashes or hangs the unchanged server cannot verify anything, so the script ends before it.
func (b *Baseline) add(calls []script.Call, seen observation) {
	if len(seen.answers) < len(calls) {
		seen.requests = nil // They include the requests of that call. The next launch supplies them.
	}
	b.scripts, b.expected = append(b.scripts, calls[:len(seen.answers)]), append(b.expected, seen)
}

// ignoreWhatVaries runs the unchanged server again, and stops expecting anything that is different this time.
func (b *Baseline) ignoreWhatVaries(ctx context.Context) error {
	again, err := b.observeAll(ctx, b.server, b.scripts)
	if err != nil {
		return err
	}
	if !slices.Equal(b.listing.tools, again[0].tools) {
		return errors.New("the tool list differs between launches, so mcpfine cannot show that an edit leaves it unchanged")
	}
	if b.listing.info != again[0].info {
		b.listing.info = ""
	}
	for i, seen := range again {
		expected := &b.expected[i]
		b.scripts[i], expected.answers = b.scripts[i][:len(seen.answers)], expected.answers[:len(seen.answers)]
		for j, a := range seen.answers {
			if earlier := &expected.answers[j]; earlier.text != a.text {
				earlier.failed, earlier.text = earlier.failed || a.failed, ""
			}
		}
		if expected.requests == nil {
			expected.requests = seen.requests
		}
		for _, address := range differences(expected.requests, seen.requests) {
			b.varying[address] = true
		}
	}
	return nil
}

// differences returns the addresses whose requests differ.
func differences(a, b map[string]string) (addresses []string) {
	for _, address := range slices.Concat(slices.Sorted(maps.Keys(a)), slices.Sorted(maps.Keys(b))) {
		if a[address] != b[address] {
			addresses = append(addresses, address)
		}
	}
	return addresses
}

// Check starts a changed server, and returns an error that describes how it differs from the baseline, if it does.
//
// A result can differ by chance, as when two requests race or the date changes. So after a difference both servers run again, and the
// difference only counts if it is there every time.
func (b *Baseline) Check(ctx context.Context, server Server) (difference error) {
	const attempts = 3
	var best []observation
	for attempt := range attempts {
		if attempt > 0 {
			if err := b.ignoreWhatVaries(ctx); err != nil {
				return err
			}
		}
		seen, err := b.observeAll(ctx, server, b.scripts)
		if err != nil {
			return fmt.Errorf("the server failed at %w", err)
		}
		for i := range best {
			seen[i].keepMatches(best[i], b.expected[i])
		}
		best, difference = seen, b.compare(seen)
		if difference == nil {
			break
		}
	}
	return difference
}

// keepMatches takes over the parts of an earlier observation that were as expected.
func (o *observation) keepMatches(earlier, expected observation) {
	for j := range min(len(o.answers), len(earlier.answers), len(expected.answers)) {
		if earlier.answers[j].text == expected.answers[j].text {
			o.answers[j] = earlier.answers[j]
		}
	}
	for _, address := range differences(o.requests, expected.requests) {
		o.requests[address] = earlier.requests[address]
	}
}

func (b *Baseline) compare(seen []observation) error {
	switch {
	case !slices.Equal(b.comparable(seen[0].tools), b.comparable(b.listing.tools)):
		return errors.New("the tool list changed")
	case b.listing.info != "" && seen[0].info != b.listing.info:
		return errors.New("the server's version or instructions changed")
	}
	for i, calls := range b.scripts {
		for j, want := range b.expected[i].answers {
			if j == len(seen[i].answers) {
				return fmt.Errorf("the server did not respond to the call to %s", calls[j].Tool)
			}
			if got := seen[i].answers[j]; got.failed && !want.failed || want.text != "" && got.text != want.text {
				return fmt.Errorf("the result of %s changed", calls[j].Tool)
			}
		}
		for _, address := range differences(b.expected[i].requests, seen[i].requests) {
			if !b.varying[address] && !b.sendsVaryingAddresses(address) {
				return fmt.Errorf("the server's requests changed: %s", address)
			}
		}
	}
	return nil
}

// sendsVaryingAddresses reports whether the unchanged server sends requests to an address that differs from this one only in a generated
// last part, such as a random id.
func (b *Baseline) sendsVaryingAddresses(address string) bool {
	parent := func(address string) string { return address[:strings.LastIndex(address, "/")+1] }
	siblings := 0
	for varying := range b.varying {
		if parent(varying) == parent(address) {
			siblings++
		}
	}
	return siblings > 1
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

// Coverage returns the number of tools that a successful Check has exercised, and a description of what it has and has not tested. A tool
// is exercised if a call to it succeeds or sends a request.
func (b *Baseline) Coverage() (exercised int, description string) {
	compared, ran, sent, called := map[string]bool{}, map[string]bool{}, map[string]bool{}, map[string]bool{}
	for _, call := range b.calls.Named {
		called[call.Tool] = true
	}
	for i, calls := range b.scripts {
		for j, a := range b.expected[i].answers {
			if a.sentRequest || !a.failed {
				tool := calls[j].Tool
				ran[tool], compared[tool], sent[tool] = true, compared[tool] || a.text != "", sent[tool] || a.sentRequest
			}
		}
	}
	var same, sending, varying, failing []string
	for _, text := range b.listing.tools {
		definition, _ := jsontree.Parse([]byte(text))
		switch tool := definition.Get("name").Str(); {
		case compared[tool]:
			same = append(same, tool)
		case ran[tool]:
			varying = append(varying, tool)
		case called[tool] || b.calls.Backend != nil:
			failing = append(failing, tool)
		}
		if sent[definition.Get("name").Str()] {
			sending = append(sending, text)
		}
	}
	var sentences []string
	say := func(tools []string, sentence string) {
		if len(tools) > 0 {
			sentences = append(sentences, sentence)
		}
	}
	names := func(tools []string) string { return show.FirstNames(slices.Sorted(slices.Values(tools)), 5) }
	say(same, fmt.Sprintf("Results were compared for %d of %s, and are unchanged.", len(same), show.Plural(len(b.listing.tools), "tool")))
	say(sending, "The HTTP requests of "+show.Plural(len(sending), "tool")+" are unchanged.")
	say(varying, "Only checked for success, because the result differs on every launch: "+names(varying)+".")
	say(failing, "Not tested, because the call fails both with and without the change: "+names(failing)+".")
	if b.calls.Backend == nil && len(called) < len(b.listing.tools) {
		sentences = append(sentences, "Only the tools named with --call were called, because calling the others needs a sandbox with "+
			"its own network.")
	}
	return len(same) + len(varying), strings.Join(sentences, " ")
}
