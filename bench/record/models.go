package record

import (
	"fmt"
	"strings"
)

// Rendering is a catalogue as one model is given it.
type Rendering struct {
	Model string `json:"model"`
	// Tokens is absent if the model could not be counted, and Error then says why.
	Tokens *int   `json:"tokens,omitzero"`
	Error  string `json:"error,omitzero"`
	// SentTo is the host that was sent the catalogue, now or when the count was cached.
	SentTo string `json:"sent_to,omitzero"`
	// RemovableTokens is what the safe changes would spare this model. A provider is not asked for it.
	RemovableTokens *int `json:"removable_tokens,omitzero"`
	// ByTool and Unseen are known of gpt-oss alone. The tools sum to Tokens, but for the lines around them.
	ByTool map[string]int `json:"by_tool,omitempty"`
	Unseen []Unseen       `json:"unseen,omitempty"`
}

// Unseen is a keyword that the author wrote and the model is not shown: Count times, of all the times that it is written.
type Unseen struct {
	Keyword string `json:"keyword"`
	Count   int    `json:"count"`
	Of      int    `json:"of"`
	// Places holds the first few, each as a tool's name and a path.
	Places []string `json:"places"`
}

// Rendering is the count for a model, or nil. It is safe on a nil catalogue.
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

// Refusals is a catalogue held against the rules of some date.
type Refusals struct {
	RulesOf string `json:"rules_of" mask:"no"`
	// ToolsBy counts the tools that each provider or client refuses.
	ToolsBy map[string]int `json:"tools_by" mask:"no"`
	// Faults holds the first thousand.
	Faults []Refusal `json:"faults"`
}

// Refusal is one fault of one tool. Without a Tool it is of the whole catalogue.
type Refusal struct {
	// ID is that of its warning.
	ID    string   `json:"id" mask:"no"`
	Tool  string   `json:"tool,omitzero"`
	Path  string   `json:"path"`
	Fault string   `json:"fault"`
	By    []string `json:"by" mask:"no"`
	Edit  string   `json:"edit"`
	// Allowed is true of a new fault in a comparison that --allow-breaking names.
	Allowed bool `json:"allowed,omitzero"`
}

// Name is what --allow-breaking takes to accept this fault alone.
func (r Refusal) Name() string { return strings.TrimPrefix(r.Tool+":"+r.ID, ":") }

// String is the refusal as a sentence without its full stop.
func (r Refusal) String() string {
	where := r.Path
	if r.Tool != "" {
		where = r.Tool + " at " + r.Path
	}
	who := strings.Join(r.By, ", ")
	if last := len(r.By) - 1; last > 0 {
		who = strings.Join(r.By[:last], ", ") + " and " + r.By[last]
	}
	return fmt.Sprintf("%s %s, which is reportedly refused by %s; %s", where, r.Fault, who, r.Edit)
}
