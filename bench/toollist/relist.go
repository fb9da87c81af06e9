package toollist

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/internal/client/wire"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/internal/warning"
)

// finalTools lists the tools again after the watch has ended. It returns the last listing, and warns if the listings differ.
func (c *collector) finalTools(ctx context.Context) (*wire.Listing, error) {
	listing := c.first
	repeats := 1
	if len(listing.Items) < 10 && c.Target.URL == "" {
		repeats = 8 // a short list can come out in the same order by chance
	}
	for range repeats {
		briefly, cancel := context.WithTimeout(ctx, optionalReplyTimeout+2*c.first.At().Sub(c.session.Started))
		again, err := c.session.ListTools(briefly)
		cancel()
		if err != nil {
			c.Result.Warn(warning.ListNotRepeated,
				fmt.Sprintf("repeating tools/list failed, so the previous response was counted: %v", err))
			break
		}
		c.compareListings(listing, again)
		listing = again
	}
	if listing.FalseCursor {
		c.Result.Warn(warning.EmptyCursor,
			`the last page of tools/list has "nextCursor": "", which the spec treats as a real cursor; omit the key instead`)
	}
	c.Lists.SeeSettled(c.first.Items, listing.Items)
	return listing, ctx.Err()
}

func (c *collector) compareListings(earlier, later *wire.Listing) {
	switch {
	case earlier.SameOrder(later):
	case earlier.SameSet(later):
		c.Result.Warn(warning.UnstableOrder, fmt.Sprintf(
			"the order of the tools changes between requests (%s, then %s), which breaks prompt caching; sort the tools",
			firstNames(earlier), firstNames(later)))
	default:
		c.Result.Warn(warning.ListChanged, fmt.Sprintf(
			"the tool list changed just after startup, from %s (%s) to %d (%s); "+
				"tokens are counted for the later list, and startup is timed to the first",
			show.Plural(len(earlier.Items), "tool"), firstNames(earlier), len(later.Items), firstNames(later)))
	}
}

func firstNames(listing *wire.Listing) string {
	const sample = 3
	var names []string
	for _, item := range listing.Items[:min(sample, len(listing.Items))] {
		names = append(names, toolName(item))
	}
	if len(listing.Items) > sample {
		names = slices.Concat(names, []string{"…"})
	}
	return strings.Join(names, ", ")
}
