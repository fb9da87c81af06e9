package breaking

import (
	"bytes"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/jsontree"
	"github.com/mcpfine/mcpfine/internal/subset"
)

// wording maps each kind of schema difference to a kind of breaking change and its description. % is replaced by Difference.What.
type wording map[subset.Kind]struct{ kind, detail string }

var ofInputs = wording{
	subset.Type:         {record.BreaksType, "changed from %"},
	subset.OtherType:    {record.BreaksType, "changed from %"},
	subset.Values:       {record.BreaksEnum, "no longer accepts %"},
	subset.OnlyValues:   {record.BreaksEnum, "now accepts only %"},
	subset.Range:        {record.BreaksRange, "has a stricter limit (%)"},
	subset.Constraint:   {record.BreaksConstraint, "has a new or changed constraint (%)"},
	subset.Required:     {record.BreaksRequired, "is now required"},
	subset.Removed:      {record.BreaksArgumentRemoved, "was removed"},
	subset.Incomparable: {record.BreaksUnknown, "changed, and could not be compared: %"},
}

var ofOutputs = wording{
	subset.Type:         {record.BreaksOutputWidened, "changed from %"},
	subset.OtherType:    {record.BreaksOutput, "changed from %"},
	subset.Values:       {record.BreaksOutputWidened, "can now be %"},
	subset.OnlyValues:   {record.BreaksOutputWidened, "is no longer limited to %"},
	subset.Range:        {record.BreaksOutputWidened, "no longer guarantees %"},
	subset.Constraint:   {record.BreaksOutputWidened, "has a removed or changed constraint (%)"},
	subset.Required:     {record.BreaksOutputWidened, "is now optional"},
	subset.Removed:      {record.BreaksOutput, "was removed"},
	subset.Incomparable: {record.BreaksUnknown, "changed, and could not be compared: %"},
}

// inSchemas compares a tool's schemas. An input schema may only get wider, and an output schema may only get narrower.
func (f *finder) inSchemas(tool string, base, head *jsontree.Node) {
	before, after := base.Get("inputSchema"), head.Get("inputSchema")
	if differ(before, after) {
		f.addDifferences(tool, "", ofInputs, subset.Compare(f.ctx, before, after, subset.A))
	}
	switch before, after := base.Get("outputSchema"), head.Get("outputSchema"); {
	case before != nil && after == nil:
		f.add(record.Breaking{Tool: tool, Kind: record.BreaksOutput, Path: "outputSchema", Detail: "was removed"}, true)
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
