// Package calls breaks the time of a server's tool calls down into requests, child processes, functions and waiting.
//
// The calls are made in two launches. The first has no profiler, and gives the total. The second gives the shares.
package calls

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/internal/hook"
	"github.com/mcpfine/mcpfine/bench/script"
	"github.com/mcpfine/mcpfine/bench/why/internal/trace"
	"github.com/mcpfine/mcpfine/internal/client/proc"
	"github.com/mcpfine/mcpfine/internal/client/wire"
	"github.com/mcpfine/mcpfine/launcher"
	"github.com/mcpfine/mcpfine/launcher/backend"
	"github.com/mcpfine/mcpfine/launcher/connection"
)

const (
	// fewestRounds is how often each call is made in a launch. It is the limit if the calls may reach a real backend.
	fewestRounds = 5
	// Other calls are repeated up to mostRounds times, or until enoughTime has passed.
	mostRounds = 200
	enoughTime = 2 * time.Second
)

// call is one call, as observed from outside the server.
type call struct {
	from, to  time.Time
	arguments string
	requests  []backend.Exchange
	children  []child
	// cpu is the CPU time that the server's processes used.
	cpu time.Duration
}

func (c call) elapsed() time.Duration { return c.to.Sub(c.from) }

// profiler profiles the calls of one job.
type profiler struct {
	job    *bench.Job
	target *launcher.Target
	// backend sees the server's requests. It is nil if they cannot be observed.
	backend *backend.Backend
	// mayBeLive is true if the calls can reach a real backend.
	mayBeLive bool
}

// Profile profiles the job's calls, and stores the results in its record. Call it inside quiet.Exclusive.
func Profile(ctx context.Context, job *bench.Job, server *trace.Server) (err error) {
	why, p := job.Result.Why, &profiler{job: job, target: job.Target}
	var limits []string
	if err := p.observeRequests(ctx); err != nil {
		limits = append(limits, "requests count as waiting, because mcpfine could not observe them: "+err.Error())
	}
	if job.Target.URL != "" && len(job.Target.Argv) > 0 {
		server, err = trace.InspectStarted(ctx, job.Target)
		if err != nil {
			return err
		}
	}
	hasProfiler := server.Runtime == trace.Node || server.Runtime == trace.Python
	plain, err := p.launch(ctx, p.target, !hasProfiler, func() {})
	if err != nil {
		return err
	}
	profiled, samples := plain, []trace.Sample(nil)
	if hasProfiler {
		samples, err = server.ProfileCalls(ctx, p.target, func(hooked *launcher.Target, stop func()) (err error) {
			profiled, err = p.launch(ctx, hooked, true, stop)
			return err
		})
	} else {
		limits = append(limits, "CPU time is not split by function, because mcpfine only profiles calls in Node and Python servers that "+
			"it starts")
	}
	if err != nil {
		return err
	}
	for i, named := range job.Calls {
		why.Calls = append(why.Calls, summarize(named.Tool, plain[i], profiled[i], samples, hasProfiler))
	}
	why.CallsLimited = strings.Join(limits, "; ")
	return nil
}

// observeRequests routes the server's requests through mcpfine, unless they already come from a recording.
func (p *profiler) observeRequests(ctx context.Context) error {
	if p.job.Replayer != nil {
		p.backend = p.job.Replayer.Backend
		return nil
	}
	p.mayBeLive = p.job.Target.Sandbox == nil
	var live *backend.Backend
	target, err := p.job.WithLiveBackend(ctx, func(authority *backend.Authority) *backend.Backend {
		live = backend.Live(authority, p.job.BackendRoots())
		return live
	})
	if err == nil {
		p.target, p.backend = target, live
	}
	return err
}

// launch starts a server, and makes the calls in several rounds. It returns the rounds of each call. With watches, it also looks for child
// processes, which takes CPU time.
func (p *profiler) launch(ctx context.Context, target *launcher.Target, watches bool, beforeExit func()) (made [][]call, err error) {
	made = make([][]call, len(p.job.Calls))
	err = hook.Listed(ctx, target, func(conn *connection.Connection, _ *wire.Listing) error {
		defer beforeExit()
		var tree *proc.Watch
		if conn.Tree() != nil && watches {
			tree, _ = conn.Tree().Watch()
		}
		runner, started, isCostly := script.On(ctx, conn.Client), time.Now(), false
		for round := 0; round < fewestRounds || round < mostRounds && !isCostly && time.Since(started) < enoughTime; round++ {
			isCostly = p.mayBeLive && p.backend == nil
			for i, named := range p.job.Calls {
				c, connected, err := p.call(runner, named, tree)
				if err != nil {
					return conn.Fail(&wire.StepError{Step: "the call of " + named.Tool, Err: err})
				}
				made[i], isCostly = append(made[i], c), isCostly || p.mayBeLive && connected
			}
		}
		return nil
	})
	return made, err
}

// call makes one call. connected is true if the server used the network, or has a connection for another protocol, such as a database's.
func (p *profiler) call(runner *script.Runner, named script.Call, tree *proc.Watch) (c call, connected bool, err error) {
	var log *backend.Log
	if p.backend != nil {
		log = p.backend.Watch()
		defer p.backend.StopWatching()
	}
	stopWatching := watchProcesses(tree)
	exchange, err := runner.Ask(named)
	c.children, c.cpu = stopWatching()
	if err != nil {
		return c, false, err
	}
	if text, failed := script.UnexpectedError(named, []script.Exchange{exchange}); failed {
		return c, false, fmt.Errorf("it returned an error, so it was not profiled: %s", text)
	}
	c.from, c.to, c.arguments = exchange.Reply.At.Add(-exchange.Elapsed), exchange.Reply.At, string(exchange.Arguments)
	if log != nil {
		c.requests = backend.Requests(log.Exchanges())
		_, others := p.backend.Hosts()
		connected = c.requests != nil || others != nil
	}
	slices.SortStableFunc(c.requests, func(a, b backend.Exchange) int { return a.Start.Compare(b.Start) })
	return c, connected, nil
}

// child is a process that the server started during a call.
type child struct {
	name     string
	from, to time.Time
}

// watchProcesses polls a process tree until stop is called. stop returns the new processes, and the CPU time that the tree has used.
// A process that lives for less than about 2 ms may be missed.
func watchProcesses(tree *proc.Watch) (stop func() ([]child, time.Duration)) {
	if tree == nil {
		return func() ([]child, time.Duration) { return nil, 0 }
	}
	const interval = 2 * time.Millisecond
	index, cpuBefore := map[int]int{}, tree.CPU()
	for _, member := range tree.Members() {
		index[member.PID] = -1
	}
	var children []child
	stopping, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		for {
			select {
			case <-stopping:
				return
			case <-time.After(interval):
			}
			now := time.Now()
			for _, member := range tree.Members() {
				if _, isKnown := index[member.PID]; !isKnown {
					index[member.PID], children = len(children), append(children, child{from: now.Add(-interval / 2)})
				}
				if i := index[member.PID]; i >= 0 {
					children[i].name, children[i].to = member.Name, now.Add(interval/2) // the name changes with exec
				}
			}
		}
	}()
	return func() ([]child, time.Duration) {
		close(stopping)
		<-stopped
		return children, tree.CPU() - cpuBefore
	}
}
