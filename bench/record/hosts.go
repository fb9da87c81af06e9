package record

import (
	"slices"

	"github.com/go-json-experiment/json/jsontext"
)

// HostRun is what one real host gave a scripted model of a server. Its counts are of the JSON of the host's requests.
type HostRun struct {
	// Host is its id, as in --host, and Model the model that it asked for.
	Host    string `json:"host" mask:"no"`
	Version string `json:"version" mask:"no"`
	Model   string `json:"model,omitzero"`
	// Error says why it was not measured.
	Error string `json:"error,omitzero"`
	// Enclosed is true if it had a network of its own, with only the model and the stand-in for the server.
	Enclosed bool `json:"enclosed,omitzero"`

	// FirstTokens is what the server adds to the first request, against a server with no tools.
	FirstTokens *int `json:"first_tokens,omitzero"`
	// FetchedTokens is the same for the request after FetchedTool was fetched. Only a host that defers tools has them.
	FetchedTokens *int         `json:"fetched_tokens,omitzero"`
	FetchedTool   string       `json:"fetched_tool,omitzero"`
	Losses        []Loss       `json:"losses,omitempty"`
	Results       []HostResult `json:"results,omitempty"`

	// Requests, by what each followed, hold the host's own prompt. So they go into the folder of results, and not into the record.
	Requests map[string]jsontext.Value `json:"-"`
}

// The kinds of loss.
const (
	LostTool         = "tool dropped"
	LostName         = "name shortened"
	LostDescription  = "description cut"
	LostInstructions = "instructions cut"
	LostKeyword      = "keyword removed"
)

// Loss is one way in which the model got less than the server listed.
type Loss struct {
	Kind string `json:"kind" mask:"no"`
	// Keyword is set for LostKeyword.
	Keyword string `json:"keyword,omitzero"`
	// Count is how often it happened, and Example says where first.
	Count   int    `json:"count"`
	Example string `json:"example"`
	// Kept is how many characters arrive of the first text that is cut.
	Kept *int `json:"kept,omitzero"`
}

// HostResult is what arrived of the result of one named call.
type HostResult struct {
	Tool string `json:"tool"`
	// Error says why nothing did.
	Error    string `json:"error,omitzero"`
	*Arrival `json:",inline"`
}

// Arrival is a result as the model got it.
type Arrival struct {
	Tokens int `json:"tokens"`
	// Form is FormText, FormStructured or FormBoth.
	Form string `json:"form" mask:"no"`
	// KeptPercent is how much of that form is in the request. InFile is true if the host wrote the result to a file.
	Cut         bool    `json:"cut"`
	KeptPercent float64 `json:"kept_percent"`
	InFile      bool    `json:"in_file,omitzero"`
	// PictureArrives is set for a result that has an image. A provider counts that in its own way, so it is not in Tokens.
	PictureArrives *bool `json:"picture_arrives,omitzero"`
}

// HostKey tells a host's run from the target's others: by its id, and by its version too if it was run at several.
func (t *Target) HostKey(run HostRun) string {
	if slices.ContainsFunc(t.Hosts, func(other HostRun) bool { return other.Host == run.Host && other.Version != run.Version }) {
		return run.Host + "@" + run.Version
	}
	return run.Host
}

// MetricHostFirst, followed by a HostKey, is the metric of what a server adds to that host's first request.
const MetricHostFirst = "host_tokens:"
