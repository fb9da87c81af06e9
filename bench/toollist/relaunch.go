package toollist

import (
	"context"
	"fmt"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/mcpfine/mcpfine/internal/client/wire"
	"github.com/mcpfine/mcpfine/internal/warning"
	"github.com/mcpfine/mcpfine/launcher/connection"
)

// relaunch is one more launch of a server, to detect a tool list that varies between launches.
type relaunch struct {
	*collector
	closed  *connection.Connection
	listing *wire.Listing
	err     error
}

func (r *relaunch) run(ctx context.Context) {
	connector := connection.NewConnector(r.Target)
	connector.URL = r.connector.URL
	r.closed, r.err = connector.Open(ctx, r.Result.Protocol.Era)
	if r.err != nil {
		return
	}
	r.listing, r.err = r.closed.ListTools(ctx)
	if r.err != nil {
		r.err = r.closed.Fail(r.err)
	}
	r.closed.Close()
}

// relaunchAll makes the launches concurrently. A server may fail or list other tools because it is already running, so a launch
// that differs only counts if launches one at a time differ too.
func relaunchAll(ctx context.Context, collectors []*collector) {
	var running errgroup.Group
	running.SetLimit(runtime.NumCPU() + 1)
	launches := map[*collector][]*relaunch{}
	for _, c := range collectors {
		if !c.Result.Measurable() || c.Result.Tools == nil {
			continue
		}
		for range c.relaunches() {
			r := &relaunch{collector: c}
			launches[c] = append(launches[c], r)
			running.Go(func() error {
				r.run(ctx)
				return nil
			})
		}
	}
	_ = running.Wait()
	for _, c := range collectors {
		all := launches[c]
		if slices.ContainsFunc(all, (*relaunch).differs) {
			all = c.relaunchAlone(ctx)
		}
		for _, r := range all {
			if r.err != nil {
				c.warnOfFailedRelaunch(ctx, r.err)
				break
			}
			r.closed.Finish(c.Result)
			c.Lists.See(r.listing.Items)
		}
	}
}

func (r *relaunch) differs() bool { return r.err != nil || !r.listing.SameSet(r.first) }

// relaunchAlone makes the launches one at a time. A difference has already been seen once, so it makes extra launches to see it again.
func (c *collector) relaunchAlone(ctx context.Context) (all []*relaunch) {
	const mostTimesAsMany = 4
	for len(all) < c.relaunches() || len(all) < mostTimesAsMany*c.relaunches() && !slices.ContainsFunc(all, (*relaunch).differs) {
		r := &relaunch{collector: c}
		r.run(ctx)
		all = append(all, r)
		if r.err != nil {
			break
		}
	}
	return all
}

func (c *collector) warnOfFailedRelaunch(ctx context.Context, err error) {
	if ctx.Err() == nil {
		c.Result.Warn(warning.ListNotRepeated,
			fmt.Sprintf("launching the server again failed, so the tool list from the first launch was counted: %v", err))
	}
}
