package gate

import (
	"maps"
	"slices"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/client/wire"
	"github.com/mcpfine/mcpfine/internal/jsontree"
	"github.com/mcpfine/mcpfine/run/gate/internal/breaking"
	"github.com/mcpfine/mcpfine/run/gate/internal/edits"
)

// describeEdits adds to c a description of what changed in each tool and in the rest of the server. It reports whether any
// text was removed.
func describeEdits(c *record.Comparison, base, head *record.Target) (removesText bool) {
	described := map[string]bool{}
	describe := func(changes []record.ToolChange, before, after []record.Item, client string) (kept []record.ToolChange) {
		old, current := definitionsOf(before), definitionsOf(after)
		for _, change := range changes {
			if described[change.Name] {
				continue
			}
			tool := current[change.Name]
			list := edits.InTool(old[change.Name], tool)
			change.Details, change.Only, described[change.Name] = list.Details, client, true
			if change.Change == "added" && tool != nil && breaking.MayDestroy(tool) {
				change.Destructive = record.DestructiveByDefault
				if tool.Get("annotations", "destructiveHint").Is('t') {
					change.Destructive = record.DestructiveByHint
				}
			}
			kept, removesText = append(kept, change), removesText || list.RemovesText
		}
		return kept
	}
	c.Tools = describe(c.Tools, base.Tools.Items, head.Tools.Items, "")
	for _, after := range head.Offers {
		if len(base.Offers) == 0 || after.Error != "" { // a saved base may not record what it offered to other clients
			continue
		}
		before := base.OfferLike(after)
		if before == nil {
			before = &record.Offer{}
		}
		if before.HasOwnTools() || after.HasOwnTools() {
			old, current := base.ToolsIn(*before), head.ToolsIn(after)
			c.Tools = append(c.Tools, describe(diffTools(old, current), old, current, after.Client())...)
		}
	}
	rest := editsBesideTools(base, head)
	c.OtherChanges = rest.Details
	return removesText || rest.RemovesText
}

func definitionsOf(items []record.Item) map[string]*jsontree.Node {
	named := map[string]*jsontree.Node{}
	for _, item := range items {
		named[item.Name], _ = jsontree.Parse(item.Definition)
	}
	return named
}

// editsBesideTools lists the changes to the instructions, prompts, resources, protocol versions and capabilities.
func editsBesideTools(base, head *record.Target) (l edits.List) {
	if base.Instructions != nil && head.Instructions != nil {
		l.Text("the instructions", base.Instructions.Text, head.Instructions.Text)
	}
	newItems := func(label, key string, before, after *record.Listing, known ...string) {
		if before != nil && after != nil {
			l.Names(label, breaking.Names(after, key), append(breaking.Names(before, key), known...))
		}
	}
	newItems("new prompts", "name", base.Prompts, head.Prompts)
	newItems("new resources", "uri", base.Resources, head.Resources, slices.Collect(maps.Values(breaking.MovedWidgets(base, head)))...)
	newItems("new resource templates", "uriTemplate", base.ResourceTemplates, head.ResourceTemplates)
	if len(base.Offers) > 0 && len(head.Offers) > 0 {
		oldVersions, oldCapabilities := offered(base)
		versions, capabilities := offered(head)
		if oldVersions != nil {
			l.Names("new protocol versions", versions, oldVersions)
		}
		l.Names("new capabilities", capabilities, oldCapabilities)
		l.Names("capabilities that are no longer declared", oldCapabilities, capabilities)
	}
	return l
}

// offered returns the protocol versions and capabilities that a target offers to any client.
func offered(t *record.Target) (versions, capabilities []string) {
	for _, o := range t.Offers {
		versions, capabilities = append(versions, o.Versions...), append(capabilities, breaking.Capabilities(o.Capabilities)...)
		if o.Era == wire.Modern && o.Error == "" {
			versions = append(versions, wire.ModernVersion)
		}
	}
	return versions, capabilities
}
