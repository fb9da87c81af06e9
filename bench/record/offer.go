package record

import "github.com/go-json-experiment/json/jsontext"

// Offer is what one side of a comparison offers to one kind of client.
type Offer struct {
	Era string `json:"era" mask:"no"`
	// ToCapableClient is true if the client declared roots, sampling and elicitation.
	ToCapableClient bool `json:"to_capable_client,omitzero"`
	// Error says why this client could not list the tools.
	Error string `json:"error,omitzero"`
	// Versions lists the legacy protocol versions that the server accepts. Only one offer per target has it.
	Versions     []string       `json:"versions,omitempty" mask:"no"`
	Capabilities jsontext.Value `json:"capabilities,omitzero"`
	// Tools has the tools that are missing from Target.Tools or are defined differently there. Lacks names those that only it has.
	Tools []Item   `json:"tools,omitempty"`
	Lacks []string `json:"lacks,omitempty"`
}

// Client describes the kind of client, for use at the end of a sentence.
func (o Offer) Client() string {
	text := "in the " + o.Era + " protocol"
	if o.ToCapableClient {
		text += " with client capabilities"
	}
	return text
}

// HasOwnTools reports whether this client sees different tools from the client that was measured.
func (o Offer) HasOwnTools() bool { return len(o.Tools)+len(o.Lacks) > 0 }

// ToolsIn returns all the tools in an offer.
func (t *Target) ToolsIn(o Offer) (items []Item) {
	isReplaced := map[string]bool{}
	for _, name := range o.Lacks {
		isReplaced[name] = true
	}
	for _, item := range o.Tools {
		isReplaced[item.Name] = true
	}
	for _, item := range t.Tools.Items {
		if !isReplaced[item.Name] {
			items = append(items, item)
		}
	}
	return append(items, o.Tools...)
}

// OfferLike returns the target's offer to the same kind of client, or nil.
func (t *Target) OfferLike(other Offer) *Offer {
	for i, o := range t.Offers {
		if o.Era == other.Era && o.ToCapableClient == other.ToCapableClient {
			return &t.Offers[i]
		}
	}
	return nil
}
