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
			f.add(record.Breaking{Tool: name, Kind: record.BreaksRenamed, Detail: "was renamed to " + successors[name]}, true)
		case !isThere:
			f.removed("", name)
		case differ(base[name], after):
			f.inSchemas(name, base[name], after)
			f.inUsage(name, base[name], after)
		}
	}
}

// successorsOf detects renamed tools. It maps a removed tool to the only new tool with the same description or, failing that, the
// same input schema.
func successorsOf(base, head byName) map[string]string {
	fingerprints := func(tool *jsontree.Node) (keys []string) {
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
			for _, key := range fingerprints(tool) {
				added[key] = append(added[key], name)
			}
		}
	}
	successors := map[string]string{}
	for name, tool := range base {
		if _, isKept := head[name]; isKept {
			continue
		}
		for _, key := range fingerprints(tool) {
			if len(added[key]) == 1 {
				successors[name] = cmp.Or(successors[name], added[key][0])
			}
		}
	}
	return successors
}

// MayDestroy reports whether a tool may be destructive. By the specification's defaults, a tool is destructive unless its
// annotations say otherwise.
func MayDestroy(tool *jsontree.Node) bool {
	return !tool.Get("annotations", "readOnlyHint").Is('t') && !tool.Get("annotations", "destructiveHint").Is('f')
}

// inUsage compares how a tool may be called, and by whom: its destructive hint, task support and visibility.
func (f *finder) inUsage(name string, base, head *jsontree.Node) {
	add := func(kind, path, detail string) {
		f.add(record.Breaking{Tool: name, Kind: kind, Path: path, Detail: detail}, true)
	}
	if MayDestroy(head) && !MayDestroy(base) {
		add(record.BreaksDestructive, "annotations", "now mark the tool as destructive")
	}
	taskSupport := func(tool *jsontree.Node) string {
		return cmp.Or(tool.Get("execution", "taskSupport").Str(), "forbidden")
	}
	before, after := taskSupport(base), taskSupport(head)
	if after != before && after != "optional" {
		add(record.BreaksTaskSupport, "execution.taskSupport", "changed from "+before+" to "+after)
	}
	for _, viewer := range []string{"model", "app"} {
		// An app is only known to call a tool that has _meta.ui, which gives it a user interface or a visibility.
		if isVisibleTo(viewer, base) && !isVisibleTo(viewer, head) && (viewer == "model" || base.Get("_meta", "ui") != nil) {
			add(record.BreaksVisibility, "_meta.ui.visibility", "now hides the tool from the "+viewer)
		}
	}
}

func isVisibleTo(viewer string, tool *jsontree.Node) bool {
	listed := tool.Get("_meta", "ui", "visibility")
	return !listed.Is('[') || slices.ContainsFunc(listed.Items(), func(item *jsontree.Node) bool { return item.Str() == viewer })
}
