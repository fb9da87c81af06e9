package record

// Skip is the outcome of a check that was not tested. The other outcomes are Pass and Fail.
const Skip = "skip"

// The requirement levels of the specification.
const (
	Must   = "MUST"
	Should = "SHOULD"
	Info   = "INFO"
)

// Check is the result of one check across the protocol versions that the server supports. The evidence is from the worst result.
type Check struct {
	ID      string `json:"id" mask:"no"`
	Outcome string `json:"outcome" mask:"no"`
	Level   string `json:"level" mask:"no"`
	Rule    string `json:"rule" mask:"no"`
	// Eras has the outcome for each protocol version, "legacy" or "modern", in which the check ran.
	Eras    map[string]string `json:"eras,omitempty" mask:"no"`
	Detail  string            `json:"detail,omitzero"`
	Request string            `json:"request,omitzero"`
	Reply   string            `json:"reply,omitzero"`
	Fix     string            `json:"fix,omitzero" mask:"no"`
	// CausedBy names the SDK and its version, if the failure is that SDK's default behavior.
	CausedBy string `json:"caused_by,omitzero"`
	// Allowed marks a failure that --allow accepts, and Blocking marks a failure that fails the command.
	Allowed  bool `json:"allowed,omitzero"`
	Blocking bool `json:"blocking,omitzero"`
	// Old marks a failure that the base of a comparison also has.
	Old bool `json:"old,omitzero"`
}

// Behaviour holds what check observed, in addition to the results of the checks.
type Behaviour struct {
	// Facts are the target's column in the table of behavior by protocol version.
	Facts  []Fact     `json:"facts,omitempty"`
	Stdout *Stdout    `json:"stdout,omitzero"`
	Ladder []Rung     `json:"ladder,omitempty"`
	Calls  []Sequence `json:"calls,omitempty"`
	// Works has Pass, Fail or Skip for each of "connects", "lists", "calls" and "correct".
	Works map[string]string `json:"works" mask:"no"`
}

// Fact is an observation about a server that is neither a pass nor a failure.
type Fact struct {
	Question string `json:"question" mask:"no"`
	Answer   string `json:"answer"`
}

// Stdout describes the server's output that is not MCP, and its effect on a strict client.
type Stdout struct {
	Stray []StrayText `json:"stray,omitempty"`
	// StrictClient is "survives", or the error that the go-sdk client returned.
	StrictClient string `json:"strict_client"`
}

// StrayText describes the non-MCP lines that a server printed during one phase, such as startup.
type StrayText struct {
	When   string `json:"when" mask:"no"`
	Lines  int    `json:"lines"`
	Sample string `json:"sample"`
}

// Rung is the server's response to one kind of bearer token. Status is absent if mcpfine had no such token to send.
type Rung struct {
	Token  string `json:"token" mask:"no"`
	Status int    `json:"status,omitzero"`
	// Challenge holds the parameters of WWW-Authenticate.
	Challenge map[string]string `json:"challenge,omitempty"`
}

// Sequence holds the results of repeating one tool call.
type Sequence struct {
	Tool    string   `json:"tool"`
	Era     string   `json:"era" mask:"no"`
	Answers []string `json:"answers"`
	Failed  bool     `json:"failed,omitzero"`
	// Correct is absent if the user gave no expected result.
	Correct *bool `json:"correct,omitzero"`
}

// The assessments of an error message, from the model's point of view.
const (
	Leaks       = "leaks"
	SaysNothing = "says nothing useful"
	Helps       = "helps"
)

// Disclosure assesses an error message by pattern matching, so it is a hint and not proof.
type Disclosure struct {
	Verdict string   `json:"verdict"`
	Leaks   []string `json:"leaks,omitempty"`
}
