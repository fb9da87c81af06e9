package breaking

import (
	"maps"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/jsontree"
	"github.com/mcpfine/mcpfine/internal/lazy"
	"github.com/mcpfine/mcpfine/internal/warning"
)

// listed returns the items of both sides, or nil if either side has no such list. If only head rejects the list request, it records
// a breaking change.
func (f *finder) listed(method, key string, base, head *record.Listing) (before, after byName) {
	isRejection := func(w record.Warning) bool {
		return w.ID == warning.ListRefused && strings.Contains(w.Message, " "+method+" ")
	}
	if base != nil && base.Count > 0 && head == nil && slices.ContainsFunc(f.head.Warnings, isRejection) {
		f.add(record.Breaking{Of: "method", Tool: method, Kind: record.BreaksFails, Detail: "now fails"}, true)
	}
	if base == nil || head == nil {
		return nil, nil
	}
	return definitions(base.Items, key), definitions(head.Items, key)
}

func (f *finder) inPrompts() {
	argumentsOf := func(prompt *jsontree.Node) map[string]bool {
		required := map[string]bool{}
		for _, argument := range prompt.Get("arguments").Items() {
			required[argument.Get("name").Str()] = argument.Get("required").Is('t')
		}
		return required
	}
	base, head := f.listed("prompts/list", "name", f.base.Prompts, f.head.Prompts)
	for _, name := range slices.Sorted(maps.Keys(base)) {
		add := func(kind, path, detail string) {
			f.add(record.Breaking{Tool: name, Of: "prompt", Kind: kind, Path: path, Detail: detail}, true)
		}
		if _, isThere := head[name]; !isThere {
			f.removed("prompt", name)
			continue
		}
		before, after := argumentsOf(base[name]), argumentsOf(head[name])
		for _, argument := range slices.Sorted(maps.Keys(before)) {
			if _, isThere := after[argument]; !isThere {
				add(record.BreaksArgumentRemoved, argument, "was removed")
			}
		}
		for _, argument := range slices.Sorted(maps.Keys(after)) {
			if after[argument] && !before[argument] {
				add(record.BreaksRequired, argument, "is now required")
			}
		}
	}
}

func (f *finder) inResources() {
	base, head := f.listed("resources/list", "uri", f.base.Resources, f.head.Resources)
	moved := MovedWidgets(f.base, f.head)
	for _, uri := range slices.Sorted(maps.Keys(base)) {
		_, isKept := head[uri]
		if _, isMoved := head[moved[uri]]; !isKept && !isMoved {
			f.removed("resource", uri)
		}
	}
	base, head = f.listed("resources/templates/list", "uriTemplate", f.base.ResourceTemplates, f.head.ResourceTemplates)
	kept := slices.Collect(maps.Keys(head))
	for _, template := range slices.Sorted(maps.Keys(base)) {
		if !slices.ContainsFunc(kept, func(other string) bool { return coversTemplate(other, template) }) {
			f.removed("resource", template)
		}
	}
}

var (
	pathVariable   = lazy.Regexp(`\{([+#./]?)[\w.%]+`)
	queryVariables = lazy.Regexp(`\{[?&]([^}]*)\}`)
)

// coversTemplate reports whether a template matches every URI that an older template matched. Variable names matter only in the
// query, because that is the only place where they appear in the URI.
func coversTemplate(newer, older string) bool {
	split := func(template string) (path string, query []string) {
		for _, match := range queryVariables().FindAllStringSubmatch(template, -1) {
			query = append(query, strings.Split(match[1], ",")...)
		}
		return pathVariable().ReplaceAllString(queryVariables().ReplaceAllString(template, ""), "{$1"), query
	}
	newPath, newQuery := split(newer)
	oldPath, oldQuery := split(older)
	return newPath == oldPath && !slices.ContainsFunc(oldQuery, func(name string) bool { return !slices.Contains(newQuery, name) })
}

// MovedWidgets maps each ui:// URI that a tool in base refers to, to the URI at the same position in head's tool. Hosts find
// these resources only through the tool, so the URI may safely change when the content does.
func MovedWidgets(base, head *record.Target) map[string]string {
	moved := map[string]string{}
	var compare func(before, after *jsontree.Node)
	compare = func(before, after *jsontree.Node) {
		if strings.HasPrefix(before.Str(), "ui://") && after.Str() != "" {
			moved[before.Str()] = after.Str()
		}
		for _, member := range before.Items() {
			compare(member, after.Get(member.Key))
		}
	}
	tools := definitions(head.Tools.Items, "name")
	for name, tool := range definitions(base.Tools.Items, "name") {
		compare(tool.Get("_meta"), tools[name].Get("_meta"))
	}
	return moved
}
