package breaking

import (
	"cmp"
	"maps"
	"slices"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/jsontree"
)

func (f *finder) inTools(base, head byName) {
	successors := successorsOf(base, head)
	for _, name := range slices.Sorted(maps.Keys(base)) {
		switch after, isThere := head[name]; {
		case f.ctx.Err() != nil:
		case successors[name] != "":
			f.add(record.Breaking{Tool: name, Kind: record.BreaksRenamed, Detail: "is now " + successors[name]}, true)
		case !isThere:
			f.gone("", name)
		case differ(base[name], after):
			f.inSchemas(name, base[name], after)
			f.inUsage(name, base[name], after)
		}
	}
}

// successorsOf pairs a tool that is gone with the one new tool that has its description, or else its arguments.
func successorsOf(base, head byName) map[string]string {
	likenesses := func(tool *jsontree.Node) (keys []string) {
		if description := tool.Get("description").Str(); description != "" {
			keys = append(keys, "says "+description)
		}
		if schema := tool.Get("inputSchema"); len(schema.Get("properties").Items()) > 0 {
			keys = append(keys, "takes "+string(schema.Compact()))
		}
		return keys
	}
	added := map[string][]string{}
	for name, tool := range head {
		if _, isOld := base[name]; !isOld {
			for _, key := range likenesses(tool) {
				added[key] = append(added[key], name)
			}
		}
	}
	successors := map[string]string{}
	for name, tool := range base {
		if _, isKept := head[name]; isKept {
			continue
		}
		for _, key := range likenesses(tool) {
			if len(added[key]) == 1 {
				successors[name] = cmp.Or(successors[name], added[key][0])
			}
		}
	}
	return successors
}

// MayDestroy goes by the specification's defaults: a tool is destructive unless it says otherwise.
func MayDestroy(tool *jsontree.Node) bool {
	return !tool.Get("annotations", "readOnlyHint").Is('t') && !tool.Get("annotations", "destructiveHint").Is('f')
}

// inUsage compares how a tool may be called, and by whom.
func (f *finder) inUsage(name string, base, head *jsontree.Node) {
	add := func(kind, path, detail string) {
		f.add(record.Breaking{Tool: name, Kind: kind, Path: path, Detail: detail}, true)
	}
	if MayDestroy(head) && !MayDestroy(base) {
		add(record.BreaksDestructive, "annotations", "now mark it as destructive")
	}
	taskSupport := func(tool *jsontree.Node) string {
		return cmp.Or(tool.Get("execution", "taskSupport").Str(), "forbidden")
	}
	before, after := taskSupport(base), taskSupport(head)
	if after != before && after != "optional" {
		add(record.BreaksTaskSupport, "execution.taskSupport", "went from "+before+" to "+after)
	}
	for _, viewer := range []string{"model", "app"} {
		// Only a tool with a user interface, or one that names its viewers, is known to be called by an app.
		if isVisibleTo(viewer, base) && !isVisibleTo(viewer, head) && (viewer == "model" || base.Get("_meta", "ui") != nil) {
			add(record.BreaksVisibility, "_meta.ui.visibility", "now hides it from the "+viewer)
		}
	}
}

func isVisibleTo(viewer string, tool *jsontree.Node) bool {
	listed := tool.Get("_meta", "ui", "visibility")
	return !listed.Is('[') || slices.ContainsFunc(listed.Items(), func(item *jsontree.Node) bool { return item.Str() == viewer })
}
