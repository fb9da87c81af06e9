package record

import (
	"strings"

	"github.com/mcpfine/mcpfine/internal/show"
)

// Breaking is one change that breaks those who use a server.
type Breaking struct {
	// Tool is its name. Where Of is "prompt" or "resource", it is the name or the URI of that.
	Tool string `json:"tool"`
	Of   string `json:"of,omitzero" mask:"no"`
	Kind string `json:"kind" mask:"no"`
	// Path is the argument, as in filter.tags[], or else starts with outputSchema or annotations. It is empty for the whole.
	Path   string `json:"path"`
	Detail string `json:"detail"`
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
	BreaksDestructive     = "destructive"
)

// Subject names the tool, prompt or resource.
func (b Breaking) Subject() string { return strings.TrimSpace(b.Of + " " + show.Clip(b.Tool, 128)) }

func (b Breaking) String() string {
	if b.Path == "" {
		return b.Subject() + " " + b.Detail
	}
	return b.Subject() + ": " + show.Clip(b.Path, 128) + " " + b.Detail
}
