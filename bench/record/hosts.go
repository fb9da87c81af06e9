package record

import (
	"slices"

	"github.com/go-json-experiment/json/jsontext"
)

// HostRun describes what one real host sent to a scripted model for a server. Tokens are counted on the JSON of the host's requests.
type HostRun struct {
	// Host is the id used by --host, and Model is the model that the host requested.
	Host    string `json:"host" mask:"no"`
	Version string `json:"version" mask:"no"`
	Model   string `json:"model,omitzero"`
	// Error says why the host was not measured.
	Error string `json:"error,omitzero"`
	// Enclosed is true if the host ran in a private network that had only the mock model and the mock server.
	Enclosed bool `json:"enclosed,omitzero"`

	// FirstTokens is what the server adds to the first request, compared with a server that has no tools.
	FirstTokens *int `json:"first_tokens,omitzero"`
	// FetchedTokens is the same figure after the model has loaded FetchedTool. Both are only set for hosts with tool search.
	FetchedTokens *int         `json:"fetched_tokens,omitzero"`
	FetchedTool   string       `json:"fetched_tool,omitzero"`
	Losses        []Loss       `json:"losses,omitempty"`
	Results       []HostResult `json:"results,omitempty"`
	// Search is set for a host with tool search.
	Search *Search `json:"search,omitzero"`

	// Requests has each request by the event that it followed. They contain the host's own prompt, so they are saved outside the record.
	Requests map[string]jsontext.Value `json:"-"`
}

// Search describes how well a host's tool search finds a server's tools.
type Search struct {
	// Model is the model that the host was configured with for the search.
	Model string `json:"model,omitzero"`
	// Error says why the search was not measured.
	Error string `json:"error,omitzero"`
	// File is the file with the queries. Without it, each query is a tool's own name in words.
	File string `json:"file,omitzero"`
	// Queries is the number of queries. Found counts those that returned their tool, and First those that returned it first.
	Queries int `json:"queries"`
	Found   int `json:"found"`
	First   int `json:"first"`
	// Hits has the queries from the file that returned their tool, so that a later run can be compared with this one.
	Hits   []Query `json:"hits,omitempty"`
	Missed []Miss  `json:"missed"`
}

// Query is what a model searches for, and the tool that it should find.
type Query struct {
	Query string `json:"query"`
	Tool  string `json:"tool"`
}

// Miss is a query that did not return its tool.
type Miss struct {
	Query `json:",inline"`
	// Returned has the tools that the search returned instead.
	Returned []string `json:"returned"`
	// Add has the words of the query that the tool's description lacks, rarest first.
	Add []string `json:"add,omitempty"`
	// NotOffered is true if the server does not list the tool, or the host hides it.
	NotOffered bool `json:"not_offered,omitzero"`
	// InBase says what the same query did in the base of a comparison.
	InBase string `json:"in_base,omitzero" mask:"no"`
}

// The values of Miss.InBase.
const (
	SearchFound      = "found"
	SearchMissed     = "missed"
	SearchNotOffered = "not offered"
	SearchNotAsked   = "not asked"
)

// The kinds of loss.
const (
	LostTool         = "tool dropped"
	LostName         = "name shortened"
	LostDescription  = "description cut"
	LostInstructions = "instructions cut"
	LostKeyword      = "keyword removed"
)

// Loss is one way in which the model received less than the server listed.
type Loss struct {
	Kind string `json:"kind" mask:"no"`
	// Keyword is set for LostKeyword.
	Keyword string `json:"keyword,omitzero"`
	// Count is the number of times that it happened, and Example is the first place.
	Count   int    `json:"count"`
	Example string `json:"example"`
	// Kept is the number of characters that remain of the first truncated text.
	Kept *int `json:"kept,omitzero"`
}

// HostResult describes how the result of one tool call reached the model.
type HostResult struct {
	Tool string `json:"tool"`
	// Error says why the result did not reach the model.
	Error    string `json:"error,omitzero"`
	*Arrival `json:",inline"`
}

// Arrival describes a result as the model received it.
type Arrival struct {
	Tokens int `json:"tokens"`
	// Form is FormText, FormStructured or FormBoth.
	Form string `json:"form" mask:"no"`
	// KeptPercent is the share of that form that is in the request. InFile is true if the host wrote the result to a file.
	Cut         bool    `json:"cut"`
	KeptPercent float64 `json:"kept_percent"`
	InFile      bool    `json:"in_file,omitzero"`
	// PictureArrives is set for a result that has an image. Providers count images in their own ways, so Tokens excludes it.
	PictureArrives *bool `json:"picture_arrives,omitzero"`
}

// HostKey identifies a host's run within the target: the host's id, plus its version if several versions were run.
func (t *Target) HostKey(run HostRun) string {
	if slices.ContainsFunc(t.Hosts, func(other HostRun) bool { return other.Host == run.Host && other.Version != run.Version }) {
		return run.Host + "@" + run.Version
	}
	return run.Host
}

// MetricHostFirst is a prefix. Followed by a HostKey, it is the tokens that a server adds to that host's first request.
const MetricHostFirst = "host_tokens:"
