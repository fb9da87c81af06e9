package bench

import (
	"context"
	"fmt"
	"hash/maphash"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/internal/warning"
)

// The definitions of lists beyond this size in all are weighed and let go.
const maxKeptBytes = 256 << 20

// Lists follows the lists of tools that one server gives over all its launches, so that no count rests on the luck of one.
type Lists struct {
	// Scale is set if the server's tokens are counted.
	Scale Scale
	// AtOnce is true if some launch had tools in its very first list.
	AtOnce    bool
	distinct  []*list
	byDigest  map[uint64]*list
	keptBytes int
	// counted is the list that is in the record.
	counted *list
}

// Scale counts the tokens of a server's lists.
type Scale interface {
	// Totals gives those of a whole list and of its heaviest tool.
	Totals(definitions []jsontext.Value) (tokens, heaviest int)
	// Record puts a list into the record.
	Record(ctx context.Context, definitions []jsontext.Value) error
}

type list struct {
	definitions                       []jsontext.Value
	launches, tools, tokens, heaviest int
}

var digestSeed = maphash.MakeSeed()

// digest ignores the order, which has a warning of its own.
func digest(definitions []jsontext.Value) (sum uint64) {
	for _, definition := range definitions {
		sum += maphash.Bytes(digestSeed, definition)
	}
	return sum
}

// See notes the first list of a launch. It runs after the clock has stopped.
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
		l.weigh(seen)
		seen.definitions = nil
	}
}

// SeeSettled notes the launch that is counted, which was given time to settle. A timed launch is not, so its first
// list stands for the later one.
func (l *Lists) SeeSettled(first, settled []jsontext.Value) {
	l.AtOnce = l.AtOnce || len(first) > 0
	l.counted = l.add(settled)
	if l.byDigest[digest(first)] == nil {
		l.byDigest[digest(first)] = l.counted
	}
}

func (l *Lists) weigh(seen *list) {
	if l.Scale != nil && seen.definitions != nil {
		seen.tokens, seen.heaviest = l.Scale.Totals(seen.definitions)
	}
}

// usual is the most frequent list that has tools. Of equals, the first wins.
func (l *Lists) usual() *list {
	whole := slices.DeleteFunc(slices.Clone(l.distinct), func(seen *list) bool { return len(seen.definitions) == 0 })
	if len(whole) == 0 {
		return l.counted
	}
	return slices.MaxFunc(whole, func(a, b *list) int { return a.launches - b.launches })
}

// Conclude counts the usual list if the lists varied, and warns with the range.
func (l *Lists) Conclude(ctx context.Context, result *record.Target) {
	if len(l.distinct) < 2 {
		return
	}
	if ctx.Err() != nil {
		l.Scale = nil // its counter may still be at work
	}
	for _, seen := range l.distinct {
		l.weigh(seen)
	}
	v := l.variation()
	message := fmt.Sprintf("the list differs between launches: %d gave %d different lists, of %s tools", v.Launches, v.Lists,
		span(v.MinTools, v.MaxTools))
	if l.Scale != nil && result.Tools != nil {
		if usual := l.usual(); usual != l.counted {
			_ = l.Scale.Record(ctx, usual.definitions) // if it cannot be counted, the first count stands
		}
		result.Tools.Varies = v
		message += fmt.Sprintf(" and %s tokens. The usual one is counted, and budgets take the heaviest", span(v.MinTokens, v.MaxTokens))
	}
	if v.Empty > 0 {
		message += fmt.Sprintf(". %d listed 0 tools, and none of those is timed", v.Empty)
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
		v.MaxToolTokens = max(v.MaxToolTokens, seen.heaviest)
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
