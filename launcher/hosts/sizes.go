package hosts

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/jsontree"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/internal/warning"
)

// worst counts the values that exceed a limit, and remembers the largest.
type worst struct {
	limits       limits
	quantity     quantity
	name         string
	value, count int
}

func (w *worst) exceeds(value int) bool { return w.limits.exceeded(w.quantity, float64(value)) != "" }

func (w *worst) add(name string, value int) {
	if w.exceeds(value) {
		w.count++
		if value > w.value {
			w.name, w.value = name, value
		}
	}
}

// describe fills the format with the worst offender's name and value, and adds which hosts it affects. It returns "" if there is none.
func (w *worst) describe(format string) string {
	if w.count == 0 {
		return ""
	}
	message := fmt.Sprintf(format, show.Clip(w.name, 100), show.Count(w.value))
	if w.count > 1 {
		message += fmt.Sprintf(" (the largest of %s over the limit)", show.Count(w.count))
	}
	return message + ": " + w.limits.exceeded(w.quantity, float64(w.value))
}

// warn adds one warning with all the messages that are not empty. A target can only have one warning per id.
func warn(target *record.Target, id string, messages ...string) {
	messages = slices.DeleteFunc(messages, func(message string) bool { return message == "" })
	if len(messages) > 0 {
		target.Warn(id, strings.Join(messages, ". Also, "))
	}
}

// length returns the length of a text in UTF-16 code units, which is how JavaScript hosts measure it.
func length(text string) (units int) {
	for _, r := range text {
		units += utf16.RuneLen(r)
	}
	return units
}

func (all limits) warnAboutSizes(target *record.Target, prefix string) {
	of := func(q quantity) *worst { return &worst{limits: all, quantity: q} }
	names, texts, schemas := of(nameLength), of(descriptionLength), of(schemaBytes)
	if target.Tools != nil {
		for _, item := range target.Tools.Items {
			names.add(prefix+item.Name, length(prefix+item.Name))
			if !texts.exceeds(len(item.Definition)) && !schemas.exceeds(len(item.Definition)) {
				continue // the whole definition is within the limits, so skip parsing it
			}
			tool, _ := jsontree.Parse(item.Definition)
			texts.add(item.Name, length(tool.Get("description").Str()))
			if schema := tool.Get("inputSchema"); schema != nil {
				schemas.add(item.Name, len(schema.Compact()))
			}
		}
		if effects := all.exceeded(toolCount, float64(target.Tools.Count)); effects != "" {
			target.Warn(warning.HostToolCount, fmt.Sprintf("the server has %s tools: %s", show.Count(target.Tools.Count), effects))
		}
	}
	instructions := of(instructionsLength)
	if target.Instructions != nil {
		instructions.add("the server's instructions", length(target.Instructions.Text))
	}
	warn(target, warning.HostNameLength, names.describe("the tool name %s has %s characters"))
	warn(target, warning.HostDescriptionLength, instructions.describe("%s have %s characters"),
		texts.describe("the description of %s has %s characters"))
	warn(target, warning.HostSchemaSize, schemas.describe("the input schema of %s has %s bytes"))
	all.warnAboutResults(target)
}

func sizesOfResult(text string) map[quantity]int {
	return map[quantity]int{resultLength: length(text), resultBytes: len(text), resultLines: strings.Count(text, "\n") + 1}
}

// warnAboutResults warns about the longest tool result that exceeds a host's limit.
func (all limits) warnAboutResults(target *record.Target) {
	var longest record.Payload
	var effects []string
	for _, p := range target.Payloads {
		if p.Body == nil || p.Kind != record.KindCall || longest.Body != nil && longest.Body.Characters > p.Body.Characters {
			continue
		}
		if exceeded := all.cutting(p.Body.Text, definitionOf(target, p.Name)); exceeded != nil {
			longest, effects = p, exceeded
		}
	}
	if len(effects) > 0 {
		target.Warn(warning.HostResultSize, fmt.Sprintf("the result of %s has %s characters: %s",
			show.Clip(longest.Name, 100), show.Count(longest.Body.Characters), strings.Join(effects, "; ")))
	}
}

// definitionOf returns the definition of one of a target's tools, or nil.
func definitionOf(target *record.Target, name string) (tool *jsontree.Node) {
	if target.Tools != nil {
		if i := slices.IndexFunc(target.Tools.Items, func(item record.Item) bool { return item.Name == name }); i >= 0 {
			tool, _ = jsontree.Parse(target.Tools.Items[i].Definition)
		}
	}
	return tool
}
