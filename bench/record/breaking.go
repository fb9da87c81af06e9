package record

import (
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpfine/mcpfine/internal/show"
)

// Breaking is a change that breaks a server's existing clients.
type Breaking struct {
	// Tool is the tool's name. If Of is "prompt", "resource", "capability", "method" or "protocol", Tool is the name of that item.
	Tool string `json:"tool"`
	Of   string `json:"of,omitzero" mask:"no"`
	Kind string `json:"kind" mask:"no"`
	// Path names an argument, as in filter.tags[], or starts with outputSchema, result or another key of the tool's definition.
	// It is empty if the change affects the whole tool.
	Path   string `json:"path"`
	Detail string `json:"detail"`
	// Example holds arguments that base accepts and head rejects, or a result that head allows and base did not.
	Example jsontext.Value `json:"example,omitzero"`
	// Only names the kind of client that is affected, if the client that was measured is not.
	Only string `json:"only,omitzero" mask:"no"`
	// Allowed is true if --allow-breaking accepts the change.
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
	BreaksOutput          = "output-removed" // or its type changed
	BreaksOutputWidened   = "output-widened"
	BreaksResult          = "result-changed"
	BreaksDestructive     = "destructive"
	BreaksTaskSupport     = "task-support"
	BreaksVisibility      = "hidden"
	BreaksFails           = "fails"
	BreaksUnknown         = "not-compared"
)

// Subject returns the name of the tool or other item that changed.
func (b Breaking) Subject() string { return strings.TrimSpace(b.Of + " " + show.Clip(b.Tool, 128)) }

// Name returns the value of --allow-breaking that accepts only this change.
func (b Breaking) Name() string { return strings.TrimSuffix(b.Tool+":"+b.Path, ":") }

// Change returns the detail, followed by the kind of client that it affects.
func (b Breaking) Change() string { return strings.TrimSpace(b.Detail + " " + b.Only) }

func (b Breaking) String() string {
	if b.Path == "" {
		return b.Subject() + " " + b.Change()
	}
	return b.Subject() + ": " + show.WithoutMiddle(b.Path, 128) + " " + b.Change()
}

// Unaccepted returns the changes that --allow-breaking does not accept.
func Unaccepted(changes []Breaking) (left []Breaking) {
	for _, b := range changes {
		if !b.Allowed {
			left = append(left, b)
		}
	}
	return left
}

// BreakingSummaries lists a comparison's first few breaking changes of each kind. A field is empty if there are none.
type BreakingSummaries struct{ Certain, Possible, Accepted string }

// BreakingSummaries returns the summaries that the verdict gives as its reasons.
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
		Accepted: summarize("breaking, but allowed", true, slices.Concat(c.Breaking, c.PossiblyBreaking)),
	}
}
