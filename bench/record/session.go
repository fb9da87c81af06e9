package record

import (
	"slices"

	"github.com/mcpfine/mcpfine/internal/show"
)

// Session is a sequence of tool calls, made in order on a newly started server.
type Session struct {
	// Tokens is the size of the conversation at the end: CatalogueTokens, plus each step's arguments and result.
	Tokens int `json:"tokens"`
	// CatalogueTokens counts the tool definitions that are sent to the model, and the instructions. For a host with tool search,
	// it only includes the definitions of the tools that were used.
	CatalogueTokens int    `json:"catalogue_tokens"`
	Steps           []Step `json:"steps"`
	// Latency is the total for all steps. It is absent for a tap log.
	Latency *Timing `json:"latency,omitzero"`
	// FirstCallExtra is how much longer the first call took than the same call made again at the end.
	FirstCallExtra *TimeDifference `json:"first_call_extra,omitzero"`
}

// Step is one call of a session.
type Step struct {
	Tool string `json:"tool"`
	// Outcome has the same values as Payload.Outcome. It is a failure if the step failed in any round.
	Outcome  string  `json:"outcome" mask:"no"`
	MedianMS float64 `json:"median_ms"`
	Latency  *Timing `json:"latency,omitzero"`
	// Tokens is the size of the result in the median round, and MinTokens and MaxTokens are its range.
	Tokens         int `json:"tokens"`
	MinTokens      int `json:"min_tokens"`
	MaxTokens      int `json:"max_tokens"`
	ArgumentTokens int `json:"argument_tokens"`
	// BinaryBytes is the largest size of images, audio and blobs in any round. They are not included in any token count.
	BinaryBytes int `json:"binary_bytes,omitzero"`
	// ErrorExpected is true if the user expected the call to return an error.
	ErrorExpected bool `json:"error_expected,omitzero"`
	// Requests has the step's requests to its backend, from a round with the median number. It is absent unless they were replayed.
	// MaxRequests is the largest number in any round.
	Requests    []Request `json:"requests,omitzero"`
	MaxRequests int       `json:"max_requests,omitzero"`
	// RepeatRequests and MaxRepeatRequests are the same for the first step when it is repeated at the end, where a cache can help.
	RepeatRequests    []Request `json:"repeat_requests,omitzero"`
	MaxRepeatRequests int       `json:"max_repeat_requests,omitzero"`
}

// FailedCall returns the name of the first tool whose call failed unexpectedly, inside or outside the session, or "".
func (t *Target) FailedCall() string {
	if t.Session != nil {
		for _, step := range t.Session.Steps {
			if step.Outcome != OutcomeResult && !step.ErrorExpected {
				return step.Tool
			}
		}
	}
	for _, p := range t.Payloads {
		if p.Kind == KindCall && p.Outcome != OutcomeResult && !p.ErrorExpected {
			return p.Name
		}
	}
	return ""
}

// NewSession returns a session whose tokens are those of the steps plus the target's tool list, if that is known.
func NewSession(t *Target, steps []Step) *Session {
	s := &Session{Steps: steps, CatalogueTokens: t.toolListTokens(steps)}
	s.Tokens = s.CatalogueTokens
	for _, step := range steps {
		s.Tokens += step.ArgumentTokens + step.Tokens
	}
	return s
}

func (t *Target) toolListTokens(steps []Step) (tokens int) {
	tools := t.Tools
	if tools == nil || tools.ByRule == nil {
		if tools != nil {
			tokens += tools.ModelTokens
		}
		if t.Instructions != nil {
			tokens += t.Instructions.Tokens
		}
		return tokens
	}
	tokens = tools.ByRule.Tokens
	for _, item := range tools.Items {
		if tools.ByRule.Defers && slices.ContainsFunc(steps, func(step Step) bool { return step.Tool == item.Name }) {
			tokens += item.ModelTokens
		}
	}
	return tokens
}

// ErrorOf returns a tool's error message in parentheses, with a leading space, or "" if none was recorded.
func (t *Target) ErrorOf(tool string) string {
	for _, p := range t.Payloads {
		if p.Kind == KindCall && p.Name == tool && p.Failed() && p.Body != nil && p.Body.Text != "" {
			return ` (the error was "` + show.Clip(show.SingleSpaced(p.Body.Text), 200) + `")`
		}
	}
	return ""
}
