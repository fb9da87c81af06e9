package record

import "github.com/go-json-experiment/json/jsontext"

// Offer is what a side of a comparison offers to one kind of client.
type Offer struct {
	Era string `json:"era" mask:"no"`
	// ToCapableClient is true if the client declared roots, sampling and elicitation.
	ToCapableClient bool `json:"to_capable_client,omitzero"`
	// Error says why this client could not list the tools.
	Error string `json:"error,omitzero"`
	// Versions are the legacy protocol versions that the server agrees to. One offer has them.
	Versions     []string       `json:"versions,omitempty" mask:"no"`
	Capabilities jsontext.Value `json:"capabilities,omitzero"`
	// Tools are those that Target.Tools lacks or defines differently, and Lacks names those that only Target.Tools has.
	Tools []Item   `json:"tools,omitempty"`
	Lacks []string `json:"lacks,omitempty"`
}

// Client describes the kind of client, as the end of a sentence.
func (o Offer) Client() string {
	text := "in the " + o.Era + " protocol"
	if o.ToCapableClient {
		text += " with client capabilities"
	}
	return text
}

// HasOwnTools reports whether this client sees other tools than the client that was measured.
func (o Offer) HasOwnTools() bool { return len(o.Tools)+len(o.Lacks) > 0 }

// ToolsIn lists all the tools of an offer.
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
