package record

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"regexp"
	"strings"
)

// The labels that mcpfine itself gives a target.
const (
	// LabelKind is command, url, package, incident, saved, project or tap.
	LabelKind = "kind"
	// LabelServer is the same for all targets of one server, whatever their launcher, side or part.
	LabelServer   = "server"
	LabelLauncher = "launcher"
	LabelSide     = "side"
	// LabelHost is the id of the host whose rules were used to start the server, if one was detected or given.
	LabelHost = "host"
	// LabelNetwork is "offline" for a launcher that was told to stay offline, and "registry" for one that checks its registry each time.
	LabelNetwork = "network"
	// LabelSandbox is the sandbox's method under --sandbox: namespaces, landlock or seatbelt. If only the trials of edits ran in the
	// sandbox, the method is followed by " (trials)". It is "off" if edits were tried under --no-sandbox.
	LabelSandbox = "sandbox"
)

// IDs is the set of target ids in use in one run.
type IDs map[string]bool

var unsafeInID = regexp.MustCompile(`[^a-z0-9_.+]+`)

// New derives an id from a name, so that the same command always gives the same ids. An id is safe in a file name or a URL.
func (taken IDs) New(name string) string {
	const longest = 60
	id := strings.Trim(unsafeInID.ReplaceAllString(strings.ToLower(name), "-"), "-.")
	if len(id) > longest {
		sum := sha256.Sum256([]byte(name))
		id = fmt.Sprintf("%s-%x", strings.TrimRight(id[:longest-7], "-."), sum[:3])
	}
	return taken.claim(cmp.Or(id, "target"))
}

func (taken IDs) claim(wanted string) string {
	id := wanted
	for n := 2; taken[id]; n++ {
		id = fmt.Sprint(wanted, "-", n)
	}
	taken[id] = true
	return id
}

// Identify gives an id to each target that has none, and makes the gate refer to its targets by id.
func (r *Run) Identify() {
	taken, byName := IDs{}, map[string]*Target{}
	for _, t := range r.Targets {
		taken[t.ID] = true
	}
	for _, t := range r.Targets {
		if t.ID == "" {
			t.ID = taken.New(t.Name)
		}
		byName[t.Name] = t
	}
	if r.Gate == nil {
		return
	}
	for _, to := range r.Gate.references() {
		if t := byName[*to.name]; t != nil && *to.id == "" {
			*to.id = t.ID
		}
	}
}

// Target returns the target with the id, or nil.
func (r *Run) Target(id string) *Target {
	for _, t := range r.Targets {
		if t.ID == id && id != "" {
			return t
		}
	}
	return nil
}

// reference points to the id and name by which the gate refers to a target.
type reference struct{ id, name *string }

func (g *Gate) references() (references []reference) {
	for i := range g.Comparisons {
		c := &g.Comparisons[i]
		references = append(references, reference{&c.BaseID, &c.Base}, reference{&c.HeadID, &c.Head})
	}
	for i := range g.Budgets {
		b := &g.Budgets[i]
		references = append(references, reference{&b.TargetID, &b.Target})
	}
	return references
}
