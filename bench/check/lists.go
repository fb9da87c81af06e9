package check

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/check/internal/conformance"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/client/wire"
	"github.com/mcpfine/mcpfine/internal/jsontree"
	"github.com/mcpfine/mcpfine/internal/lazy"
	"github.com/mcpfine/mcpfine/internal/refusal"
	"github.com/mcpfine/mcpfine/launcher/connection"
)

// listed is the result of a list method, with the last exchange as evidence.
type listed struct {
	*wire.Listing
	evidence exchange
	err      error
}

func (l listed) items() (items []*jsontree.Node) {
	if l.Listing == nil {
		return nil
	}
	for _, raw := range l.Items {
		item, _ := jsontree.Parse(raw)
		items = append(items, item)
	}
	return items
}

// unavailable returns a skip if the server had a valid reason not to return the list, and otherwise nil.
func (l listed) unavailable() error {
	e := l.evidence
	if e.Code() == wire.InternalError || e.Code() == wire.CapabilityMissing || e.IsRejected() || e.Throttled() {
		return skipped("the server rejected the list request with " + e.summary())
	}
	return nil
}

func (p *prober) listOn(s *connection.Connection, method string) listed {
	listing, err := s.List(p.ctx, method)
	if listing == nil {
		listing = &wire.Listing{}
	}
	l := listed{Listing: listing, err: err}
	request := s.NewRequest(method, nil)
	for _, page := range l.Pages {
		l.evidence = p.addToHistory(request, page, nil)
	}
	if refusal, ok := errors.AsType[wire.Refusal](err); ok {
		l.evidence = p.addToHistory(request, refusal.Reply, nil)
	} else if err != nil {
		l.evidence = p.addToHistory(request, nil, err)
	}
	return l
}

// declaredLists fetches every list that the server declares, after waiting for a tool list that may still change.
func (p *prober) declaredLists(s *connection.Connection) map[string]listed {
	if s.Declares("tools", "listChanged") {
		_, _ = s.List(p.ctx, "tools/list")
		awake, stop := s.WhileAwake(p.ctx, time.Now().Add(p.Settle), p.WaitsInFull)
		defer stop()
		if s.Await(awake, "notifications/tools/list_changed", 0, p.Settle) == 0 { // no change, so wait less next time
			p.Settle = min(p.Settle, bench.DefaultSettle)
		}
	}
	lists := map[string]listed{}
	for _, method := range conformance.ListMethods() {
		if capability, _, _ := strings.Cut(method, "/"); s.Declares(capability) {
			// A server that declares resources does not have to support templates.
			if l := p.listOn(s, method); method != "resources/templates/list" || l.evidence.Code() != wire.MethodNotFound {
				lists[method] = l
			}
		}
	}
	return lists
}

func (p *prober) listAll() {
	p.lists = p.declaredLists(p.Connection)
	if tools := p.lists["tools/list"]; tools.Listing != nil && tools.err == nil {
		p.noteRefusals(tools.Items)
		p.identify(p.ctx, p.Connection)
		p.paginates = len(tools.Pages) > 1
	}
	if tools, declared := p.lists["tools/list"]; declared && p.seen.Works["lists"] != record.Fail {
		p.seen.Works["lists"] = outcomeOf(tools.err == nil)
	}
}

// noteRefusals records the tools that providers would reject. It keeps the era with more findings, since hosts use both.
func (p *prober) noteRefusals(definitions []jsontext.Value) {
	faults := refusal.Find(definitions, p.Protocol())
	if known := p.result.Refusals; known == nil || len(faults) > len(known.Faults) {
		refusal.Note(p.result, faults)
	}
}

func outcomeOf(passed bool) string {
	if passed {
		return record.Pass
	}
	return record.Fail
}

// eachList runs a check on every list. It returns the first failure, or else the last skip.
func (p *prober) eachList(check func(method string, l listed) error) error {
	if len(p.lists) == 0 {
		return skipped("the server declares no tools, resources or prompts")
	}
	var skip error
	for _, method := range slices.Sorted(maps.Keys(p.lists)) {
		p.last = p.lists[method].evidence
		err := p.lists[method].unavailable()
		if err == nil {
			err = check(method, p.lists[method])
		}
		if isSkip(err) {
			skip = fmt.Errorf("for %s, %w", method, err)
		} else if err != nil {
			return fmt.Errorf("for %s, %w", method, err)
		}
	}
	return skip
}

