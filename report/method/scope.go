package method

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/report/section"
)

// WhatWasMeasured returns the opening of the built-in suite's report.
func WhatWasMeasured(r *section.Run) string {
	text := "The same small MCP server was built with each SDK, using its default settings."
	if len(r.Having(func(t *record.Target) bool { return t.Labels[record.LabelKind] == "package" })) > 0 {
		text += " Some published servers are included too."
	}
	if m := r.Shown.Machine; m != nil {
		text += fmt.Sprintf(" Measured on %s of %s.", show.Plural(m.Cores, "core"), cmp.Or(m.CPU, m.Arch))
	}
	return text
}

// Scope returns a sentence that says what was measured, on which machine and when.
func Scope(r *section.Run) string {
	if r.ComparesSDKs() {
		return WhatWasMeasured(r)
	}
	var names []string
	reached := map[string]bool{}
	for _, t := range r.Shown.Targets {
		name := r.Shorten(section.ServerOf(t))
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
		if t.Measurable() {
			reached[name] = true
		}
	}
	const mostNamed = 4
	sentence := "Measured: " + strings.Join(names, ", ")
	switch h := r.Shown.History; {
	case h != nil:
		sentence = "Measured: one server at " + show.Plural(len(names), section.PointNouns[h.Of])
	case r.Shown.Registry != nil:
		return "Counted: the servers in " + r.Shown.Registry.Source + "."
	case len(names) == 0:
		return ""
	case len(names) > mostNamed && len(reached) < len(names):
		sentence = fmt.Sprintf("Measured: %d of %d MCP servers", len(reached), len(names))
	case len(names) > mostNamed:
		sentence = "Measured: " + show.Plural(len(names), "MCP server")
	}
	if m := r.Shown.Machine; m != nil && len(r.Having(section.IsTimed)) > 0 {
		sentence += fmt.Sprintf(", on %s of %s", show.Plural(m.Cores, "core"), cmp.Or(m.CPU, m.Arch))
	}
	if !r.Shown.Date.IsZero() {
		sentence += ", on " + r.Shown.Date.Format(time.DateOnly)
	}
	return strings.Join(append([]string{sentence + "."}, r.Filters()...), " ")
}
