package bench

import (
	"context"
	"fmt"
	"hash/maphash"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/internal/warning"
)

// Once the stored lists exceed this total size, further lists are counted at once and their definitions are discarded.
const maxKeptBytes = 256 << 20

// Lists tracks the tool lists that one server returns across all its launches, so that no count depends on one unusual launch.
type Lists struct {
	// Counter is set if the server's tokens are counted.
	Counter ListCounter
	// AtOnce is true if any launch had tools in its very first tools/list response.
	AtOnce    bool
	distinct  []*list
	byDigest  map[uint64]*list
	keptBytes int
	// counted is the list that is in the record.
	counted *list
}

// Counter counts the tokens of a server's lists.
type ListCounter interface {
	// Totals returns the tokens of a whole list, of its largest tool, and of the parts that are sent to the model.
	Totals(definitions []jsontext.Value) (tokens, largest, sent int)
	// Record stores a list in the record.
	Record(ctx context.Context, definitions []jsontext.Value) error
}

type list struct {
	definitions                            []jsontext.Value
	launches, tools, tokens, largest, sent int
}

var digestSeed = maphash.MakeSeed()

// digest hashes a list regardless of its order. A changing order has its own warning.
func digest(definitions []jsontext.Value) (sum uint64) {
	for _, definition := range definitions {
		sum += maphash.Bytes(digestSeed, definition)
	}
	return sum
}

// See records the first tool list of a launch. It is called after the timing has ended.
func (l *Lists) See(definitions []jsontext.Value) {
	l.AtOnce = l.AtOnce || len(definitions) > 0
	l.add(definitions)
}

func (l *Lists) add(definitions []jsontext.Value) *list {
	if l.byDigest == nil {
		l.byDigest = map[uint64]*list{}
	}
	key := digest(definitions)
	seen := l.byDigest[key]
	if seen == nil {
		seen = &list{definitions: definitions, tools: len(definitions)}
		l.byDigest[key] = seen
		l.distinct = append(l.distinct, seen)
		l.bound(seen)
	}
	seen.launches++
	return seen
}

func (l *Lists) bound(seen *list) {
	for _, definition := range seen.definitions {
		l.keptBytes += len(definition)
	}
	if l.keptBytes > maxKeptBytes && len(l.distinct) > 1 {
		l.count(seen)
		seen.definitions = nil
	}
}

// SeeSettled records the launch whose tokens are counted, which was given time for its list to stop changing. Timed launches
// do not wait, so a later launch with the same first list is assumed to end with the same final list.
func (l *Lists) SeeSettled(first, settled []jsontext.Value) {
	l.AtOnce = l.AtOnce || len(first) > 0
	l.counted = l.add(settled)
	if l.byDigest[digest(first)] == nil {
		l.byDigest[digest(first)] = l.counted
	}
}

func (l *Lists) count(seen *list) {
	if l.Counter != nil && seen.definitions != nil {
		seen.tokens, seen.largest, seen.sent = l.Counter.Totals(seen.definitions)
	}
}

// usual returns the most frequent list that has tools. In a tie, the one seen first wins.
func (l *Lists) usual() *list {
	var usual *list
	for _, seen := range l.distinct {
		if len(seen.definitions) > 0 && (usual == nil || seen.launches > usual.launches) {
			usual = seen
		}
	}
	if usual == nil {
		return l.counted
	}
	return usual
}

// Vary reports whether the launches so far returned different lists.
func (l *Lists) Vary() bool { return len(l.distinct) > 1 }

// Conclude handles a tool list that varied between launches: it records the most frequent list, and adds a warning with the range.
func (l *Lists) Conclude(ctx context.Context, result *record.Target) {
	if !l.Vary() {
		return
	}
	if ctx.Err() != nil {
		l.Counter = nil // the interrupted counter may still be running
	}
	for _, seen := range l.distinct {
		l.count(seen)
	}
	v := l.variation()
	message := fmt.Sprintf("the tool list varies: %d launches returned %d different lists, with %s tools", v.Launches, v.Lists,
		span(v.MinTools, v.MaxTools))
	if l.Counter != nil && result.Tools != nil {
		if usual := l.usual(); usual != l.counted {
			_ = l.Counter.Record(ctx, usual.definitions) // if this fails, the first count remains
		}
		result.Tools.Varies = v
		message += fmt.Sprintf(" and %s tokens. The report shows the most frequent list, and budgets apply to the largest",
			span(v.MinTokens, v.MaxTokens))
	}
	if v.Empty > 0 {
		message += fmt.Sprintf(". Launches that listed no tools (%d) are not included in the timings", v.Empty)
	}
	result.Warn(warning.ListVaries, message)
}

func (l *Lists) variation() *record.Variation {
	first := l.distinct[0]
	v := &record.Variation{Lists: len(l.distinct), MinTools: first.tools, MinTokens: first.tokens}
	for _, seen := range l.distinct {
		v.Launches += seen.launches
		v.MinTools, v.MaxTools = min(v.MinTools, seen.tools), max(v.MaxTools, seen.tools)
		v.MinTokens, v.MaxTokens = min(v.MinTokens, seen.tokens), max(v.MaxTokens, seen.tokens)
		v.MaxToolTokens, v.MaxModelTokens = max(v.MaxToolTokens, seen.largest), max(v.MaxModelTokens, seen.sent)
		if seen.tools == 0 {
			v.Empty += seen.launches
		}
	}
	return v
}

func span(least, most int) string {
	if least == most {
		return show.Count(least)
	}
	return show.Count(least) + " to " + show.Count(most)
}
