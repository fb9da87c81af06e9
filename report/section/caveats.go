package section

import (
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/report/table"
)

// Caveats are what a table or chart must say of the whole run when it is taken out of the report.
func (r *Run) Caveats(topic *Topic) (caveats []string) {
	if r.Shown.Interrupted {
		caveats = append(caveats, "The run was interrupted.")
	}
	if topic.caveats != nil {
		caveats = append(caveats, topic.caveats(r)...)
	}
	return caveats
}

func timingCaveats(r *Run) (caveats []string) {
	if len(r.Shown.Parts) > 1 {
		caveats = append(caveats, MergedCaveat)
	}
	return slices.Concat(caveats, r.networkCaveats(), r.Conditions())
}

func tokenCaveats(r *Run) []string {
	return append(r.Filters(), "Tokens are "+r.Shown.Encoding+" over compact JSON, unless a model is named.")
}

// networkCaveats say of each row that the writer has named what withNetwork says of the others.
func (r *Run) networkCaveats() (caveats []string) {
	ways := [][2]string{{"offline", "Offline, with no look-up in a registry: "}, {"registry", "With a look-up in the registry: "}}
	for _, way := range ways {
		named := r.Having(func(t *record.Target) bool { return Network(t) == way[0] && r.OwnNames[t.Name] })
		if len(named) > 0 {
			caveats = append(caveats, way[1]+strings.Join(NamesOf(named), ", ")+".")
		}
	}
	return caveats
}

// NoteSharedPages warns of a sum over several processes, and returns its note. A record that does not say how many
// there were may have had several.
func NoteSharedPages(t *table.Table, shown []*record.Target) (note string) {
	isBound := func(target *record.Target) bool {
		return IsCounted(record.CountedSum)(target) && target.Memory.Processes != 1
	}
	if slices.ContainsFunc(shown, isBound) {
		note = "Memory is an upper bound for a tree of several processes, since a page that they share counts for each."
		t.Note(note)
	}
	return note
}

const (
	TokenizerCaveat = "Claude's and Gemini's tokenizers differ."
	MergedCaveat    = "This joins several runs. Times compare only within one run."
)
