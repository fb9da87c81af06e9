package record

import "time"

// What a history is of.
const (
	OfCommits  = "commits"
	OfVersions = "versions"
	OfRuns     = "runs"
)

// History is one server, or for saved runs several, at points in time.
type History struct {
	Of string `json:"of" mask:"no"`
	// Length counts the whole range. Of a long one, only some points are built.
	Length int `json:"length"`
	// TimesCompare is false of saved runs, which were not timed in the same rounds.
	TimesCompare bool `json:"times_compare"`
	// Points come from the oldest.
	Points []Point       `json:"points"`
	Steps  []HistoryStep `json:"steps"`
}

// Point is one commit, version or run.
type Point struct {
	// Ref is a full hash, a version or a file, and Label its short form.
	Ref   string `json:"ref" mask:"no"`
	Label string `json:"label" mask:"no"`
	// Index is its place in the whole range, from 0. Series is the server's name, where runs have several.
	Index   int       `json:"index"`
	Series  string    `json:"series,omitzero"`
	Date    time.Time `json:"date,omitzero"`
	Subject string    `json:"subject,omitzero"`
	// Dependencies says of which date a version's were.
	Dependencies string `json:"dependencies,omitzero" mask:"no"`
	// Target is an id. A point that could not be measured has none, and Skipped says why.
	Target  string `json:"target,omitzero" mask:"no"`
	Skipped string `json:"skipped,omitzero"`
}

// HistoryStep is a change of one metric at one point.
type HistoryStep struct {
	Ref    string `json:"ref" mask:"no"`
	Series string `json:"series,omitzero"`
	// Since is the point that it was held against. That is the one before, unless Between others were skipped or not built.
	Since   string `json:"since" mask:"no"`
	Between int    `json:"between,omitzero"`
	Change
	// Cause names the parts, tools or packages that changed.
	Cause string `json:"cause,omitzero"`
}
