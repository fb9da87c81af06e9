package record

import (
	"fmt"
	"strings"
)

// Rendering is the token count of a tool list in the format that one model receives.
type Rendering struct {
	Model string `json:"model"`
	// Tokens is absent if the model could not be counted, and Error then says why.
	Tokens *int   `json:"tokens,omitzero"`
	Error  string `json:"error,omitzero"`
	// SentTo is the host name of the API that the tool list was sent to, in this run or when the count was cached.
	SentTo string `json:"sent_to,omitzero"`
	// RemovableTokens is what the safe savings would remove for this model. It is not requested from a provider's API.
	RemovableTokens *int `json:"removable_tokens,omitzero"`
	// ByTool and Unseen are only set for gpt-oss. The tools add up to Tokens, apart from the lines that enclose them.
	ByTool map[string]int `json:"by_tool,omitempty"`
	Unseen []Unseen       `json:"unseen,omitempty"`
}

// Unseen is a schema keyword that the model does not see. It is dropped Count times, out of Of uses.
type Unseen struct {
	Keyword string `json:"keyword"`
	Count   int    `json:"count"`
	Of      int    `json:"of"`
	// Places has the first few places, each as a tool's name and a path.
	Places []string `json:"places"`
}

// Rendering returns the count for a model, or nil. The receiver may be nil.
func (t *Tools) Rendering(model string) *Rendering {
	if t == nil {
		return nil
	}
	for i := range t.Rendered {
		if t.Rendered[i].Model == model {
			return &t.Rendered[i]
		}
	}
	return nil
}

// Refusals is the result of checking a tool list against the providers' and clients' rules as of the date RulesOf.
type Refusals struct {
	RulesOf string `json:"rules_of" mask:"no"`
	// ToolsBy is the number of tools that each provider or client rejects.
	ToolsBy map[string]int `json:"tools_by" mask:"no"`
	// Faults has the first 1,000 problems.
	Faults []Refusal `json:"faults"`
}

// Refusal is a problem for which a tool would be rejected. If Tool is empty, the problem is with the whole tool list.
type Refusal struct {
	// ID is the id of the matching warning.
	ID    string   `json:"id" mask:"no"`
	Tool  string   `json:"tool,omitzero"`
	Path  string   `json:"path"`
	Fault string   `json:"fault"`
	By    []string `json:"by" mask:"no"`
	Edit  string   `json:"edit"`
	// Allowed is true if the problem is new in a comparison, and --allow-breaking accepts it.
	Allowed bool `json:"allowed,omitzero"`
}

// Name returns the value of --allow-breaking that accepts only this problem.
func (r Refusal) Name() string { return strings.TrimPrefix(r.Tool+":"+r.ID, ":") }

// String describes the problem and its fix, without a final period.
func (r Refusal) String() string {
	where := r.Path
	if r.Tool != "" {
		where = r.Tool + " at " + r.Path
	}
	who := strings.Join(r.By, ", ")
	if last := len(r.By) - 1; last > 0 {
		who = strings.Join(r.By[:last], ", ") + " and " + r.By[last]
	}
	return fmt.Sprintf("%s %s, which is reported to be rejected by %s; %s", where, r.Fault, who, r.Edit)
}
