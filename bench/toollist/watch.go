package toollist

import (
	"context"
	"errors"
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

// watchedAtOnce limits how many servers run at the same time.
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

// resident returns the server's resident memory, or 0 if it is unavailable or was not requested.
func (c *collector) resident() int64 {
	if c.session.Tree() == nil || !c.Wants(bench.MeasureSettled) || !c.Wants(bench.MeasureStartup) {
		return 0
	}
	usage, _ := c.session.Tree().Usage()
	return usage.Resident
}

// watch leaves the server idle for the --settle time, so that late tools can appear. A list_changed notification near the end
// extends the wait, up to maxChanges times. The default wait ends early if nothing can wake the server before its end.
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
		awake, stop := c.session.WhileAwake(ctx, end, c.options.Settle != nil)
		seen = c.session.Await(awake, changed, seen, time.Until(end))
		if errors.Is(awake.Err(), context.Canceled) {
			end = time.Now()
		}
		stop()
		if quietFrom := time.Now().Add(min(length, bench.DefaultSettle)); seen > before && n < maxChanges && quietFrom.After(end) {
			end, n = quietFrom, n+1
		}
	}
	settled := c.Result.Settled
	if settled == nil {
		settled = &record.Settled{WatchedMS: stat.Milliseconds(end.Sub(c.first.At())), ListedBytes: listed}
	}
	if resident := c.resident(); resident > 0 && listed > 0 {
		settled.SamplesBytes = append(settled.SamplesBytes, resident)
	}
	c.Result.Settled = settled
}

// watchTogether watches several servers at once. Only the waits overlap: the servers start one at a time, and then is called for one
// at a time. A server that fails to start while others are running, perhaps over a port or a lock, is retried by itself afterward.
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

// Collect counts the tokens that the servers send. If a server's memory changed during the watch, Collect measures the memory in two
// more launches, because a single reading may be a fluke.
func Collect(ctx context.Context, jobs []*bench.Job, options bench.Options, counter *tokens.Counter) {
	var collectors []*collector
	quiet.Shared(ctx, func() {
		for _, job := range jobs {
			c := &collector{Job: job, options: options, counter: counter, connector: connection.NewConnector(job.Target)}
			if job.Target.Saved != "" {
				c.connector.Record(ctx, job.Result, "read", c.countSaved(ctx))
			} else {
				collectors = append(collectors, c)
			}
		}
		watchTogether(ctx, collectors, func(c *collector, err error) {
			if err == nil {
				err = c.countServer(ctx)
			}
			c.connector.Record(ctx, c.Result, "connect", err)
			if c.Target.URL != "" { // do this now, while the HTTP server is still running
				c.collectOffers(ctx)
				relaunchAll(ctx, []*collector{c})
			}
		})
		var local, memoryChanged []*collector
		for _, c := range collectors {
			if c.Target.URL == "" {
				local = append(local, c)
				c.collectOffers(ctx)
			}
		}
		relaunchAll(ctx, local)
		for _, c := range collectors {
			if c.Result.Measurable() && c.Result.Settled.Moved() {
				memoryChanged = append(memoryChanged, c)
			}
		}
		for range 2 {
			watchTogether(ctx, memoryChanged, func(*collector, error) {})
		}
	})
}
