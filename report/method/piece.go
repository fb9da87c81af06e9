package method

import (
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/report/section"
	"github.com/mcpfine/mcpfine/report/table"
)

// The headings of the passages.
const (
	ofPlace       = "Where and when"
	ofServers     = "The servers"
	ofStartup     = "Start-up"
	ofIntervals   = "Intervals"
	ofDifferences = "Differences"
	ofParts       = "Parts of a start"
	ofMemory      = "Memory"
	ofInstall     = "Install"
	ofTokens      = "Tokens"
	ofHosts       = "Hosts"
	ofSessions    = "Sessions"
	ofLoad        = "Load"
	ofSoak        = "Soak"
	ofEras        = "Eras"
)

// bySubject and byID say which passages a piece rests on. The id wins.
var (
	bySubject = map[string][]string{
		"startup": {ofStartup, ofIntervals}, "cold": {ofStartup}, "profile": {ofStartup, ofParts},
		"why":       {ofStartup, ofParts, ofDifferences},
		"footprint": {ofInstall}, "tools": {ofTokens}, "tokens": {ofTokens}, "calls": {ofTokens}, "tap": {ofTokens},
		"hosts": {ofTokens, ofHosts}, "session": {ofSessions, ofTokens}, "load": {ofLoad}, "soak": {ofSoak}, "check": {ofEras},
		"compare": ofAnyFigure, "history": ofAnyFigure, "review": ofAnyFigure,
	}
	byID = map[string][]string{
		"memory": {ofMemory}, "versus": ofADifference, "versus-cost": ofADifference, "launchers": ofADifference,
		"overview": {ofStartup, ofIntervals, ofDifferences}, "split": {ofStartup, ofIntervals, ofDifferences},
		"costs": {ofStartup, ofIntervals, ofInstall},
	}
	ofADifference = []string{ofStartup, ofDifferences}
	ofAnyFigure   = []string{ofStartup, ofDifferences, ofMemory, ofInstall, ofTokens, ofSessions, ofLoad}
)

// Piece is a table, or only its chart.
type Piece struct {
	*table.Table
	Subject string
	IsChart bool
}

func (p Piece) restsOn() []string {
	headings := byID[p.ID]
	if headings == nil {
		headings = bySubject[p.Subject]
	}
	for _, column := range p.Columns {
		for stem, heading := range map[string]string{"memory_": ofMemory, "tokens": ofTokens} {
			if !p.IsChart && column.Numeric() && strings.HasPrefix(column.Keys[0], stem) {
				headings = slices.Concat(headings, []string{heading})
			}
		}
	}
	return headings
}

// Paragraph says how some pieces were measured, and no more.
func Paragraph(r *section.Run, pieces []Piece) string {
	wanted := []string{ofPlace}
	for _, piece := range pieces {
		wanted = append(wanted, piece.restsOn()...)
	}
	var sentences []string
	for _, p := range Passages(r) {
		switch {
		case p.Heading == ofServers:
			sentences = append(sentences, incidentServer)
		case slices.Contains(wanted, p.Heading):
			sentences = append(sentences, p.Text)
		}
	}
	return show.SingleSpaced(strings.Join(append(sentences, versions(r)), " "))
}

// versions leaves a long list to the table of that name. Where one name has several versions, it says whose each is.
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
