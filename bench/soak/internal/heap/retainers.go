package heap

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/internal/lazy"
)

// The kinds of reference from one object to another. Any other kind is internal to the runtime, and has no name in source code.
const (
	variable = "variable"
	field    = "field"
	item     = "item"
)

// object is a heap object that grew, or that retains one that grew. In a list of objects, each comes after its parent.
type object struct {
	// Parent is the index of the parent, or -1 for a root. Link and Name describe the parent's reference to this object.
	Parent int    `json:"parent"`
	Link   string `json:"link"`
	Name   string `json:"name"`
	Class  string `json:"class"`
	// New is true if the object was created in either span. Grew is its growth in bytes in each span.
	New  bool     `json:"new"`
	Grew [2]int64 `json:"grew"`
	// Bounded is true for a container with a fixed capacity. Only the Python hook sets it.
	Bounded bool `json:"bounded"`
}

// Retainer is a container that retains memory, with its growth in each span.
type Retainer struct {
	// Name starts at the nearest class, as in Server.history, and Path at the nearest variable, as in server.history.
	Name, Path string
	Grew       [2]int64
	Bounded    bool
}

// accessPath is the expression that would refer to an object in source code.
type accessPath struct {
	name, path string
	bounded    bool
}

var (
	// genericClass matches built-in classes, whose names do not help to identify an object.
	genericClass = lazy.Regexp(`^(|Object|Array|Map|Set|Function|Promise|global|process|Module|EventEmitter|EventTarget|AbortSignal|` +
		`dict|list|function|defaultdict|OrderedDict|SimpleNamespace|_local)$`)
	// identifier matches keys that look like field names. Any other key may be data, such as a session ID, and is never shown.
	identifier = lazy.Regexp(`^[#$_a-zA-Z][$_.a-zA-Z]{0,60}\d{0,2}$`)
)

// maxFields is the number of new fields above which an object is treated as a map, whose keys are data.
const maxFields = 8

// extended returns the access path of o, given that t is the access path of its parent.
func (t accessPath) extended(parent, o object) accessPath {
	const longest = 200
	t.bounded = t.bounded || o.Bounded
	isGeneric := genericClass().MatchString(parent.Class)
	step := "." + o.Name
	switch {
	case o.Link == variable && (o.Name == "this" || o.Name == "self"):
		return accessPath{o.Class, o.Class, o.Bounded}
	case o.Link == variable && identifier().MatchString(o.Name):
		return accessPath{o.Name, o.Name, o.Bounded}
	case o.Link == "" || len(t.path) > longest:
		return t
	case o.Link == field && o.Class == parent.Class && (!isGeneric || o.Name == parent.Name && o.Name != ""):
		// This is the next node of a linked list.
		return t
	case o.Link != field || !identifier().MatchString(o.Name):
		step = "[…]"
	}
	if !isGeneric && identifier().MatchString(parent.Class) {
		t.name = parent.Class
	}
	t.path = strings.TrimPrefix(cmp.Or(t.path, t.name)+step, ".")
	t.name = strings.TrimPrefix(t.name+step, ".")
	return t
}

// retainersOf attributes the growth of each object to its nearest ancestor that already existed, or to the field of that ancestor.
func retainersOf(objects []object) (retainers []Retainer) {
	newFields := map[int]int{}
	for _, o := range objects {
		if o.New && o.Link == field {
			newFields[o.Parent]++
		}
	}
	accessPaths := make([]accessPath, len(objects))
	grew := map[accessPath][2]int64{}
	for i, o := range objects {
		var parent object
		if o.Parent >= 0 {
			parent, accessPaths[i] = objects[o.Parent], accessPaths[o.Parent]
		}
		isElement := o.Link == item || o.Link == field && newFields[o.Parent] > maxFields
		if !o.New || !parent.New && !isElement {
			accessPaths[i] = accessPaths[i].extended(parent, o)
		}
		t := accessPaths[i]
		grew[t] = [2]int64{grew[t][0] + o.Grew[0], grew[t][1] + o.Grew[1]}
	}
	for t, gains := range grew {
		if t.name != "" && gains[0]+gains[1] > 0 {
			retainers = append(retainers, Retainer{
				Name: strings.TrimSuffix(t.name, "[…]"), Path: strings.TrimSuffix(t.path, "[…]"),
				Grew: gains, Bounded: t.bounded,
			})
		}
	}
	slices.SortFunc(retainers, func(a, b Retainer) int {
		return cmp.Or(strings.Compare(a.Name, b.Name), strings.Compare(a.Path, b.Path))
	})
	return retainers
}

// ClosestTo returns the retainer that grew by about the given number of bytes in each span, or nil if there is none. This is not
// always the one that grew most, which may be a cache that is still filling.
func (c Growth) ClosestTo(bytes float64) (best *Retainer) {
	// Try the smaller gain first, then the mean. A hash table that doubles in size grows unevenly, and a container that is copied on
	// every call is entirely new in the last span.
	for _, gain := range []func(Retainer) int64{
		func(h Retainer) int64 { return min(h.Grew[0], h.Grew[1]) },
		func(h Retainer) int64 { return (h.Grew[0] + h.Grew[1]) / 2 },
	} {
		nearest := math.Log(4)
		for _, h := range c.Retainers {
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

// NamesAbove returns the names of the retainers that grew by at least the given number of bytes in each span.
func (c Growth) NamesAbove(bytes float64) (names []string) {
	for _, h := range c.Retainers {
		if float64(min(h.Grew[0], h.Grew[1])) >= bytes {
			names = append(names, h.Name)
		}
	}
	return slices.Compact(names)
}
