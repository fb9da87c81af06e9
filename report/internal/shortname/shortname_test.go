package shortname

import (
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"pgregory.net/rapid"

	"github.com/mcpfine/mcpfine/bench/record"
)

func TestALabelKeepsWhatTellsTargetsApart(t *testing.T) {
	const deep = "/projects/incident-desk/packages/servers"
	for _, c := range [][4]string{
		{"node " + deep + "/a.js", "python " + deep + "/b.py --stdio", "node a.js", "python b.py --stdio"},
		{"node " + deep + "/old/dist/index.js", "node " + deep + "/new/dist/index.js", "node old/dist/index.js", "node new/dist/index.js"},
		{"node /old" + deep + "/index.js", "node /new" + deep + "/index.js", "node …old/…index.js", "node …new/…index.js"},
		{"@notionhq/notion-mcp-server@2.5.2/node", "short", "notion-mcp-server@2.5.2/node", ""},
		{"https://mcp.incident-desk.example/mcp", "short", "mcp.incident-desk.example/mcp", ""},
	} {
		if labels := shortLabels(c[:2], nil); labels[c[0]] != c[2] || labels[c[1]] != c[3] {
			t.Errorf("%q", labels)
		}
	}
}

func TestLabelsAreShortAndDistinct(t *testing.T) {
	piece := rapid.SampledFrom([]string{"node", " ", "/", "/a-long-folder-name", "server.js", "--flag=", "日本語", "x", "…"})
	name := rapid.Map(rapid.SliceOfN(piece, 1, 25), func(pieces []string) string { return strings.Join(pieces, "") })
	rapid.Check(t, func(t *rapid.T) {
		names := rapid.SliceOfNDistinct(name, 1, 8, rapid.ID).Draw(t, "names")
		labels, seen := shortLabels(names, nil), map[string]bool{}
		for _, name := range names {
			label, isLong := labels[name]
			if !isLong {
				label = name
			}
			if seen[label] || label == "" || ansi.StringWidth(label) > longestLabel {
				t.Fatalf("%q for %q", label, name)
			}
			seen[label] = true
		}
	})
}

func TestVariantsAreLabeledAlike(t *testing.T) {
	variant := func(zone string) *record.Target {
		return &record.Target{Name: "bin/mcp-server-time (TZ=" + zone + ")", VariantOf: "time", Parameters: map[string]string{"TZ": zone}}
	}
	short, long := variant("UTC"), variant("America/Sao_Paulo")
	if labels := OfTargets([]*record.Target{short, long}); labels[short.Name] != "TZ=UTC" || labels[long.Name] != "TZ=America/Sao_Paulo" {
		t.Error(labels)
	}
}
