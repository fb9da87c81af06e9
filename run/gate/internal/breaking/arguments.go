package breaking

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/jsontree"
	"github.com/mcpfine/mcpfine/internal/show"
)

// inArguments errs on the side of a finding: where it finds none, whatever base took, head takes. The one exception is a key that
// base did not declare, since a new optional argument breaks nobody.
func inArguments(base, head *jsontree.Node) []record.Breaking {
	if base == nil || head == nil || bytes.Equal(base.Compact(), head.Compact()) {
		return nil
	}
	n := &narrowing{known: map[[2]string][]record.Breaking{}, assumed: map[[2]string]bool{}}
	return n.between(documentOf(base), documentOf(head))
}

// narrowing is one comparison of two documents. It remembers each pair of schemas, since definitions are shared and may recur.
type narrowing struct {
	known map[[2]string][]record.Breaking
	// order has the pairs as they were begun, and assumed those that were asked for again.
	order   [][2]string
	assumed map[[2]string]bool
	steps   int
}

const (
	mostSteps = 200_000
	// mostInOneSchema keeps a definition that is used everywhere from multiplying its changes.
	mostInOneSchema = 20
)

func change(kind, format string, args ...any) []record.Breaking {
	return []record.Breaking{{Kind: kind, Detail: fmt.Sprintf(format, args...)}}
}

func under(step string, changes []record.Breaking) (moved []record.Breaking) {
	for _, c := range changes {
		if c.Path != "" && !strings.HasPrefix(c.Path, "[") {
			c.Path = "." + c.Path
		}
		c.Path = step + c.Path
		moved = append(moved, c)
	}
	return moved
}

func (n *narrowing) between(base, head schema) []record.Breaking {
	pair := [2]string{base.identity(), head.identity()}
	if changes, isKnown := n.known[pair]; isKnown || len(head.parts)+len(base.parts) == 0 {
		n.assumed[pair] = true
		return changes
	}
	n.known[pair], n.order = nil, append(n.order, pair)
	begun := len(n.order)
	changes := n.compare(base, head)
	if len(changes) > 0 && n.assumed[pair] { // what was concluded meanwhile took this pair to be sound
		for _, later := range n.order[begun:] {
			delete(n.known, later)
		}
		n.order = n.order[:begun]
	}
	n.known[pair] = changes[:min(len(changes), mostInOneSchema)]
	return n.known[pair]
}

func (n *narrowing) compare(base, head schema) (changes []record.Breaking) {
	before, baseErr := base.shapes()
	after, headErr := head.shapes()
	n.steps += 1 + len(before)
	if baseErr != nil || headErr != nil || n.steps > mostSteps {
		return change(record.BreaksConstraint, "%v", errTooComplex)
	}
	var lost []string
	for _, s := range before {
		candidates := slices.DeleteFunc(slices.Clone(after), func(other shape) bool { return other.kind != s.kind })
		if len(candidates) == 0 {
			lost = append(lost, s.kind)
			continue
		}
		for _, c := range n.inShape(s, candidates) {
			if !slices.Contains(changes, c) {
				changes = append(changes, c)
			}
		}
	}
	if len(lost) > 0 {
		changes = slices.Concat(change(record.BreaksType, "no longer takes %s", describeKinds(lost)), changes)
	}
	return changes
}

func describeKinds(lost []string) string {
	lost = slices.DeleteFunc(slices.Clone(kinds), func(kind string) bool { return !slices.Contains(lost, kind) })
	return strings.Replace(strings.Join(lost, ", "), "integer, fraction", "number", 1)
}

// inShape needs one candidate that takes all of the shape, or some that share its values out. It reports on the nearest miss.
func (n *narrowing) inShape(base shape, candidates []shape) (nearest []record.Breaking) {
	missing := maps.Clone(base.values)
	maps.DeleteFunc(missing, func(_ string, value *jsontree.Node) bool { return !base.holds(value) })
	fits := false
	for _, head := range candidates {
		changes := n.inConstraints(base, head)
		if len(changes) == 0 && (base.values != nil || head.values == nil) {
			fits = true
			maps.DeleteFunc(missing, func(text string, value *jsontree.Node) bool {
				return (head.values == nil || head.values[text] != nil) && head.holds(value)
			})
			continue
		}
		if base.values == nil && head.values != nil {
			changes = append(changes, change(record.BreaksEnum, "now takes only %s", someOf(head.values))...)
		}
		if nearest == nil || distance(changes) < distance(nearest) {
			nearest = changes
		}
	}
	switch {
	case fits && len(missing) == 0:
		return nil
	case fits:
		return change(record.BreaksEnum, "no longer takes %s", someOf(missing))
	}
	return nearest
}

// distance makes a member of a union whose tag differs the worst match.
func distance(changes []record.Breaking) (total int) {
	for _, c := range changes {
		total++
		if c.Kind == record.BreaksEnum {
			total += 2
		}
	}
	return total
}

func someOf(values map[string]*jsontree.Node) string {
	return show.Clip(strings.Join(slices.Sorted(maps.Keys(values)), ", "), 100)
}

func (n *narrowing) inConstraints(base, head shape) (changes []record.Breaking) {
	for side, word := range boundWords[base.kind] {
		if side < 2 && base.values == nil && head.bound(side).isTighterThan(base.bound(side)) {
			changes = append(changes,
				change(record.BreaksRange, "has a tighter %s, of %v", word, float64(1-2*side)*head.bound(side).value+0)...)
		}
	}
	for _, keyword := range newConstraints(base, head) {
		changes = append(changes, change(record.BreaksConstraint, "has a new or changed %s", keyword)...)
	}
	switch base.kind {
	case "object":
		changes = append(changes, n.inProperties(base, head)...)
	case "array":
		tupleLength := max(base.tupleLength(), head.tupleLength())
		for i := range tupleLength {
			changes = append(changes, under(fmt.Sprintf("[%d]", i), n.between(base.item(i), head.item(i)))...)
		}
		changes = append(changes, under("[]", n.between(base.item(tupleLength), head.item(tupleLength)))...)
	}
	return changes
}

func (n *narrowing) inProperties(base, head shape) (changes []record.Breaking) {
	required, declared := base.names("required"), head.names("properties")
	for _, name := range head.names("required") {
		if _, was := slices.BinarySearch(required, name); !was {
			changes = append(changes, under(name, change(record.BreaksRequired, "is now required"))...)
		}
	}
	takesAnything := len(declared) == 0 && len(head.property("").parts) == 0 // as an argument that has become free-form does
	for _, name := range base.names("properties") {
		if _, is := slices.BinarySearch(declared, name); is {
			changes = append(changes, under(name, n.between(base.property(name), head.property(name)))...)
		} else if !takesAnything || head.root == cmp.Or(head.parts...) {
			changes = append(changes, under(name, change(record.BreaksArgumentRemoved, "is gone"))...)
		}
	}
	isWholeTool := len(base.parts) == 1 && base.parts[0] == base.root
	if !isWholeTool && len(base.all("properties")) == 0 {
		for _, name := range declared { // a free-form object took any key
			changes = append(changes, under(name, n.between(base.property(name), head.property(name)))...)
		}
	}
	others := n.between(base.property(""), head.property(""))
	if slices.ContainsFunc(head.property("").parts, func(part *jsontree.Node) bool { return part.Is('f') }) && len(others) > 0 {
		return append(changes, change(record.BreaksConstraint, "no longer takes keys that it does not declare")...)
	}
	return append(changes, under("*", others)...)
}
