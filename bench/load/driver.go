package load

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/client/proc"
	"github.com/mcpfine/mcpfine/internal/client/wire"
	"github.com/mcpfine/mcpfine/internal/clock"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/internal/warning"
	"github.com/mcpfine/mcpfine/launcher/connection"
	"github.com/mcpfine/mcpfine/tokens"
	"github.com/mcpfine/mcpfine/tokens/analyze"
)

// driver runs the load test of one job.
type driver struct {
	job
	*tally
	connector *connection.Connector
	session   *connection.Connection
	// A driver either repeats the prepared requests, or has clients that make the calls in order.
	prepared []*wire.Request
	clients  []*client
	first    *float64
	// before and after are the server's resource usage at the start, and at the end of its latest turn.
	before, after *proc.Usage

	// planned is the planned length of the turns so far, and elapsed is their actual length.
	planned, elapsed, ownCPU time.Duration
	unsent                   atomic.Int64
	cpu                      cpuAccount
	fatalErr                 error
}

func newDriver(j job) *driver {
	return &driver{job: j, connector: connection.NewConnector(j.Target), tally: newTally(j.sliceLength(), j.asked())}
}

// start connects to the server and sends the first request, which is timed separately because it includes lazy initialization.
func (d *driver) start(ctx context.Context) (err error) {
	if err := d.connector.Serve(ctx); err != nil {
		return err
	}
	if err := bench.RejectRemote(bench.Options{AllowRemote: d.allowRemote}, d.Target); err != nil {
		return err
	}
	d.connector.MinimalHTTP = !d.Target.IsRemote()
	d.session, err = d.connector.Connect(ctx)
	if err != nil {
		return err
	}
	d.Result.Protocol = cmp.Or(d.Result.Protocol, d.session.Protocol())
	if err := d.prepare(ctx); err != nil {
		return d.session.Fail(err)
	}
	if err := d.sendFirst(ctx); err != nil {
		return d.session.Fail(err)
	}
	d.before = d.usage()
	return nil
}

func (d *driver) stop() {
	for _, c := range d.clients {
		c.session.Close()
	}
	d.connector.Stop()
}

func (d *driver) sendFirst(ctx context.Context) error {
	if d.clients != nil {
		return d.dryRun(ctx)
	}
	sent := clock.Now()
	reply, err := d.session.Do(ctx, d.prepared[0])
	if err != nil {
		return err
	}
	if failureKind(reply, nil, len(d.Calls) > 0) == "" && !d.session.WasDelayed() {
		d.first = new(milliseconds(reply.At.Sub(sent)))
	}
	return nil
}

func (d *driver) prepare(ctx context.Context) error {
	if len(d.Calls) == 0 {
		d.prepared = []*wire.Request{d.session.NewRequest("tools/list", nil)}
		return nil
	}
	// List the tools first, as a host does. A tool's definition may also require HTTP headers.
	if _, err := d.session.List(ctx, "tools/list"); err != nil {
		return err
	}
	if d.isScripted() {
		return d.openClients(ctx)
	}
	for _, call := range d.Calls {
		d.prepared = append(d.prepared, d.session.NewRequest("tools/call", call.Params()))
	}
	return nil
}

// usage returns the server's resource usage, or nil if it cannot be read.
func (d *driver) usage() *proc.Usage {
	tree := d.session.Tree()
	if tree == nil {
		return nil
	}
	usage, err := tree.Usage()
	if err != nil {
		return nil
	}
	return &usage
}

// canContinue reports whether the server is still responding. If it hangs, every further turn would take a full timeout.
func (d *driver) canContinue() bool { return d.fatalErr == nil && !d.silence.TimedOut }

// Sample runs the load for one slice.
func (d *driver) Sample(ctx context.Context, _ bool) {
	const maxGrowth = 1e9 // over many rounds, a leaking server could use up the machine's memory
	if d.after != nil && d.before != nil && d.after.Resident-d.before.Resident > maxGrowth {
		d.Result.Warn(warning.LoadStopped,
			"the load test was stopped because the server's memory grew by 1 GB; run mcpfine soak to find the cause")
	} else if d.canContinue() {
		d.drive(ctx, d.tally.sliceLength)
	}
}

// Summarize records the results that are cheap to compute. finish adds the rest.
func (d *driver) Summarize() {
	if d.elapsed == 0 {
		return
	}
	d.Result.Load = &record.Load{
		Requests:      d.requests,
		Errors:        d.requests - d.successes,
		ErrorsByKind:  d.errors,
		TimeoutsTimed: d.errors[timeout] > 0,
		Unsent:        int(d.unsent.Load()),
		Asked:         d.asked(),
		NeverAnswered: d.neverAnswered(),
		Seconds:       d.elapsed.Seconds(),
		Concurrency:   d.Concurrency,
		Rate:          d.Rate,
		PerSecond:     float64(d.successes) / d.elapsed.Seconds(),
		FirstMS:       d.first,
		Latency:       d.latency(),
		Stall:         d.stall(),
		Slices:        d.summarizeSlices(),
	}
	if len(d.Calls) > 0 {
		d.Result.Load.ByTool = d.summarizeTools()
	}
	if d.fatalErr != nil {
		d.Result.Error = &record.Failure{Step: "load", Message: "the server exited or disconnected"} // finish adds the details
	}
}

