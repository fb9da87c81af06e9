package catalogue

import (
	"context"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/client/wire"
	"github.com/mcpfine/mcpfine/internal/quiet"
	"github.com/mcpfine/mcpfine/internal/warning"
	"github.com/mcpfine/mcpfine/tokens/weigh"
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
	c.Result.Tools = tools
	if len(unmatched) > 0 {
		c.Result.Warn(warning.FilterUnmatched, fmt.Sprintf("no tool matches %q; check the spelling", unmatched))
	}
	return nil
}

func (c *collector) weighTools(definitions []jsontext.Value) (*record.Tools, error) {
	tools, err := weigh.Catalogue(c.counter, definitions, c.Result.Instructions, sdkOf(c.Target))
	more := weigh.Unfolding{Tools: c.options.Unfold, Depth: c.options.Depth, Width: c.options.Width}
	if err == nil && more.AddsPaths() {
		more.Apply(c.counter, tools.Items)
	}
	return tools, err
}

// Totals is of the tools that the filters leave.
func (c *collector) Totals(definitions []jsontext.Value) (tokens, heaviest int) {
	chosen, _, _ := choose(definitions, c.Target, c.options)
	listing, err := weigh.Listing(c.counter, chosen)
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
