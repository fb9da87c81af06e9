package comparison

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/report/section"
)

// Entry is one line of the list of what has changed in a server.
type Entry struct{ Label, Text string }

// Diff lists what has changed, in the order in which a reviewer needs it. Added tools come first, so they are never cut off.
func Diff(r *section.Run) []Entry {
	var added []string
	var breaks, possible, accepted, changed, other []Entry
	for _, c := range r.Comparisons() {
		about := ""
		if len(r.Comparisons()) > 1 {
			about = " in " + r.ComparisonCell(c).Text
		}
		added = append(added, addedTools(c, about)...)
		breaks = append(breaks, breakingEntries("Breaking"+about, record.Unaccepted(c.Breaking))...)
		possible = append(possible, breakingEntries("Possibly breaking"+about, record.Unaccepted(c.PossiblyBreaking))...)
		for _, b := range slices.Concat(c.Breaking, c.PossiblyBreaking) {
			if b.Allowed {
				accepted = append(accepted, Entry{"Accepted as breaking" + about, b.String()})
			}
		}
		changed = append(changed, changedTools(c, about)...)
		for _, text := range c.OtherChanges {
			other = append(other, Entry{"Changed" + about, text})
		}
	}
	var entries []Entry
	if len(added) > 0 {
		const mostAdded = 150
		entries = []Entry{{"Added " + show.Plural(len(added), "tool"), firstOf(added, mostAdded)}}
	}
	return slices.Concat(entries, breaks, possible, other, changed, accepted)
}

func firstOf(names []string, most int) string {
	text := strings.Join(names[:min(most, len(names))], ", ")
	if len(names) > most {
		text += " and " + show.Count(len(names)-most) + " more"
	}
	return text
}

// remarks says what a reviewer must know about an added tool.
func remarks(tool record.ToolChange) string {
	var notes []string
	switch tool.Destructive {
	case record.DestructiveByHint:
		notes = append(notes, "destructive")
	case record.DestructiveByDefault:
		notes = append(notes, "not marked as safe")
	}
	if tool.Only != "" {
		notes = append(notes, "only "+tool.Only)
	}
	return strings.Join(notes, "; ")
}

func addedTools(c record.Comparison, about string) (names []string) {
	rank := func(tool record.ToolChange) int {
		return slices.Index([]string{record.DestructiveByHint, record.DestructiveByDefault, ""}, tool.Destructive)
	}
	for _, tool := range slices.SortedStableFunc(slices.Values(c.Tools), func(a, b record.ToolChange) int { return rank(a) - rank(b) }) {
		if tool.Change == "added" {
			names = append(names, show.Clip(tool.Name, 128)+about+strings.TrimSuffix(" ("+remarks(tool)+")", " ()"))
		}
	}
	return names
}

// grouped collects names under a key, in the order in which the keys first come.
type grouped struct {
	keys  []string
	names map[string][]string
}

func (g *grouped) add(key, name string) {
	if g.names == nil {
		g.names = map[string][]string{}
	}
	if g.names[key] == nil {
		g.keys = append(g.keys, key)
	}
	g.names[key] = append(g.names[key], name)
}

// exampleOf writes an example on one line. In a saved record it is indented.
func exampleOf(b record.Breaking) string {
	example := b.Example.Clone()
	_ = example.Compact()
	return show.WithoutMiddle(string(example), 120)
}

// breakingEntries writes a change that many tools share once.
func breakingEntries(label string, changes []record.Breaking) (entries []Entry) {
	var tools grouped
	first := map[string]record.Breaking{}
	for _, b := range changes {
		key := b.Of + "\n" + b.Path + "\n" + b.Change()
		if tools.names[key] == nil {
			first[key] = b
		}
		tools.add(key, show.Clip(b.Tool, 128))
	}
	for _, key := range tools.keys {
		b, names := first[key], tools.names[key]
		text := b.String()
		if len(names) > 1 {
			text += " (also " + firstOf(names[1:], 8) + ")"
		}
		if b.Example != nil {
			text += ". Example: " + exampleOf(b)
		}
		entries = append(entries, Entry{label, text})
	}
	return entries
}

// changedTools lists the tools with a changed hint or default first. The last entry names those whose change has no description.
func changedTools(c record.Comparison, about string) (entries []Entry) {
	var tools grouped
	for _, tool := range c.Tools {
		isListed := func(b record.Breaking) bool { return b.Tool == tool.Name }
		if tool.Change == "changed" && (len(tool.Details) > 0 || !slices.ContainsFunc(c.Breaking, isListed)) {
			tools.add(strings.Join(tool.Details, "; "), show.Clip(tool.Name, 128))
		}
	}
	rank := func(details string) int {
		first, _, _ := strings.Cut(details, "“")
		switch {
		case strings.Contains(first, " went from "):
			return 0
		case details != "":
			return 1
		}
		return 2
	}
	slices.SortStableFunc(tools.keys, func(a, b string) int { return rank(a) - rank(b) })
	for _, details := range tools.keys {
		entries = append(entries, Entry{"Changed" + about, firstOf(tools.names[details], 8) + ": " + cmp.Or(details,
			"other parts of the definition")})
	}
	return entries
}
