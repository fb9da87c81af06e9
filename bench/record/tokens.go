package record

import (
	"slices"

	"github.com/go-json-experiment/json/jsontext"
)

// Listing is the token count of a list of definitions. Tokens is the sum over Items, and also over ByKey.
type Listing struct {
	Count  int            `json:"count"`
	Tokens int            `json:"tokens"`
	ByKey  map[string]int `json:"by_key"`
	Items  []Item         `json:"items,omitempty"`
}

// Tools is the token count of a server's tool list.
type Tools struct {
	Listing
	// ModelTokens counts only name, description and inputSchema, which hosts send to the model.
	ModelTokens int `json:"model_tokens"`
	// DeferredTokens counts the names and the instructions, which a host with tool search sends up front.
	DeferredTokens int `json:"deferred_tokens"`
	// RemovableTokens is the sum of the safe savings.
	RemovableTokens int      `json:"removable_tokens"`
	Savings         []Saving `json:"savings,omitempty"`
	// RemovableModelTokens is the same within ModelTokens. The first release did not count it.
	RemovableModelTokens *int `json:"removable_model_tokens,omitzero"`
	// IconBytes is the size of the tools' icons. Hosts download them, and no model reads them.
	IconBytes int `json:"icon_bytes,omitzero"`
	// Goal is the number of tokens to reach with --goal, and Plan has the steps that lead there.
	Goal *Goal      `json:"goal,omitzero"`
	Plan []PlanStep `json:"plan,omitempty"`
	// SDK is python, typescript or go, if that is known.
	SDK string `json:"sdk,omitzero" mask:"no"`
	// ServerClass is FastMCP or MCPServer, if a Python server's source shows which class it uses.
	ServerClass string `json:"server_class,omitzero" mask:"no"`
	// Descriptions has the longest descriptions that were found in the server's source.
	Descriptions []Description `json:"descriptions,omitempty"`
	// ByRule is set if mcpfine knows how the target's host presents tools.
	ByRule *HostRule `json:"by_rule,omitzero"`
	// Rendered has the count for each model that was named.
	Rendered []Rendering `json:"rendered,omitempty"`
	// LeftOut is the number of tools that a filter excluded from all these figures.
	LeftOut int `json:"left_out,omitzero"`
	// LeftOutNames has their names. The first two releases did not record them.
	LeftOutNames []string `json:"left_out_names,omitempty"`
	// Incomplete is true for a saved response that is only one page of the list.
	Incomplete bool `json:"incomplete,omitzero"`
	// Varies is set if the list differed between launches. The other fields then describe the most common list.
	Varies *Variation `json:"varies,omitzero"`
}

// HostRule is what a host sends up front of a server's tools and instructions. It is calculated without running the host.
type HostRule struct {
	Host   string `json:"host" mask:"no"`
	Tokens int    `json:"tokens"`
	// Defers is true if the host only adds a tool's definition to the conversation when the tool is used.
	Defers bool `json:"defers,omitzero"`
}

// Description is the description of a tool or an argument, with the file and line that define it.
type Description struct {
	Tool   string `json:"tool"`
	Path   string `json:"path"`
	Tokens int    `json:"tokens"`
	Source string `json:"source,omitzero"`
}

// Variation describes how a server's tool list varied between launches.
type Variation struct {
	Launches int `json:"launches"`
	// Lists counts the different lists, and Empty the launches that listed no tools.
	Lists     int `json:"lists"`
	Empty     int `json:"empty"`
	MinTools  int `json:"min_tools"`
	MaxTools  int `json:"max_tools"`
	MinTokens int `json:"min_tokens"`
	MaxTokens int `json:"max_tokens"`
	// MaxToolTokens is the size of the largest tool in any of the lists.
	MaxToolTokens int `json:"max_tool_tokens"`
	// MaxModelTokens is the most tokens that any of the lists sends to the model.
	MaxModelTokens int `json:"max_model_tokens,omitzero"`
}

// Item is one definition of a tool, resource or prompt.
type Item struct {
	Name        string         `json:"name"`
	Tokens      int            `json:"tokens"`
	ModelTokens int            `json:"model_tokens,omitzero"`
	ByKey       map[string]int `json:"by_key"`
	Definition  jsontext.Value `json:"definition,omitzero"`
	// AppOnly is true for a tool that only an MCP App may call. Some hosts hide such a tool from the model.
	AppOnly bool `json:"app_only,omitzero"`
	// Paths is only stored for the largest tools, and for those that the user asked about.
	Paths []Path `json:"paths,omitempty"`
}

// Text is decoded text as a model would read it, including whitespace.
type Text struct {
	Characters int    `json:"characters"`
	Tokens     int    `json:"tokens"`
	Text       string `json:"text"`
}

// The kinds of request that produce a payload.
const (
	KindResource = "resource" // reading a listed resource
	KindCall     = "call"     // a tool call that the user gave
	KindProbe    = "probe"    // a request for something that does not exist
)

// The outcomes of a request.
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
	// FormHeavier is only used as a rule: each result is counted in the larger of its two forms.
	FormHeavier = "heavier"
)

// PathTokens is the token count of one JSON path in a result, summed over array items.
type PathTokens struct {
	Path   string `json:"path"`
	Tokens int    `json:"tokens"`
}

// Payload is the response to one resource read or tool call.
type Payload struct {
	Kind    string `json:"kind" mask:"no"`
	Name    string `json:"name"`
	Outcome string `json:"outcome" mask:"no"`
	// ErrorExpected is true if the user expected the call to return an error.
	ErrorExpected bool `json:"error_expected,omitzero"`
	// Body is absent when there was no reply.
	Body *Text `json:"body,omitzero"`
	// Form says which form Body is, for a result that has structuredContent.
	Form string `json:"form,omitzero" mask:"no"`
	// ByPath adds up to the tokens of Body, largest first. It is empty if the result is not JSON.
	ByPath []PathTokens `json:"by_path,omitempty"`
	// BinaryBytes is the decoded size of images, audio, blobs and ui:// resources, which are not counted as tokens.
	BinaryBytes int `json:"binary_bytes,omitzero"`
	// EnvelopeTokens counts the whole result or error as compact JSON, without binary data. It is the sum over ByKey.
	EnvelopeTokens int            `json:"envelope_tokens,omitzero"`
	ByKey          map[string]int `json:"by_key,omitempty"`
	Envelope       jsontext.Value `json:"envelope,omitzero"`
	Disclosure     *Disclosure    `json:"disclosure,omitzero" mask:"no"`
	Savings        []Saving       `json:"savings,omitempty"`
}

// Failed reports whether the response is a tool error or a protocol error.
func (p *Payload) Failed() bool {
	return p.Outcome == OutcomeToolError || p.Outcome == OutcomeProtocolError
}

// Definitions returns the items' definitions, in order.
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

// OtherPaths is the name of the entry in which FoldPaths sums up the rest.
const OtherPaths = "(other paths)"
