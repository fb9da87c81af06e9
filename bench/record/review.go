package record

// Action is a fix that review recommends for a target.
type Action struct {
	ID      string `json:"id" mask:"no"`
	Message string `json:"message"`
	// Command measures the saving, or shows what to change.
	Command string `json:"command,omitzero"`
	// SavesTokens counts tokens sent to the model. It and SavesBytes are absent unless the saving was counted.
	SavesTokens int   `json:"saves_tokens,omitzero"`
	SavesBytes  int64 `json:"saves_bytes,omitzero"`
	// Priority is only used to sort the actions, highest first.
	Priority float64 `json:"priority"`
}

// ActionNoTools is the only action for a server that lists nothing. The review of such a server cannot pass.
const ActionNoTools = "no-tools"
