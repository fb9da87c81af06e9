// Package breaking finds what a new build of a server would break for those who use the old one.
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

// Changes are what head breaks, and what it may break.
type Changes struct{ Certain, Possible []record.Breaking }

// Between compares two targets that have both listed their tools.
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
	// client is set while the offers to another kind of client are compared.
	client string
	seen   map[[4]string]bool
}

// add keeps only the first of the clients that see one change.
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

func (f *finder) gone(of, name string) {
	f.add(record.Breaking{Tool: name, Of: of, Kind: record.BreaksRemoved, Detail: "is gone"}, true)
}

type byName = map[string]*jsontree.Node

// eitherTree makes the folders of the two sides of --base-ref equal.
var eitherTree = strings.NewReplacer("$BASE", "$HEAD")

// definitions has nil for an item of an old record, which may have only a name.
func definitions(items []record.Item, key string) byName {
	named := byName{}
	for _, item := range items {
		definition, _ := jsontree.Parse([]byte(eitherTree.Replace(string(item.Definition))))
		named[cmp.Or(definition.Get(key).Str(), item.Name)] = definition
	}
	return named
}

// Names lists the items of a listing by one of their keys.
func Names(listing *record.Listing, key string) []string {
	return slices.Sorted(maps.Keys(definitions(listing.Items, key)))
}
