package heap

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/internal/lazy"
)

// The ways in which one object holds another. Any other is the runtime's own, and has no name in the author's code.
const (
	variable = "variable"
	field    = "field"
	item     = "item"
)

// object has grown, or holds one that has. In a list of them, each comes after its parent.
type object struct {
	// Parent is -1 for a root. Link and Name say how the parent holds it.
	Parent int    `json:"parent"`
	Link   string `json:"link"`
	Name   string `json:"name"`
	Class  string `json:"class"`
	// New is true if it was made in either span, and Grew is what it gained in each.
	New  bool     `json:"new"`
	Grew [2]int64 `json:"grew"`
	// Bounded is true of a container with a fixed capacity, which only Python has.
	Bounded bool `json:"bounded"`
}

// Holder is a container, with what it gained in each span.
type Holder struct {
	// Name starts at the nearest class, as in Server.history, and Path at the nearest variable, as in server.history.
	Name, Path string
	Grew       [2]int64
	Bounded    bool
}

// trail is how the author would write an object.
type trail struct {
	name, path string
	bounded    bool
}

var (
	// genericClass says nothing of whose object it is.
	genericClass = lazy.Regexp(`^(|Object|Array|Map|Set|Function|Promise|global|process|Module|EventEmitter|EventTarget|AbortSignal|` +
		`dict|list|function|defaultdict|OrderedDict|SimpleNamespace|_local)$`)
	// wordsOfCode is what a programmer would call a field. Any other key may be data, such as a session's id, and is never shown.
	wordsOfCode = lazy.Regexp(`^[#$_a-zA-Z][$_.a-zA-Z]{0,60}\d{0,2}$`)
)

// mostFields is how many new fields make an object a table, whose keys are data.
const mostFields = 8

// extended is the trail of an object whose parent has this one.
func (t trail) extended(parent, o object) trail {
	const longest = 200
	t.bounded = t.bounded || o.Bounded
	isGeneric := genericClass().MatchString(parent.Class)
	step := "." + o.Name
	switch {
	case o.Link == variable && (o.Name == "this" || o.Name == "self"):
		return trail{o.Class, o.Class, o.Bounded}
	case o.Link == variable && wordsOfCode().MatchString(o.Name):
		return trail{o.Name, o.Name, o.Bounded}
	case o.Link == "" || len(t.path) > longest:
		return t
	case o.Link == field && o.Class == parent.Class && (!isGeneric || o.Name == parent.Name && o.Name != ""): // the next of a linked list
		return t
	case o.Link != field || !wordsOfCode().MatchString(o.Name):
		step = "[…]"
	}
	if !isGeneric && wordsOfCode().MatchString(parent.Class) {
		t.name = parent.Class
	}
	t.path = strings.TrimPrefix(cmp.Or(t.path, t.name)+step, ".")
	t.name = strings.TrimPrefix(t.name+step, ".")
	return t
}

// holdersOf puts each gain on the nearest object that was there before it, or on the field of that which holds it.
func holdersOf(objects []object) (holders []Holder) {
	newFields := map[int]int{}
	for _, o := range objects {
		if o.New && o.Link == field {
			newFields[o.Parent]++
		}
	}
	trails := make([]trail, len(objects))
	grew := map[trail][2]int64{}
	for i, o := range objects {
		var parent object
		if o.Parent >= 0 {
			parent, trails[i] = objects[o.Parent], trails[o.Parent]
		}
		isElement := o.Link == item || o.Link == field && newFields[o.Parent] > mostFields
		if !o.New || !parent.New && !isElement {
			trails[i] = trails[i].extended(parent, o)
		}
		t := trails[i]
		grew[t] = [2]int64{grew[t][0] + o.Grew[0], grew[t][1] + o.Grew[1]}
	}
	for t, gains := range grew {
		if t.name != "" && gains[0]+gains[1] > 0 {
			holders = append(holders, Holder{
				Name: strings.TrimSuffix(t.name, "[…]"), Path: strings.TrimSuffix(t.path, "[…]"),
				Grew: gains, Bounded: t.bounded,
			})
		}
	}
	slices.SortFunc(holders, func(a, b Holder) int { return cmp.Or(strings.Compare(a.Name, b.Name), strings.Compare(a.Path, b.Path)) })
	return holders
}

// Keeping finds the holder that gained about so many bytes in each span. The largest may be another, such as a cache that still fills.
func (c Growth) Keeping(bytes float64) (best *Holder) {
	// A table that doubles gains unevenly, and a container that is copied at each call is new as a whole.
	for _, gain := range []func(Holder) int64{
		func(h Holder) int64 { return min(h.Grew[0], h.Grew[1]) },
		func(h Holder) int64 { return (h.Grew[0] + h.Grew[1]) / 2 },
	} {
		nearest := math.Log(4)
		for _, h := range c.Holders {
			if distance := math.Abs(math.Log(float64(gain(h)) / bytes)); distance < nearest {
				best, nearest = &h, distance
			}
		}
		if best != nil {
			return best
		}
	}
	return nil
}

// NamesAbove lists the holders that gained at least so many bytes in each span.
func (c Growth) NamesAbove(bytes float64) (names []string) {
	for _, h := range c.Holders {
		if float64(min(h.Grew[0], h.Grew[1])) >= bytes {
			names = append(names, h.Name)
		}
	}
	return slices.Compact(names)
}
