package record

// Goal is a number of tokens sent to the model that a tool list should get down to.
type Goal struct {
	Tokens int `json:"tokens"`
	// TurnOff has the tools that reach the goal if a user turns them off, with no change to the server. They leave RemainingTokens.
	TurnOff         []string `json:"turn_off,omitempty"`
	RemainingTokens int      `json:"remaining_tokens"`
	// Keep has the tools that stay on.
	Keep []string `json:"keep,omitempty"`
	// Host is the id of the user's host, and Server is the server's name in that host's config, if they are known.
	Host   string `json:"host,omitzero" mask:"no"`
	Server string `json:"server,omitzero"`
}

// The kinds of step in a plan, in the order in which they are taken.
const (
	StepSafe         = "safe"
	StepUnused       = "unused-tools"
	StepRepeated     = "repeated-text"
	StepDescriptions = "descriptions"
	StepSchemas      = "schemas"
	StepGroup        = "group"
)

// PlanStep is one step toward a goal.
type PlanStep struct {
	Kind   string `json:"kind" mask:"no"`
	Action string `json:"action"`
	// RemainingTokens is the tokens sent to the model after this step and all those before it.
	RemainingTokens int `json:"remaining_tokens"`
	// Tools has the tools that the step removes.
	Tools []string `json:"tools,omitempty"`
	// Edits has the places that the step changes, with the largest saving first.
	Edits []PlanEdit `json:"edits,omitempty"`
}

// PlanEdit is a place in a tool definition that a step changes.
type PlanEdit struct {
	Description `json:",inline"`
	// Text is the text to remove, or the description to shorten. It is whole, because part of a secret could not be masked.
	Text string `json:"text,omitzero"`
	// Copies is the number of places that have the same text. Tokens is the saving in all of them together.
	Copies int `json:"copies"`
}
