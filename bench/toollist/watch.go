package toollist

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/quiet"
	"github.com/mcpfine/mcpfine/internal/stat"
	"github.com/mcpfine/mcpfine/launcher/connection"
	"github.com/mcpfine/mcpfine/tokens"
)

// watchedAtOnce bounds the servers that are up together.
const watchedAtOnce = 8

// open starts the server and lists its tools, which begins the watch.
func (c *collector) open(ctx context.Context) (err error) {
	if err := c.connector.Serve(ctx); err != nil {
		return err
	}
	c.session, err = c.connector.Connect(ctx)
	if err != nil {
		return err
	}
	c.first, err = c.session.ListTools(ctx)
	if err != nil {
		return c.session.Fail(err)
	}
	c.Identify(ctx, c.session)
	return nil
}

func (c *collector) close() {
	if c.session != nil {
		c.session.Close()
	}
	c.connector.Stop()
}

// resident is 0 where it cannot be read, or is not asked for.
func (c *collector) resident() int64 {
	if c.session.Tree() == nil || !c.Wants(bench.MeasureSettled) || !c.Wants(bench.MeasureStartup) {
		return 0
	}
	usage, _ := c.session.Tree().Usage()
	return usage.Resident
}

// watch leaves the server alone for its time, and for as long again after each change that it announces late in that time.
func (c *collector) watch(ctx context.Context) {
	const changed, maxChanges = "notifications/tools/list_changed", 10
	length, ifDeclared := c.SettleTime(c.options)
	if ifDeclared && !c.session.Declares("tools", "listChanged") {
		length = 0
	}
	listed, seen := c.resident(), c.session.Await(ctx, changed, 0, 0)
	end := c.first.At().Add(length)
	for n := 0; time.Now().Before(end) && ctx.Err() == nil; {
		before := seen
		seen = c.session.Await(ctx, changed, seen, time.Until(end))
		if quietFrom := time.Now().Add(min(length, bench.DefaultSettle)); seen > before && n < maxChanges && quietFrom.After(end) {
			end, n = quietFrom, n+1
		}
	}
	settled := cmp.Or(c.Result.Settled, &record.Settled{WatchedMS: stat.Milliseconds(end.Sub(c.first.At())), ListedBytes: listed})
	if resident := c.resident(); resident > 0 && listed > 0 {
		settled.SamplesBytes = append(settled.SamplesBytes, resident)
	}
	c.Result.Settled = settled
}

// watchTogether overlaps the waits of some servers, and nothing else: they start one after another, and are then given to then
// one after another. One that cannot start beside the others, as for a port or a lock, is watched alone afterwards.
func watchTogether(ctx context.Context, collectors []*collector, then func(*collector, error)) {
	for group := range slices.Chunk(collectors, watchedAtOnce) {
		var up, later []*collector
		var watches sync.WaitGroup
		for _, c := range group {
			err := c.open(ctx)
			if err == nil {
				up = append(up, c)
				watches.Go(func() { c.watch(ctx) })
				continue
			}
			c.close()
			if len(up) > 0 {
				later = append(later, c)
			} else {
				then(c, err)
			}
		}
		watches.Wait()
		for _, c := range up {
			then(c, nil)
			c.close()
		}
		for _, c := range later {
			watchTogether(ctx, []*collector{c}, then)
		}
	}
}

// Collect counts what some servers send. Memory that moves is read in two more launches, since one may be a fluke.
func Collect(ctx context.Context, jobs []*bench.Job, options bench.Options, counter *tokens.Counter) {
	var collectors []*collector
	quiet.Beside(ctx, func() {
		for _, job := range jobs {
			c := &collector{Job: job, options: options, counter: counter, connector: connection.NewConnector(job.Target)}
			if job.Target.Saved != "" {
				c.connector.Record(ctx, job.Result, "read", c.weighSaved(ctx))
			} else {
				collectors = append(collectors, c)
			}
		}
		watchTogether(ctx, collectors, func(c *collector, err error) {
			if err == nil {
				err = c.weighServer(ctx)
			}
			c.connector.Record(ctx, c.Result, "connect", err)
			if c.Target.URL != "" { // while it is still served
				c.relaunch(ctx)
				collectOffers(ctx, []*collector{c})
			}
		})
		for _, c := range collectors {
			if c.Target.URL == "" {
				c.relaunch(ctx)
			}
		}
		collectOffers(ctx, slices.DeleteFunc(slices.Clone(collectors), func(c *collector) bool { return c.Target.URL != "" }))
		moving := slices.DeleteFunc(collectors, func(c *collector) bool { return !c.Result.Measurable() || !c.Result.Settled.Moved() })
		for range 2 {
			watchTogether(ctx, moving, func(*collector, error) {})
		}
	})
}
