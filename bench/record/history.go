package record

import "time"

// The kinds of history.
const (
	OfCommits  = "commits"
	OfVersions = "versions"
	OfRuns     = "runs"
)

// History follows a server over time. A history of saved runs can follow several servers.
type History struct {
	Of string `json:"of" mask:"no"`
	// Length is the number of points in the whole range. In a long range, only some of them are measured.
	Length int `json:"length"`
	// TimesCompare is false for saved runs, because they were not timed in the same rounds.
	TimesCompare bool `json:"times_compare"`
	// Points are ordered from oldest to newest.
	Points []Point       `json:"points"`
	Steps  []HistoryStep `json:"steps"`
}

// Point is one commit, version or run.
type Point struct {
	// Ref is a full hash, a version or a file, and Label its short form.
	Ref   string `json:"ref" mask:"no"`
	Label string `json:"label" mask:"no"`
	// Index is the position in the whole range, starting at 0. Series is the server's name, if the runs have several servers.
	Index   int       `json:"index"`
	Series  string    `json:"series,omitzero"`
	Date    time.Time `json:"date,omitzero"`
	Subject string    `json:"subject,omitzero"`
	// Dependencies says as of which date a version's dependencies were resolved.
	Dependencies string `json:"dependencies,omitzero" mask:"no"`
	// Target is the id of the point's target. It is absent if the point could not be measured, and Skipped then says why.
	Target  string `json:"target,omitzero" mask:"no"`
	Skipped string `json:"skipped,omitzero"`
}

// HistoryStep is a change of one metric at one point.
type HistoryStep struct {
	Ref    string `json:"ref" mask:"no"`
	Series string `json:"series,omitzero"`
	// Since is the point that this one was compared with. Between is the number of points between them that were not measured.
	Since   string `json:"since" mask:"no"`
	Between int    `json:"between,omitzero"`
	Change
	// Cause names the parts, tools or packages that changed.
	Cause string `json:"cause,omitzero"`
}
