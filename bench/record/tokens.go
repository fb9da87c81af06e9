package record

import (
	"slices"

	"github.com/go-json-experiment/json/jsontext"
)

// Listing is the weight of a list of definitions. Tokens is the sum over Items, and also over ByKey.
type Listing struct {
	Count  int            `json:"count"`
	Tokens int            `json:"tokens"`
	ByKey  map[string]int `json:"by_key"`
	Items  []Item         `json:"items,omitempty"`
}

// Tools is the weight of a server's catalogue.
type Tools struct {
	Listing
	// ModelTokens counts name, description and inputSchema alone, which is what hosts pass on.
	ModelTokens int `json:"model_tokens"`
	// DeferredTokens counts the names and the instructions, which is what a deferring host loads first.
	DeferredTokens int `json:"deferred_tokens"`
	// RemovableTokens is the sum of the safe savings.
	RemovableTokens int      `json:"removable_tokens"`
	Savings         []Saving `json:"savings,omitempty"`
	// RemovableModelTokens is the same within ModelTokens. The first release did not count it.
	RemovableModelTokens *int `json:"removable_model_tokens,omitzero"`
	// SDK is python, typescript or go, if that is known.
	SDK string `json:"sdk,omitzero" mask:"no"`
	// ServerClass is FastMCP or MCPServer, if a Python server's source shows which it is made of.
	ServerClass string `json:"server_class,omitzero" mask:"no"`
	// Descriptions are the heaviest that were found in the server's source.
	Descriptions []Description `json:"descriptions,omitempty"`
	// ByRule is set where the target has a host whose way with tools is known.
	ByRule *HostRule `json:"by_rule,omitzero"`
	// Rendered has the count for each model that was named.
	Rendered []Rendering `json:"rendered,omitempty"`
	// LeftOut counts the tools that a filter kept out of all these figures.
	LeftOut int `json:"left_out,omitzero"`
	// LeftOutNames names them. The first two releases did not.
	LeftOutNames []string `json:"left_out_names,omitempty"`
	// Incomplete is true of a saved reply that is only a page of its list.
	Incomplete bool `json:"incomplete,omitzero"`
	// Varies is set if the list differed between launches. All else here is of the usual list.
	Varies *Variation `json:"varies,omitzero"`
}

// HostRule is what a host loads first of a server's tools and instructions, counted by its rule and without running it.
type HostRule struct {
	Host   string `json:"host" mask:"no"`
	Tokens int    `json:"tokens"`
	// Defers is true if a tool's definition joins the conversation only when it is used.
	Defers bool `json:"defers,omitzero"`
}

// Description is one of a tool or an argument, with the file and line where it is written.
type Description struct {
	Tool   string `json:"tool"`
	Path   string `json:"path"`
	Tokens int    `json:"tokens"`
	Source string `json:"source"`
}

// Variation is the range of the lists that a server gave.
type Variation struct {
	Launches int `json:"launches"`
	// Lists counts the different lists, and Empty the launches that listed no tools.
	Lists     int `json:"lists"`
	Empty     int `json:"empty"`
	MinTools  int `json:"min_tools"`
	MaxTools  int `json:"max_tools"`
	MinTokens int `json:"min_tokens"`
	MaxTokens int `json:"max_tokens"`
	// MaxToolTokens is the heaviest tool of any list.
	MaxToolTokens int `json:"max_tool_tokens"`
}

// Item is one definition of a tool, resource or prompt.
type Item struct {
	Name        string         `json:"name"`
	Tokens      int            `json:"tokens"`
	ModelTokens int            `json:"model_tokens,omitzero"`
	ByKey       map[string]int `json:"by_key"`
	Definition  jsontext.Value `json:"definition,omitzero"`
	// Paths is kept for the heaviest tools and those asked for.
	Paths []Path `json:"paths,omitempty"`
}

// Text is decoded text that a model would read, white space included.
type Text struct {
	Characters int    `json:"characters"`
	Tokens     int    `json:"tokens"`
	Text       string `json:"text"`
}

// What a payload answers.
const (
	KindResource = "resource" // a listed resource was read
	KindCall     = "call"     // the user named a tool to call
	KindProbe    = "probe"    // something that does not exist was asked for
)

// What came back.
const (
	OutcomeResult        = "result"
	OutcomeToolError     = "tool error"
	OutcomeProtocolError = "protocol error"
	OutcomeNoReply       = "no reply"
	OutcomeNeedsInput    = "asks for input"
)

// The forms of a result: its text, its structuredContent, or both. Hosts differ in which they give the model.
const (
	FormText       = "text"
	FormStructured = "structured"
	FormBoth       = "both"
	// FormHeavier is only a rule: each result counts as the heavier of its two forms.
	FormHeavier = "heavier"
)

// PathTokens is the weight of one JSON path in a result, summed over the items of its arrays.
type PathTokens struct {
	Path   string `json:"path"`
	Tokens int    `json:"tokens"`
}

// Payload is the reply to one read or call.
type Payload struct {
	Kind    string `json:"kind" mask:"no"`
	Name    string `json:"name"`
	Outcome string `json:"outcome" mask:"no"`
	// ErrorExpected is true of a call whose expectation asks for an error.
	ErrorExpected bool `json:"error_expected,omitzero"`
	// Body is absent when there was no reply.
	Body *Text `json:"body,omitzero"`
	// Form says which form Body is, for a result that has structuredContent.
	Form string `json:"form,omitzero" mask:"no"`
	// ByPath sums to the tokens of Body, the heaviest first. A result without JSON has none.
	ByPath []PathTokens `json:"by_path,omitempty"`
	// BinaryBytes is the decoded size of images, audio and blobs, which are not counted as tokens.
	BinaryBytes int `json:"binary_bytes,omitzero"`
	// EnvelopeTokens counts the whole result or error as compact JSON, less binary data, and is the sum over ByKey.
	EnvelopeTokens int            `json:"envelope_tokens,omitzero"`
	ByKey          map[string]int `json:"by_key,omitempty"`
	Envelope       jsontext.Value `json:"envelope,omitzero"`
	Disclosure     *Disclosure    `json:"disclosure,omitzero" mask:"no"`
	Savings        []Saving       `json:"savings,omitempty"`
}

// Failed reports whether the reply is an error of either kind.
func (p *Payload) Failed() bool {
	return p.Outcome == OutcomeToolError || p.Outcome == OutcomeProtocolError
}

// Definitions are those of the items, in order.
func (l *Listing) Definitions() []jsontext.Value {
	definitions := make([]jsontext.Value, len(l.Items))
	for i, item := range l.Items {
		definitions[i] = item.Definition
	}
	return definitions
}

// FoldPaths keeps the first paths and sums the rest into one.
func FoldPaths(paths []PathTokens, most int) []PathTokens {
	if len(paths) <= most+1 {
		return paths
	}
	rest := PathTokens{Path: OtherPaths}
	for _, path := range paths[most:] {
		rest.Tokens += path.Tokens
	}
	return append(slices.Clone(paths[:most]), rest)
}

// OtherPaths stands for those that FoldPaths has summed.
const OtherPaths = "(other paths)"