func (j job) asked() (names []string) {
	if len(j.Calls) == 0 {
		return []string{"tools/list"}
	}
	for _, call := range j.Calls {
		names = append(names, call.Tool)
	}
	return names
}

// finish completes the record and closes the connection. If the server failed after the load test, its shutdown behavior is not
// recorded.
func (d *driver) finish(ctx context.Context, counter *tokens.Counter, hasFailedSince bool) {
	d.Summarize()
	if load := d.Result.Load; load != nil {
		if d.after != nil && d.before != nil {
			load.MemoryGrowthBytes = new(d.after.Resident - d.before.Resident)
		}
		load.ServerCPUMS, load.IdleCPUPercent = d.cpu.subtractIdle(d.elapsed)
		load.TokensPerResult = d.tokensPerResult(counter)
		d.warn(load)
	}
	d.recordErrors(counter)
	d.session.WarnOfFaults(d.Result)
	switch {
	case d.fatalErr != nil:
		d.connector.Record(ctx, d.Result, "load", d.session.Fail(d.fatalErr))
	case d.successes == 0 && d.requests > 0 && !d.silence.TimedOut:
		allFailed := errors.New("every request failed" + d.Result.ErrorOf(d.asked()[0]))
		d.connector.Record(ctx, d.Result, "load", d.session.Fail(&wire.StepError{Step: "load", Err: allFailed}))
	case hasFailedSince:
		d.session.Close()
	default:
		d.session.Finish(d.Result)
	}
}

// recordErrors records the error response of each tool that never succeeded, unless the record already has one.
func (d *driver) recordErrors(counter *tokens.Counter) {
	for _, name := range d.neverAnswered() {
		reply := d.byTool[slices.Index(d.tools, name)].firstError
		if reply == nil || d.Result.ErrorOf(name) != "" {
			continue
		}
		if payload, err := analyze.Reply(counter, reply, d.Result.ResultRule); err == nil && payload.Failed() {
			payload.Kind, payload.Name = record.KindCall, name
			d.Result.Payloads = append(d.Result.Payloads, payload)
		}
	}
}

func (d *driver) tokensPerResult(counter *tokens.Counter) *float64 {
	if len(d.results) == 0 {
		return nil
	}
	total := 0
	for _, result := range d.results {
		count, err := d.tokensIn(result, counter)
		if err != nil {
			return nil
		}
		total += count
	}
	return new(float64(total) / float64(len(d.results)))
}

func (d *driver) tokensIn(result jsontext.Value, counter *tokens.Counter) (int, error) {
	if len(d.Calls) > 0 {
		payload, err := analyze.Result(counter, result, d.Result.ResultRule)
		if err != nil {
			return 0, err
		}
		return payload.Body.Tokens, nil
	}
	var page struct {
		Tools []jsontext.Value `json:"tools"`
	}
	if err := wire.Unmarshal(result, &page); err != nil {
		return 0, err
	}
	listing, err := analyze.Listing(counter, page.Tools)
	if err != nil {
		return 0, err
	}
	return listing.Tokens, nil
}

func (d *driver) warn(load *record.Load) {
	if d.late*100 > d.requests {
		d.Result.Warn(warning.ClientBehind, fmt.Sprintf(
			"mcpfine could not keep up: it sent %s of the requests more than %v late, which inflates the latencies; lower --rate",
			show.Percent(float64(d.late)/float64(d.requests)), noticeableLag))
	}
	if load.Stall != nil {
		d.Result.Warn(warning.Stalled, fmt.Sprintf("the server stopped responding for %s, which the latency percentiles may not show",
			show.MS(load.Stall.MS)))
	}
	if load.Unsent > 0 && d.pausedUntil.Load() == 0 {
		d.Result.Warn(warning.RateNotReached, fmt.Sprintf(
			"could not keep up with --rate: %s could not be sent, so the reported latencies are too low; "+
				"raise --concurrency or lower --rate", show.Plural(load.Unsent, "request")))
	}
	busierThanServer := d.ownCPU > d.cpu.underLoad
	if d.ownCPU > d.elapsed*8/10 && busierThanServer {
		d.Result.Warn(warning.ClientBound, "mcpfine itself used most of a CPU core, so the server may be faster than these results show")
	}
}
