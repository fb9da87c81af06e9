package bench

import (
	"context"
	"fmt"
	"hash/maphash"
	"slices"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/internal/warning"
	"github.com/mcpfine/mcpfine/tokens/weigh"
)

// Census follows the lists of tools that servers give over all their launches, so that no count rests on
// the luck of one. Tokens and Startup each keep their own; to join the two, call them on one Census and then Conclude.
type Census struct {
	lock sync.Mutex
	jobs map[*record.Target]*lists
}

// NewCensus has seen nothing yet.
func NewCensus() *Census { return &Census{jobs: map[*record.Target]*lists{}} }

func (c *Census) of(job Job) *lists {
	c.lock.Lock()
	defer c.lock.Unlock()
	if c.jobs[job.Result] == nil {
		c.jobs[job.Result] = &lists{byDigest: map[uint64]*list{}}
	}
	return c.jobs[job.Result]
}

// Conclude counts the usual list of each job whose list varied, and warns with the range.
func (c *Census) Conclude(ctx context.Context) {
	for result, seen := range c.jobs {
		if len(seen.distinct) > 1 {
			seen.conclude(ctx, result)
		}
	}
}

// The definitions of lists beyond this size in all are weighed and let go.
const maxKeptBytes = 256 << 20

// lists is what one job has listed.
type lists struct {
	distinct  []*list
	byDigest  map[uint64]*list
	keptBytes int
	// weigher is set if the job's tokens are counted, and counted is the list that it has counted.
	weigher *weigher
	counted *list
	// listsAtOnce is true if some launch had tools in its very first list.
	listsAtOnce bool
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

// see notes the first list of a launch. It runs after the clock has stopped.
func (l *lists) see(definitions []jsontext.Value) {
	l.listsAtOnce = l.listsAtOnce || len(definitions) > 0
	l.add(definitions)
}

func (l *lists) add(definitions []jsontext.Value) *list {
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

func (l *lists) bound(seen *list) {
	for _, definition := range seen.definitions {
		l.keptBytes += len(definition)
	}
	if l.keptBytes > maxKeptBytes && len(l.distinct) > 1 {
		l.weigh(seen)
		seen.definitions = nil
	}
}

// seeSettled notes a launch that was given time to settle. A timed launch is not, so its first list stands for the later one.
func (l *lists) seeSettled(first, settled []jsontext.Value) *list {
	l.listsAtOnce = l.listsAtOnce || len(first) > 0
	seen := l.add(settled)
	if l.byDigest[digest(first)] == nil {
		l.byDigest[digest(first)] = seen
	}
	return seen
}

func (l *lists) weigh(seen *list) {
	if l.weigher == nil || seen.definitions == nil {
		return
	}
	chosen, _, _ := l.weigher.choose(seen.definitions)
	if listing, err := weigh.Listing(l.weigher.Counter, chosen); err == nil {
		seen.tokens = listing.Tokens
		for _, item := range listing.Items {
			seen.heaviest = max(seen.heaviest, item.Tokens)
		}
	}
}

// usual is the most frequent list that has tools. Of equals, the first wins.
func (l *lists) usual() *list {
	whole := slices.DeleteFunc(slices.Clone(l.distinct), func(seen *list) bool { return len(seen.definitions) == 0 })
	if len(whole) == 0 {
		return l.counted
	}
	return slices.MaxFunc(whole, func(a, b *list) int { return a.launches - b.launches })
}

func (l *lists) conclude(ctx context.Context, result *record.Target) {
	if ctx.Err() != nil {
		l.weigher = nil // its counter may still be at work
	}
	for _, seen := range l.distinct {
		l.weigh(seen)
	}
	v := l.variation()
	message := fmt.Sprintf("the list differs between launches: %d gave %d different lists, of %s tools", v.Launches, v.Lists,
		span(v.MinTools, v.MaxTools))
	if l.weigher != nil && result.Tools != nil {
		if usual := l.usual(); usual != l.counted {
			_ = l.weigher.countTools(ctx, usual.definitions) // if it cannot be counted, the first count stands
		}
		result.Tools.Varies = v
		message += fmt.Sprintf(" and %s tokens. The usual one is counted, and budgets take the heaviest", span(v.MinTokens, v.MaxTokens))
	}
	if v.Empty > 0 {
		message += fmt.Sprintf(". %d listed 0 tools, and none of those is timed", v.Empty)
	}
	result.Warn(warning.ListVaries, message)
}

func (l *lists) variation() *record.Variation {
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
