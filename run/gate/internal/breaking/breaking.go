// Package breaking finds the changes in a new build of a server that would break clients of the old build.
package breaking

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/jsontree"
)

// Changes are the changes in head that are certainly breaking, and those that may be.
type Changes struct{ Certain, Possible []record.Breaking }

// Between returns the breaking changes from base to head. Both targets must have listed their tools.
func Between(ctx context.Context, base, head *record.Target) Changes {
	f := &finder{ctx: ctx, base: base, head: head, seen: map[[4]string]bool{}}
	f.inProtocol()
	f.inTools(definitions(base.Tools.Items, "name"), definitions(head.Tools.Items, "name"))
	f.inResults()
	f.inPrompts()
	f.inResources()
	f.inOffers()
	return f.Changes
}

type finder struct {
	Changes
	ctx        context.Context
	base, head *record.Target
	// client names the kind of client whose tools are being compared. It is empty for the client that was measured.
	client string
	seen   map[[4]string]bool
}

// add records a breaking change. If several kinds of client see the same change, only the first is kept.
func (f *finder) add(b record.Breaking, isCertain bool) {
	key := [4]string{b.Of, b.Tool, b.Path, b.Detail}
	if f.seen[key] {
		return
	}
	f.seen[key], b.Only = true, f.client
	listVaries := f.base.Tools.Varies != nil || f.head.Tools.Varies != nil
	if isCertain && (f.client == "" || !listVaries) {
		f.Certain = append(f.Certain, b)
	} else {
		f.Possible = append(f.Possible, b)
	}
}

func (f *finder) removed(of, name string) {
	f.add(record.Breaking{Tool: name, Of: of, Kind: record.BreaksRemoved, Detail: "was removed"}, true)
}

type byName = map[string]*jsontree.Node

// eitherTree hides the difference between the two temporary directories of --base-ref.
var eitherTree = strings.NewReplacer("$BASE", "$HEAD")

// definitions returns the parsed items, indexed by one of their keys. The value is nil for an item of an old record that has only a name.
func definitions(items []record.Item, key string) byName {
	named := byName{}
	for _, item := range items {
		definition, _ := jsontree.Parse([]byte(eitherTree.Replace(string(item.Definition))))
		named[cmp.Or(definition.Get(key).Str(), item.Name)] = definition
	}
	return named
}

// Names returns the value of one key for each item of a listing, sorted.
func Names(listing *record.Listing, key string) []string {
	return slices.Sorted(maps.Keys(definitions(listing.Items, key)))
}
