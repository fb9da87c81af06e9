package breaking

import (
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/client/wire"
	"github.com/mcpfine/mcpfine/internal/jsontree"
)

// inProtocol compares the handshakes, protocol versions and capabilities of the two sides.
func (f *finder) inProtocol() {
	for _, before := range f.base.Offers {
		after := f.head.OfferLike(before)
		switch {
		case after == nil || before.Error != "":
			continue
		case after.Error != "":
			f.add(failureOf(*after), true)
			continue
		}
		for _, version := range before.Versions {
			// A client that asks for a version that head dropped is offered head's latest version, which it may not support.
			if after.Versions != nil && !slices.Contains(after.Versions, version) {
				f.add(record.Breaking{Of: "protocol", Tool: version, Kind: record.BreaksRemoved, Detail: "is no longer supported"}, true)
			}
		}
		kept := Capabilities(after.Capabilities)
		for _, name := range Capabilities(before.Capabilities) {
			if !slices.Contains(kept, name) && f.isReliedOn(name) {
				f.removed("capability", name)
			}
		}
	}
}

func failureOf(o record.Offer) record.Breaking {
	b := record.Breaking{Of: "method", Tool: "initialize", Kind: record.BreaksFails, Detail: "now fails"}
	if o.Era == wire.Modern {
		b.Tool = "server/discover"
	}
	if o.ToCapableClient {
		b.Detail += " for a client that declares capabilities"
	}
	b.Detail += " (" + o.Error + ")"
	return b
}

// Capabilities lists the names of a server's capabilities, such as resources and resources.subscribe.
func Capabilities(declared jsontext.Value) (names []string) {
	root, _ := jsontree.Parse(declared)
	for _, capability := range root.Items() {
		if capability.Is('{') && capability.Key != "experimental" && capability.Key != "extensions" {
			names = append(names, capability.Key)
		}
		for _, feature := range capability.Items() {
			if feature.Is('t') || feature.Is('{') {
				names = append(names, capability.Key+"."+feature.Key)
			}
		}
	}
	return names
}

// isReliedOn reports whether a client could depend on a capability. It is false for capabilities that SDKs declare by default and
// that give a client nothing to use.
func (f *finder) isReliedOn(capability string) bool {
	isEmpty := func(l *record.Listing) bool { return l != nil && l.Count == 0 }
	switch capability {
	case "tools.listChanged", "prompts.listChanged", "resources.listChanged":
		return false
	case "prompts":
		return !isEmpty(f.base.Prompts)
	case "resources", "resources.subscribe":
		return !isEmpty(f.base.Resources) || !isEmpty(f.base.ResourceTemplates)
	}
	return true
}

// inOffers compares the tool lists that the server gives to other kinds of client.
func (f *finder) inOffers() {
	for _, before := range f.base.Offers {
		after := f.head.OfferLike(before)
		if after == nil || before.Error+after.Error != "" || !before.HasOwnTools() && !after.HasOwnTools() {
			continue
		}
		f.client = before.Client()
		f.inTools(definitions(f.base.ToolsIn(before), "name"), definitions(f.head.ToolsIn(*after), "name"))
	}
}
