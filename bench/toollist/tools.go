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

// Record filters the tools, counts their tokens and stores the result.
func (c *collector) Record(ctx context.Context, definitions []jsontext.Value) error {
	chosen, leftOut, unmatched := Filter(definitions, c.Target, c.options)
	tools, err := quiet.Abandonable(ctx, func() (*record.Tools, error) { return c.countTools(chosen) })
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
		c.Result.Warn(warning.FilterUnmatched, fmt.Sprintf("no tool matches the filter %q; check the spelling", unmatched))
	}
	return nil
}

func (c *collector) countTools(definitions []jsontext.Value) (*record.Tools, error) {
	tools, err := analyze.ToolList(c.counter, definitions, c.Result.Instructions, sdkOf(c.Identity))
	if err == nil && tools.SDK == advice.PythonSDK {
		tools.ServerClass = serverClassOf(c.Job)
		advice.ForToolList(tools.SDK, tools)
	}
	more := analyze.Unfolding{Tools: c.options.Unfold, Depth: c.options.Depth, Width: c.options.Width}
	if err == nil && more.AddsPaths() {
		more.Apply(c.counter, tools.Items)
	}
	return tools, err
}

// Totals filters the tools and counts them, without looking for savings.
func (c *collector) Totals(definitions []jsontext.Value) (tokens, largest, sent int) {
	chosen, _, _ := Filter(definitions, c.Target, c.options)
	return analyze.Totals(c.counter, chosen)
}

func toolName(definition jsontext.Value) string {
	var tool struct {
		Name string `json:"name"`
	}
	_ = wire.Unmarshal(definition, &tool)
	return tool.Name
}

// byRule estimates the tokens that the target's host sends up front. It returns nil unless that host's requests have been observed.
func (c *collector) byRule(tools *record.Tools) *record.HostRule {
	host := hosts.ByID(c.Target.Hosting.Host)
	if host.Program == nil {
		return nil
	}
	rule := &record.HostRule{Host: host.ID, Defers: host.Loads != hosts.Definitions}
	if c.Result.Instructions != nil {
		rule.Tokens = c.counter.Count(host.KeptOf(c.Result.Instructions.Text))
	}
	for _, item := range tools.Items {
		tool, _ := jsontree.Parse(item.Definition)
		switch {
		case item.AppOnly && host.HidesAppTools:
		case host.Loads == hosts.Definitions || host.AlwaysLoads != "" && tool.Get("_meta", host.AlwaysLoads).Is('t'):
			rule.Tokens += item.ModelTokens
		case host.Loads == hosts.NamesOnly:
			rule.Tokens += c.counter.Count(host.Prefix(cmp.Or(c.Target.Hosting.Name, "server")) + item.Name + "\n")
		}
	}
	return rule
}
