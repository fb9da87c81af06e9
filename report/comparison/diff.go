package comparison

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/report/section"
)

// Entry is one line in the list of changes to a server.
type Entry struct{ Label, Text string }

// Diff lists the changes to a server, most important for a reviewer first. Added tools come first, so they are never cut off.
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
		entries = []Entry{{"Added " + show.Plural(len(added), "tool"), show.FirstNames(added, mostAdded)}}
	}
	return slices.Concat(entries, breaks, possible, other, changed, accepted)
}

// remarks returns what a reviewer should know about a tool: whether it may be destructive, and which clients see it.
func remarks(tool record.ToolChange) string {
	var notes []string
	switch tool.Destructive {
	case record.DestructiveByHint:
		notes = append(notes, "destructive")
	case record.DestructiveByDefault:
		notes = append(notes, "not marked read-only or non-destructive")
	}
	if tool.Only != "" {
		notes = append(notes, "only "+tool.Only)
	}
	return strings.Join(notes, "; ")
}

// addedTools returns the names of the added tools with their remarks, destructive tools first.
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

// grouped collects names by key, and keeps the keys in the order in which they were first added.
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

// exampleOf formats the example of a breaking change on one line. A saved record stores it indented.
func exampleOf(b record.Breaking) string {
	example := b.Example.Clone()
	_ = example.Compact()
	return show.WithoutMiddle(string(example), 120)
}

// breakingEntries returns an entry for each breaking change. Tools that share the same change share one entry.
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
			text += " (also " + show.FirstNames(names[1:], 8) + ")"
		}
		if b.Example != nil {
			text += ". Example: " + exampleOf(b)
		}
		entries = append(entries, Entry{label, text})
	}
	return entries
}

// changedTools returns an entry for each group of tools with the same edits. Changed hints and defaults, which package edits
// describes with the words "went from", come first. The last entry lists the tools whose change has no description.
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
		entries = append(entries, Entry{"Changed" + about, show.FirstNames(tools.names[details], 8) + ": " + cmp.Or(details,
			"other parts of the definition")})
	}
	return entries
}
