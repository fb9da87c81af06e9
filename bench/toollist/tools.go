package toollist

import (
	"cmp"
	"context"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/client/wire"
	"github.com/mcpfine/mcpfine/internal/jsontree"
	"github.com/mcpfine/mcpfine/internal/quiet"
	"github.com/mcpfine/mcpfine/internal/warning"
	"github.com/mcpfine/mcpfine/launcher/hosts"
	"github.com/mcpfine/mcpfine/tokens/advice"
	"github.com/mcpfine/mcpfine/tokens/analyze"
)

// Record counts the tools that the filters leave.
func (c *collector) Record(ctx context.Context, definitions []jsontext.Value) error {
	chosen, leftOut, unmatched := choose(definitions, c.Target, c.options)
	tools, err := quiet.Abandonable(ctx, func() (*record.Tools, error) { return c.weighTools(chosen) })
	if err != nil {
		return &wire.StepError{Step: "tools/list", Err: err}
	}
	tools.LeftOut, tools.LeftOutNames = len(leftOut), leftOut
	if c.Wants(bench.MeasureTokens) {
		tools.Descriptions = c.locateDescriptions(tools)
	}
	tools.ByRule = c.byRule(tools)
	c.Result.Tools = tools
	if len(unmatched) > 0 {
		c.Result.Warn(warning.FilterUnmatched, fmt.Sprintf("no tool matches %q; check the spelling", unmatched))
	}
	return nil
}

func (c *collector) weighTools(definitions []jsontext.Value) (*record.Tools, error) {
	tools, err := analyze.Catalogue(c.counter, definitions, c.Result.Instructions, sdkOf(c.Identity))
	if err == nil && tools.SDK == advice.PythonSDK {
		tools.ServerClass = serverClassOf(c.Job)
		advice.OnCatalogue(tools.SDK, tools)
	}
	more := analyze.Unfolding{Tools: c.options.Unfold, Depth: c.options.Depth, Width: c.options.Width}
	if err == nil && more.AddsPaths() {
		more.Apply(c.counter, tools.Items)
	}
	return tools, err
}

// Totals is of the tools that the filters leave.
func (c *collector) Totals(definitions []jsontext.Value) (tokens, heaviest int) {
	chosen, _, _ := choose(definitions, c.Target, c.options)
	listing, err := analyze.Listing(c.counter, chosen)
	if err != nil {
		return 0, 0
	}
	return listing.Tokens, heaviestTool(&record.Tools{Listing: *listing})
}

func toolName(definition jsontext.Value) string {
	var tool struct {
		Name string `json:"name"`
	}
	_ = wire.Unmarshal(definition, &tool)
	return tool.Name
}

// byRule is nil unless the target's host is one whose rule has been seen in its requests.
func (c *collector) byRule(tools *record.Tools) *record.HostRule {
	host := hosts.ByID(c.Target.Hosting.Host)
	if host.Program == nil {
		return nil
	}
	rule := &record.HostRule{Host: host.ID, Defers: host.Loads != hosts.Definitions}
	rule.Tokens = c.counter.Count(host.KeptOf(cmp.Or(c.Result.Instructions, &record.Text{}).Text))
	for _, item := range tools.Items {
		tool, _ := jsontree.Parse(item.Definition)
		switch {
		case host.Loads == hosts.Definitions || host.AlwaysLoads != "" && tool.Get("_meta", host.AlwaysLoads).Is('t'):
			rule.Tokens += item.ModelTokens
		case host.Loads == hosts.NamesAlone:
			rule.Tokens += c.counter.Count(host.Prefix(cmp.Or(c.Target.Hosting.Name, "server")) + item.Name + "\n")
		}
	}
	return rule
}
