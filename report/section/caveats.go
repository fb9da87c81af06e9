package section

import (
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/report/table"
)

// Caveats returns the facts about the whole run that must accompany a table or chart when it is exported by itself.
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
	return append(r.Filters(), "Tokens are counted on compact JSON with the "+r.Shown.Encoding+" encoding, unless a model is named.")
}

// networkCaveats says whether each relabeled launcher ran offline. The default labels already include that.
func (r *Run) networkCaveats() (caveats []string) {
	ways := [][2]string{{"offline", "Offline, without a registry lookup: "}, {"registry", "With a registry lookup: "}}
	for _, way := range ways {
		named := r.Having(func(t *record.Target) bool { return Network(t) == way[0] && r.OwnNames[t.Name] })
		if len(named) > 0 {
			caveats = append(caveats, way[1]+strings.Join(NamesOf(named), ", ")+".")
		}
	}
	return caveats
}

// NoteSharedPages adds and returns a note if any memory figure is a sum over several processes. A record that lacks the number of
// processes is assumed to have several.
func NoteSharedPages(t *table.Table, shown []*record.Target) (note string) {
	isBound := func(target *record.Target) bool {
		return IsCounted(record.CountedSum)(target) && target.Memory.Processes != 1
	}
	if slices.ContainsFunc(shown, isBound) {
		note = "For a server with several processes, memory is an upper bound, because shared pages are counted once per process."
		t.Note(note)
	}
	return note
}

const (
	TokenizerCaveat = "Claude and Gemini use different tokenizers, so their counts will differ."
	MergedCaveat    = "This report merges several runs. Only compare times that come from the same run."
)
