package method

import (
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/report/section"
	"github.com/mcpfine/mcpfine/report/table"
)

// Piece is a single table or chart that is exported by itself.
type Piece struct {
	*table.Table
	Method  section.Method
	IsChart bool
}

// passages returns the passages for the piece's section, plus those for any memory or token columns that it has.
func (p Piece) passages() section.Method {
	method := p.Method
	for _, column := range p.Columns {
		for stem, passage := range map[string]section.Method{"memory_": section.OfMemory, "tokens": section.OfTokens} {
			if !p.IsChart && column.Numeric() && strings.HasPrefix(column.Keys[0], stem) {
				method |= passage
			}
		}
	}
	return method
}

// Paragraph describes how the given pieces were measured, and omits the rest of the method.
func Paragraph(r *section.Run, pieces []Piece) string {
	wanted := section.OfPlace
	for _, piece := range pieces {
		wanted |= piece.passages()
	}
	var sentences []string
	for _, p := range Passages(r) {
		switch {
		case p.Of == section.OfServers:
			sentences = append(sentences, incidentServer)
		case wanted&p.Of != 0:
			sentences = append(sentences, p.Text)
		}
	}
	return show.SingleSpaced(strings.Join(append(sentences, versions(r)), " "))
}

// versions returns a sentence that lists the software versions, or "" if there are so many that only the versions table can show them.
// If a package appears in several versions, it names the targets that use each.
func versions(r *section.Run) string {
	const most = 16
	users := map[string]map[string][]string{}
	for _, t := range r.Shown.Targets {
		for name, version := range t.Versions {
			if users[name] == nil {
				users[name] = map[string][]string{}
			}
			users[name][version] = append(users[name][version], r.Shorten(t.Name))
		}
	}
	var used []string
	for name, byVersion := range users {
		for version, targets := range byVersion {
			if len(byVersion) > 1 {
				version += " (" + strings.Join(targets, ", ") + ")"
			}
			used = append(used, name+" "+version)
		}
	}
	if len(used) == 0 || len(used) > most {
		return ""
	}
	slices.Sort(used)
	return "The versions were " + strings.Join(used, ", ") + "."
}
