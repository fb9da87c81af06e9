package record

// Action is something that a review finds worth doing about a target.
type Action struct {
	ID      string `json:"id" mask:"no"`
	Message string `json:"message"`
	// Command proves the gain, or shows what to change.
	Command string `json:"command,omitzero"`
	// SavesTokens, of those passed on, and SavesBytes are absent unless the gain was counted.
	SavesTokens int   `json:"saves_tokens,omitzero"`
	SavesBytes  int64 `json:"saves_bytes,omitzero"`
	// Priority only orders the actions of a run, the highest first.
	Priority float64 `json:"priority"`
}

// ActionNoTools is the only action of a server that lists nothing. Its review cannot pass.
const ActionNoTools = "no-tools"
