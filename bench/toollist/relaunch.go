package toollist

import (
	"context"
	"fmt"
	"slices"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/warning"
	"github.com/mcpfine/mcpfine/launcher/connection"
)

// relaunchAll launches each server again, to detect a tool list that varies between launches. Base is skipped if it has only
// returned one list so far, and head returned that list in every launch.
func relaunchAll(ctx context.Context, collectors []*collector) {
	var steady, bases []*collector
	for _, c := range collectors {
		switch {
		case !c.Result.Measurable() || c.Result.Tools == nil:
		case c.Side == record.Base:
			bases = append(bases, c)
		case c.relaunch(ctx, c.relaunches()):
			steady = append(steady, c)
		}
	}
	for _, base := range bases {
		isSame := func(head *collector) bool { return len(head.first.Items) > 0 && head.first.SameSet(base.first) }
		differs := func(offer record.Offer) bool { return len(offer.Tools)+len(offer.Lacks) > 0 }
		if base.Lists.Vary() || slices.ContainsFunc(base.Result.Offers, differs) || !slices.ContainsFunc(steady, isSame) {
			base.relaunch(ctx, base.relaunches())
		}
	}
	relaunchVarying(ctx, collectors)
}

// relaunchVarying gives both sides of a comparison more launches if either side's list varies. With only a few launches, their most
// frequent lists could differ by chance.
func relaunchVarying(ctx context.Context, collectors []*collector) {
	const timesAsMany = 4
	for _, c := range collectors {
		varies := func(other *collector) bool {
			return other.Lists.Vary() && (len(collectors) == 2 || other.Result.Name == c.Result.Name)
		}
		if c.Side != "" && c.Result.Measurable() && c.Result.Tools != nil && slices.ContainsFunc(collectors, varies) {
			c.relaunch(ctx, timesAsMany*c.relaunches())
		}
	}
}

// relaunch reports whether every further launch listed the same tools as the first.
func (c *collector) relaunch(ctx context.Context, times int) (isSteady bool) {
	connector := connection.NewConnector(c.Target)
	connector.URL = c.connector.URL
	for range times {
		if err := c.listAgain(ctx, connector); err != nil {
			if ctx.Err() == nil {
				c.Result.Warn(warning.ListNotRepeated,
					fmt.Sprintf("launching the server again failed, so the tool list from the first launch was counted: %v", err))
			}
			return false
		}
	}
	return !c.Lists.Vary()
}

func (c *collector) listAgain(ctx context.Context, connector *connection.Connector) error {
	s, err := connector.Open(ctx, c.Result.Protocol.Era)
	if err != nil {
		return err
	}
	listing, err := s.ListTools(ctx)
	if err != nil {
		return s.Fail(err)
	}
	s.Finish(c.Result)
	c.Lists.See(listing.Items)
	return nil
}
