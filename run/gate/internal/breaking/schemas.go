package breaking

import (
	"bytes"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/jsontree"
	"github.com/mcpfine/mcpfine/run/gate/internal/subset"
)

// wording turns a difference into a breaking change. In the detail, % stands for Difference.What.
type wording map[subset.Kind]struct{ kind, detail string }

var ofInputs = wording{
	subset.Type:       {record.BreaksType, "no longer accepts %"},
	subset.OtherType:  {record.BreaksType, "no longer accepts %"},
	subset.Values:     {record.BreaksEnum, "no longer accepts %"},
	subset.OnlyValues: {record.BreaksEnum, "now accepts only %"},
	subset.Range:      {record.BreaksRange, "now has %"},
	subset.Constraint: {record.BreaksConstraint, "has a new or changed constraint (%)"},
	subset.Required:   {record.BreaksRequired, "is now required"},
	subset.Gone:       {record.BreaksArgumentRemoved, "is gone"},
	subset.Unreadable: {record.BreaksUnknown, "has changed and could not be compared: %"},
}

var ofOutputs = wording{
	subset.Type:       {record.BreaksOutputWidened, "can now be %"},
	subset.OtherType:  {record.BreaksOutput, "has another type, %"},
	subset.Values:     {record.BreaksOutputWidened, "can now be %"},
	subset.OnlyValues: {record.BreaksOutputWidened, "is no longer limited to %"},
	subset.Range:      {record.BreaksOutputWidened, "no longer keeps to %"},
	subset.Constraint: {record.BreaksOutputWidened, "has lost or changed a constraint (%)"},
	subset.Required:   {record.BreaksOutputWidened, "is now optional"},
	subset.Gone:       {record.BreaksOutput, "is gone"},
	subset.Unreadable: {record.BreaksUnknown, "has changed and could not be compared: %"},
}

// inSchemas lets an input only get wider, and an output only narrower.
func (f *finder) inSchemas(tool string, base, head *jsontree.Node) {
	before, after := base.Get("inputSchema"), head.Get("inputSchema")
	if differ(before, after) {
		f.addDifferences(tool, "", ofInputs, subset.Compare(f.ctx, before, after, subset.A))
	}
	switch before, after := base.Get("outputSchema"), head.Get("outputSchema"); {
	case before != nil && after == nil:
		f.add(record.Breaking{Tool: tool, Kind: record.BreaksOutput, Path: "outputSchema", Detail: "is gone"}, true)
	case differ(before, after):
		f.addDifferences(tool, "outputSchema.", ofOutputs, subset.Compare(f.ctx, after, before, subset.B))
	}
}

func differ(a, b *jsontree.Node) bool {
	return a != nil && b != nil && !bytes.Equal(a.Compact(), b.Compact())
}

func (f *finder) addDifferences(tool, prefix string, words wording, differences []subset.Difference) {
	for _, d := range differences {
		f.add(record.Breaking{
			Tool: tool, Kind: words[d.Kind].kind, Path: strings.TrimSuffix(prefix+d.Path, "."),
			Detail: strings.Replace(words[d.Kind].detail, "%", d.What, 1), Example: d.Example,
		}, d.IsCertain)
	}
}
