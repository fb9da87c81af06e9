package record

import (
	"cmp"
	"slices"

	"github.com/mcpfine/mcpfine/internal/show"
)

// Session is the named calls, played in order on a fresh server.
type Session struct {
	// Tokens is what the conversation holds at the end: CatalogueTokens, and each step's arguments and result.
	Tokens int `json:"tokens"`
	// CatalogueTokens counts what hosts pass on of the tools, and the instructions. Under a host that defers tools, it has
	// only the definitions that were used.
	CatalogueTokens int    `json:"catalogue_tokens"`
	Steps           []Step `json:"steps"`
	// Latency is that of all the steps together. A log of tap has none.
	Latency *Timing `json:"latency,omitzero"`
	// FirstCallExtra is how much longer the first call took than the same call made again at the end.
	FirstCallExtra *TimeDifference `json:"first_call_extra,omitzero"`
}

// Step is one call of a session.
type Step struct {
	Tool string `json:"tool"`
	// Outcome is a payload's. It is a failure if the step failed in any round.
	Outcome  string  `json:"outcome" mask:"no"`
	MedianMS float64 `json:"median_ms"`
	Latency  *Timing `json:"latency,omitzero"`
	// Tokens is the result's in the median round, and MinTokens and MaxTokens its range.
	Tokens         int `json:"tokens"`
	MinTokens      int `json:"min_tokens"`
	MaxTokens      int `json:"max_tokens"`
	ArgumentTokens int `json:"argument_tokens"`
	// BinaryBytes is the most of images, audio and blobs in any round. They are in no count of tokens.
	BinaryBytes int `json:"binary_bytes,omitzero"`
	// ErrorExpected is true if the call's expectation asks for an error.
	ErrorExpected bool `json:"error_expected,omitzero"`
}

// FailedCall names the first call, in the session or beside it, that gave no result though none but a result was expected.
func (t *Target) FailedCall() string {
	for _, step := range cmp.Or(t.Session, &Session{}).Steps {
		if step.Outcome != OutcomeResult && !step.ErrorExpected {
			return step.Tool
		}
	}
	for _, p := range t.Payloads {
		if p.Kind == KindCall && p.Outcome != OutcomeResult && !p.ErrorExpected {
			return p.Name
		}
	}
	return ""
}

// NewSession sums the steps with a target's catalogue, as far as that is known.
func NewSession(t *Target, steps []Step) *Session {
	s := &Session{Steps: steps, CatalogueTokens: t.catalogueTokens(steps)}
	s.Tokens = s.CatalogueTokens
	for _, step := range steps {
		s.Tokens += step.ArgumentTokens + step.Tokens
	}
	return s
}

func (t *Target) catalogueTokens(steps []Step) int {
	tools := cmp.Or(t.Tools, &Tools{})
	if tools.ByRule == nil {
		return tools.ModelTokens + cmp.Or(t.Instructions, &Text{}).Tokens
	}
	tokens := tools.ByRule.Tokens
	for _, item := range tools.Items {
		if tools.ByRule.Defers && slices.ContainsFunc(steps, func(step Step) bool { return step.Tool == item.Name }) {
			tokens += item.ModelTokens
		}
	}
	return tokens
}

// ErrorOf quotes what a tool said in place of a result, in brackets and after a space. It is empty if nothing is known.
func (t *Target) ErrorOf(tool string) string {
	for _, p := range t.Payloads {
		if p.Kind == KindCall && p.Name == tool && p.Failed() && p.Body != nil && p.Body.Text != "" {
			return ` (it said "` + show.Clip(show.SingleSpaced(p.Body.Text), 200) + `")`
		}
	}
	return ""
}