// eachTool runs a check on every tool and returns the first failure.
func (p *prober) eachTool(check func(tool *jsontree.Node) error) error {
	tools := p.lists["tools/list"]
	if tools.Listing == nil || tools.err != nil {
		return noToolList
	}
	p.last = tools.evidence
	for _, tool := range tools.items() {
		if err := check(tool); err != nil {
			return fmt.Errorf("for tool %q, %w", tool.Get("name").Str(), err)
		}
	}
	return nil
}

const noToolList = skipped("the server did not return a tool list")

func listsWellFormed(p *prober) error {
	return p.eachList(func(method string, l listed) error {
		if l.err != nil && !errors.Is(l.err, wire.ErrEndless) {
			return errors.Unwrap(l.err)
		}
		for _, page := range l.Pages {
			if key := wire.ListKeys[method]; !(exchange{Reply: page}).result().Get(key).Is('[') {
				return fmt.Errorf("%s is not an array", key)
			}
		}
		for i, raw := range l.Items {
			item, err := jsontree.Parse(raw)
			if err == nil {
				err = asOutcome(conformance.ListItem(method, item, p.Version))
			}
			if err != nil {
				return fmt.Errorf("%s: %w", cmp.Or(item.Get("name").Str(), fmt.Sprint("item ", i+1)), err)
			}
		}
		return nil
	})
}

var toolName = lazy.Regexp(`^[A-Za-z0-9_.-]{1,128}$`)

func toolNames(p *prober) error {
	taken := map[string]bool{}
	return p.eachTool(func(tool *jsontree.Node) error {
		name := tool.Get("name").Str()
		if !toolName().MatchString(name) {
			return errors.New("the name is empty, is longer than 128 characters, or has a character other than " +
				"A-Z, a-z, 0-9, dot, hyphen and underscore")
		}
		if taken[name] {
			return errors.New("the name is also used by another tool")
		}
		taken[name] = true
		return nil
	})
}

func badCursor(p *prober) error {
	return p.eachList(func(method string, _ listed) error {
		return p.expectError(p.ask(method, map[string]any{"cursor": "mcpfine-invented-cursor"}), 0, wire.InvalidParams)
	})
}

func pagesEnd(p *prober) error {
	return p.eachList(func(_ string, l listed) error {
		if errors.Is(l.err, wire.ErrEndless) {
			return errors.New("following nextCursor never reaches a last page")
		}
		return expect(!l.FalseCursor, "the last page has an empty nextCursor, which clients must treat as a real cursor")
	})
}

func stableOrder(p *prober) error {
	first := p.lists["tools/list"]
	if first.Listing == nil || first.err != nil {
		return noToolList
	}
	inOrder := func(s *connection.Connection) error {
		for range 3 {
			again := p.listOn(s, "tools/list")
			if again.SameSet(first.Listing) && !again.SameOrder(first.Listing) {
				return errors.New("tools/list returned the same tools in a different order")
			}
		}
		return nil
	}
	if err := inOrder(p.Connection); err != nil {
		return err
	}
	return p.inSecondSession(inOrder)
}

// names returns the sorted names or URIs of the items. Lists are compared by name, because a description may contain a time or count.
func (l listed) names() (names []string) {
	for _, item := range l.items() {
		key := item.Get("uri")
		if key == nil {
			key = item.Get("name")
		}
		names = append(names, key.Str())
	}
	slices.Sort(names)
	return names
}

// sameLists lists again on the first connection before it fails, because a list may change over time for all clients.
func sameLists(p *prober) error {
	return p.inSecondSession(func(s *connection.Connection) error {
		others := p.declaredLists(s)
		return p.eachList(func(method string, first listed) error {
			other, declared := others[method]
			if slices.Equal(first.names(), other.names()) {
				return nil
			}
			if declared && other.unavailable() != nil {
				return other.unavailable()
			}
			again := p.listOn(p.Connection, method)
			p.last = other.evidence
			switch {
			case slices.Equal(again.names(), other.names()):
				return nil
			case !slices.Equal(again.names(), first.names()):
				return skipped("the items also change over time on a single connection")
			}
			return errors.New("a second connection gets different items")
		})
	})
}
