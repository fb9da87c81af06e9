package record

import (
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpfine/mcpfine/internal/show"
)

// Breaking is one change that breaks those who use a server.
type Breaking struct {
	// Tool is the tool's name. If Of is "prompt", "resource", "capability", "method" or "protocol", it is the name of that.
	Tool string `json:"tool"`
	Of   string `json:"of,omitzero" mask:"no"`
	Kind string `json:"kind" mask:"no"`
	// Path is the argument, as in filter.tags[], or else starts with outputSchema, result or another key of the tool's definition.
	// It is empty for the whole.
	Path   string `json:"path"`
	Detail string `json:"detail"`
	// Example is arguments that base accepts and head rejects, or a result that head allows and base did not.
	Example jsontext.Value `json:"example,omitzero"`
	// Only names the kind of client that sees the change, unless the client that was measured does.
	Only string `json:"only,omitzero" mask:"no"`
	// Allowed is true if --allow-breaking names it.
	Allowed bool `json:"allowed,omitzero"`
}

// The kinds of breaking change.
const (
	BreaksRemoved         = "removed"
	BreaksRenamed         = "renamed"
	BreaksRequired        = "argument-required"
	BreaksArgumentRemoved = "argument-removed"
	BreaksType            = "type-narrowed"
	BreaksEnum            = "enum-narrowed"
	BreaksRange           = "range-narrowed"
	BreaksConstraint      = "constraint-added"
	BreaksOutput          = "output-removed" // or given another type
	BreaksOutputWidened   = "output-widened"
	BreaksResult          = "result-changed"
	BreaksDestructive     = "destructive"
	BreaksTaskSupport     = "task-support"
	BreaksVisibility      = "hidden"
	BreaksFails           = "fails"
	BreaksUnknown         = "not-compared"
)

// Subject names the tool, or whatever else has changed.
func (b Breaking) Subject() string { return strings.TrimSpace(b.Of + " " + show.Clip(b.Tool, 128)) }

// Name is what --allow-breaking takes to accept this change alone.
func (b Breaking) Name() string { return strings.TrimSuffix(b.Tool+":"+b.Path, ":") }

// Change is the detail, with the kind of client that it affects.
func (b Breaking) Change() string { return strings.TrimSpace(b.Detail + " " + b.Only) }

func (b Breaking) String() string {
	if b.Path == "" {
		return b.Subject() + " " + b.Change()
	}
	return b.Subject() + ": " + show.WithoutMiddle(b.Path, 128) + " " + b.Change()
}

// Unaccepted returns the changes that --allow-breaking does not name.
func Unaccepted(changes []Breaking) (left []Breaking) {
	for _, b := range changes {
		if !b.Allowed {
			left = append(left, b)
		}
	}
	return left
}

// BreakingSummaries name a comparison's first few changes of each kind. Each is empty if there are none.
type BreakingSummaries struct{ Certain, Possible, Accepted string }

// BreakingSummaries is for the verdict's reasons.
func (c Comparison) BreakingSummaries() BreakingSummaries {
	summarize := func(label string, areAccepted bool, changes []Breaking) string {
		const most = 3
		var texts []string
		for _, b := range changes {
			if b.Allowed == areAccepted {
				texts = append(texts, b.String())
			}
		}
		if texts == nil {
			return ""
		}
		return label + ": " + show.FirstFew(texts, most)
	}
	return BreakingSummaries{
		Certain: summarize("breaking", false, c.Breaking), Possible: summarize("possibly breaking", false, c.PossiblyBreaking),
		Accepted: summarize("accepted as breaking", true, slices.Concat(c.Breaking, c.PossiblyBreaking)),
	}
}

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
