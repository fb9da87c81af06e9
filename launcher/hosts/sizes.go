package hosts

import (
	"fmt"
	"strings"
	"unicode/utf16"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/jsontree"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/internal/warning"
)

// worst keeps the largest of some values, and counts those that pass a limit.
type worst struct {
	limits       limits
	quantity     quantity
	name         string
	value, count int
}

func (w *worst) passes(value int) bool { return w.limits.exceeded(w.quantity, float64(value)) != "" }

func (w *worst) see(name string, value int) {
	if w.passes(value) {
		w.count++
		if value > w.value {
			w.name, w.value = name, value
		}
	}
}

// warn fills the format with the name and the value.
func (w *worst) warn(target *record.Target, id, format string) {
	if w.count == 0 {
		return
	}
	message := fmt.Sprintf(format, show.Clip(w.name, 100), show.Count(w.value))
	if w.count > 1 {
		message += fmt.Sprintf(", the worst of %s", show.Count(w.count))
	}
	target.Warn(id, message+": "+w.limits.exceeded(w.quantity, float64(w.value)))
}

func length(text string) (units int) {
	for _, r := range text {
		units += utf16.RuneLen(r)
	}
	return units
}

func (all limits) warnOfSizes(target *record.Target, prefix string) {
	of := func(q quantity) *worst { return &worst{limits: all, quantity: q} }
	names, texts, schemas := of(nameLength), of(descriptionLength), of(schemaBytes)
	if target.Tools != nil {
		for _, item := range target.Tools.Items {
			names.see(prefix+item.Name, length(prefix+item.Name))
			if !texts.passes(len(item.Definition)) && !schemas.passes(len(item.Definition)) {
				continue // no part of it can be too long, so it need not be parsed
			}
			tool, _ := jsontree.Parse(item.Definition)
			texts.see("the description of "+item.Name, length(tool.Get("description").Str()))
			if schema := tool.Get("inputSchema"); schema != nil {
				schemas.see(item.Name, len(schema.Compact()))
			}
		}
		if effects := all.exceeded(toolCount, float64(target.Tools.Count)); effects != "" {
			target.Warn(warning.HostToolCount, fmt.Sprintf("it lists %s tools: %s", show.Count(target.Tools.Count), effects))
		}
	}
	instructions := of(instructionsLength)
	if target.Instructions != nil {
		instructions.see("the text of the instructions", length(target.Instructions.Text))
	}
	names.warn(target, warning.HostNameLength, "the name %s has %s characters")
	texts.warn(target, warning.HostDescriptionLength, "%s has %s characters")
	schemas.warn(target, warning.HostSchemaSize, "the input schema of %s has %s bytes")
	instructions.warn(target, warning.HostDescriptionLength, "%s has %s characters")
	all.warnOfResults(target)
}

func sizesOfResult(text string) map[quantity]int {
	return map[quantity]int{resultLength: length(text), resultBytes: len(text), resultLines: strings.Count(text, "\n") + 1}
}

// warnOfResults speaks of the longest result that some host would cut.
func (all limits) warnOfResults(target *record.Target) {
	var longest record.Payload
	var effects []string
	for _, p := range target.Payloads {
		if p.Body == nil || p.Kind != record.KindCall || longest.Body != nil && longest.Body.Characters > p.Body.Characters {
			continue
		}
		var passed []string
		sizes := sizesOfResult(p.Body.Text)
		for _, l := range all {
			if float64(sizes[l.quantity]) > l.value {
				passed = append(passed, l.effect)
			}
		}
		if len(passed) > 0 {
			longest, effects = p, passed
		}
	}
	if len(effects) > 0 {
		target.Warn(warning.HostResultSize, fmt.Sprintf("the result of %s has %s characters: %s",
			show.Clip(longest.Name, 100), show.Count(longest.Body.Characters), strings.Join(effects, "; ")))
	}
}
