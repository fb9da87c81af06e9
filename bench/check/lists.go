package check

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/client/wire"
	"github.com/mcpfine/mcpfine/internal/jsontree"
	"github.com/mcpfine/mcpfine/internal/lazy"
	"github.com/mcpfine/mcpfine/internal/refusal"
	"github.com/mcpfine/mcpfine/launcher/connection"
)

// listed is one list, with its last exchange as evidence.
type listed struct {
	*wire.Listing
	evidence exchange
	err      error
}

func (l listed) items() (items []*jsontree.Node) {
	for _, raw := range cmp.Or(l.Listing, &wire.Listing{}).Items {
		item, _ := jsontree.Parse(raw)
		items = append(items, item)
	}
	return items
}

// unavailable is a skip for a list that the server lawfully could not give, and otherwise nil.
func (l listed) unavailable() error {
	e := l.evidence
	if e.Code() == wire.InternalError || e.Code() == wire.CapabilityMissing || e.TurnedAway() || e.Throttled() {
		return skipped("the list was refused with " + e.brief())
	}
	return nil
}

var requiredKeys = map[string][]string{
	"tools/list":               {"name"},
	"resources/list":           {"uri", "name"},
	"resources/templates/list": {"uriTemplate", "name"},
	"prompts/list":             {"name"},
}

func (p *prober) listOn(s *connection.Connection, method string) listed {
	listing, err := s.List(p.ctx, method)
	l := listed{Listing: cmp.Or(listing, &wire.Listing{}), err: err}
	request := s.NewRequest(method, nil)
	for _, page := range l.Pages {
		l.evidence = p.remember(request, page, nil)
	}
	if refusal, ok := errors.AsType[wire.Refusal](err); ok {
		l.evidence = p.remember(request, refusal.Reply, nil)
	} else if err != nil {
		l.evidence = p.remember(request, nil, err)
	}
	return l
}

// declaredLists fetches every list that the server declares, once it has had time to settle.
func (p *prober) declaredLists(s *connection.Connection) map[string]listed {
	if s.Declares("tools", "listChanged") {
		_, _ = s.List(p.ctx, "tools/list")
		if s.Await(p.ctx, "notifications/tools/list_changed", 0, p.Settle) == 0 { // one long wait is enough for a list that stays
			p.Settle = min(p.Settle, bench.DefaultSettle)
		}
	}
	lists := map[string]listed{}
	for _, method := range slices.Sorted(maps.Keys(requiredKeys)) {
		if capability, _, _ := strings.Cut(method, "/"); s.Declares(capability) {
			// Declaring resources does not oblige a server to have templates.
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
		p.pagesItsLists = len(tools.Pages) > 1
	}
	if tools, declared := p.lists["tools/list"]; declared && p.seen.Works["lists"] != record.Fail {
		p.seen.Works["lists"] = outcomeOf(tools.err == nil)
	}
}

// noteRefusals keeps the findings of the era that has more, since hosts speak both.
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

func (p *prober) eachList(check func(method string, l listed) error) error {
	if len(p.lists) == 0 {
		return skipped("the server declares no list")
	}
	var skip error
	for _, method := range slices.Sorted(maps.Keys(p.lists)) {
		p.last = p.lists[method].evidence
		err := p.lists[method].unavailable()
		if err == nil {
			err = check(method, p.lists[method])
		}
		if isSkip(err) {
			skip = fmt.Errorf("%s: %w", method, err)
		} else if err != nil {
			return fmt.Errorf("%s: %w", method, err)
		}
	}
	return skip
}

func (p *prober) eachTool(check func(tool *jsontree.Node) error) error {
	tools := p.lists["tools/list"]
	if tools.Listing == nil || tools.err != nil {
		return skipped("there is no list of tools")
	}
	p.last = tools.evidence
	for _, tool := range tools.items() {
		if err := check(tool); err != nil {
			return fmt.Errorf("%q: %w", tool.Get("name").Str(), err)
		}
	}
	return nil
}

func listsWellFormed(p *prober) error {
	return p.eachList(func(method string, l listed) error {
		if l.err != nil && !errors.Is(l.err, wire.ErrEndless) {
			return errors.Unwrap(l.err)
		}
		for _, page := range l.Pages {
			if key := wire.ListKeys[method]; !(exchange{Reply: page}).result().Get(key).Is('[') {
				return fmt.Errorf("%s is no array", key)
			}
		}
		for i, raw := range l.Items {
			item, err := jsontree.Parse(raw)
			if err == nil {
				err = validItem(method, item, p.Version)
			}
			if err != nil {
				return fmt.Errorf("%s: %w", cmp.Or(item.Get("name").Str(), fmt.Sprint("item ", i+1)), err)
			}
		}
		return nil
	})
}

func validItem(method string, item *jsontree.Node, revision string) error {
	for _, key := range requiredKeys[method] {
		if !item.Get(key).Is('"') {
			return fmt.Errorf("%s is missing", key)
		}
	}
	if method == "tools/list" {
		return validSchemas(item, revision)
	}
	for _, argument := range item.Get("arguments").Items() {
		if method == "prompts/list" && !argument.Get("name").Is('"') {
			return errors.New("an argument has no name")
		}
	}
	return nil
}

var toolName = lazy.Regexp(`^[A-Za-z0-9_.-]{1,128}$`)

func toolNames(p *prober) error {
	taken := map[string]bool{}
	return p.eachTool(func(tool *jsontree.Node) error {
		name := tool.Get("name").Str()
		if !toolName().MatchString(name) {
			return errors.New("the name does not fit the pattern")
		}
		if taken[name] {
			return errors.New("the name is used twice")
		}
		taken[name] = true
		return nil
	})
}

func badCursor(p *prober) error {
	return p.eachList(func(method string, _ listed) error {
		return p.refused(p.ask(method, map[string]any{"cursor": "mcpfine-invented-cursor"}), 0, wire.InvalidParams)
	})
}

func pagesEnd(p *prober) error {
	return p.eachList(func(_ string, l listed) error {
		if errors.Is(l.err, wire.ErrEndless) {
			return errors.New("the pages never end")
		}
		return expect(!l.FalseCursor, "the last page has an empty nextCursor, which is a real cursor")
	})
}

func stableOrder(p *prober) error {
	first := p.lists["tools/list"]
	if first.Listing == nil || first.err != nil {
		return skipped("there is no list of tools")
	}
	inOrder := func(s *connection.Connection) error {
		for range 3 {
			again := p.listOn(s, "tools/list")
			if again.SameSet(first.Listing) && !again.SameOrder(first.Listing) {
				return errors.New("the order changed")
			}
		}
		return nil
	}
	if err := inOrder(p.Connection); err != nil {
		return err
	}
	return p.inSecond(inOrder)
}

// names is what makes two lists the same set. Descriptions may hold a time or a count.
func (l listed) names() (names []string) {
	for _, item := range l.items() {
		names = append(names, cmp.Or(item.Get("uri"), item.Get("name")).Str())
	}
	slices.Sort(names)
	return names
}

// sameLists asks the first connection again before it fails, since a list may change with time for every client alike.
func sameLists(p *prober) error {
	return p.inSecond(func(s *connection.Connection) error {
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
				return skipped("the list changes with time on one connection too")
			}
			return errors.New("a second connection sees other items")
		})
	})
}
