package record

// Skip is the third outcome of a check, beside Pass and Fail.
const Skip = "skip"

// How firmly the specification asks for something.
const (
	Must   = "MUST"
	Should = "SHOULD"
	Info   = "INFO"
)

// Check is one probe, over the eras that the server speaks. The detail and evidence are from its worst era.
type Check struct {
	ID      string `json:"id" mask:"no"`
	Outcome string `json:"outcome" mask:"no"`
	Level   string `json:"level" mask:"no"`
	Rule    string `json:"rule" mask:"no"`
	// Eras has the outcome in each era that it ran in.
	Eras    map[string]string `json:"eras,omitempty" mask:"no"`
	Detail  string            `json:"detail,omitzero"`
	Request string            `json:"request,omitzero"`
	Reply   string            `json:"reply,omitzero"`
	Fix     string            `json:"fix,omitzero" mask:"no"`
	// CausedBy names the SDK and its version, if the failure is that SDK's default behavior.
	CausedBy string `json:"caused_by,omitzero"`
	// Allowed marks a failure on the allow-list, and Blocking one that fails the command.
	Allowed  bool `json:"allowed,omitzero"`
	Blocking bool `json:"blocking,omitzero"`
	// Old marks a failure that the base of a comparison has too.
	Old bool `json:"old,omitzero"`
}

// Behaviour is what check saw, beside its verdicts.
type Behaviour struct {
	// Facts are the target's column of the era matrix.
	Facts  []Fact     `json:"facts,omitempty"`
	Stdout *Stdout    `json:"stdout,omitzero"`
	Ladder []Rung     `json:"ladder,omitempty"`
	Calls  []Sequence `json:"calls,omitempty"`
	// Works has Pass, Fail or Skip for connects, lists, calls and correct.
	Works map[string]string `json:"works" mask:"no"`
}

// Fact is one observation that is neither right nor wrong.
type Fact struct {
	Question string `json:"question" mask:"no"`
	Answer   string `json:"answer"`
}

// Stdout is the text that is no MCP, and what it does to a strict client.
type Stdout struct {
	Stray []StrayText `json:"stray,omitempty"`
	// StrictClient is "survives", or the error of the go-sdk's client.
	StrictClient string `json:"strict_client"`
}

// StrayText is the stray lines of one moment in a server's life.
type StrayText struct {
	When   string `json:"when" mask:"no"`
	Lines  int    `json:"lines"`
	Sample string `json:"sample"`
}

// Rung is the answer to one kind of bearer token. Status is absent if there was no such token to send.
type Rung struct {
	Token  string `json:"token" mask:"no"`
	Status int    `json:"status,omitzero"`
	// Challenge holds the parameters of WWW-Authenticate.
	Challenge map[string]string `json:"challenge,omitempty"`
}

// Sequence is the answers to one named call, repeated.
type Sequence struct {
	Tool    string   `json:"tool"`
	Era     string   `json:"era" mask:"no"`
	Answers []string `json:"answers"`
	Failed  bool     `json:"failed,omitzero"`
	// Correct is absent if no answer was expected.
	Correct *bool `json:"correct,omitzero"`
}

// What an error tells the model.
const (
	Leaks       = "leaks"
	SaysNothing = "says nothing useful"
	Helps       = "helps"
)

// Disclosure judges an error's text by patterns, so it is a lead and not a proof.
type Disclosure struct {
	Verdict string   `json:"verdict"`
	Leaks   []string `json:"leaks,omitempty"`
}
