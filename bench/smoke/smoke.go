package smoke

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/client/wire"
	"github.com/mcpfine/mcpfine/internal/secret"
	"github.com/mcpfine/mcpfine/internal/stat"
	"github.com/mcpfine/mcpfine/launcher"
	"github.com/mcpfine/mcpfine/launcher/backend"
	"github.com/mcpfine/mcpfine/launcher/connection"
	"github.com/mcpfine/mcpfine/launcher/sandbox"
	"github.com/mcpfine/mcpfine/launcher/server"
)

// DefaultTimeout is how long the official SDKs' clients wait for a call.
const DefaultTimeout = 60 * time.Second

// smoke is the smoke test of one server.
type smoke struct {
	job     *bench.Job
	step    *sharedStep
	timeout time.Duration
	pool    *pool
	hangs   *hangs
	// stop ends the test with an error.
	stop context.CancelCauseFunc
	// onWaiting is called when only the calls to a hanging backend remain.
	onWaiting func()
	// version is the negotiated protocol version.
	version string
	blaming sync.Mutex
	results
}

func run(parent context.Context, job *bench.Job, step *sharedStep, onWaiting func()) {
	defer onWaiting()
	ctx, stop := context.WithCancelCause(parent)
	defer stop(nil)
	s := &smoke{job: job, step: step, timeout: cmp.Or(job.Target.Client.Timeout, DefaultTimeout), stop: stop}
	s.hangs, s.onWaiting = newHangs(s), onWaiting
	s.hosts, s.startupRequests, s.credentials, s.masked = map[string]*contacts{}, map[string]bool{}, map[string]bool{}, map[string]bool{}
	err := s.run(ctx)
	job.Target.Secrets = append(job.Target.Secrets, s.secrets()...)
	connection.NewConnector(job.Target).Record(parent, job.Result, "smoke", err)
}

func (s *smoke) run(ctx context.Context) error {
	if err := checkTarget(s.job.Target); err != nil {
		return err
	}
	box, err := sandbox.New(ctx)
	if err == nil {
		_, err = box.WithGateway(nil)
	}
	if err != nil {
		return fmt.Errorf("smoke calls every tool, so it only runs a server in the sandbox, but %w", err)
	}
	authority, err := s.job.Authority()
	if err != nil {
		return err
	}
	s.pool = newPool(s.target(), box, authority)
	tools, err := s.listTools(ctx)
	if err != nil {
		return err
	}
	if slices.Equal(s.job.Measure, []string{bench.MeasureSmoke}) {
		s.job.Result.Labels[record.LabelSandbox] = box.Method()
	}
	s.total = len(tools)
	var all sync.WaitGroup
	for _, t := range tools {
		all.Go(func() { s.test(ctx, t) })
	}
	all.Wait()
	s.stopIdle(ctx)
	s.job.Result.Smoke = s.record(tools)
	s.job.Result.Smoke.TimeoutMS = stat.Milliseconds(s.timeout)
	return context.Cause(ctx)
}

// target returns the target to launch. Each placeholder key becomes distinct from the other placeholders, so that a result which
// contains it is known to have leaked a key. A short --timeout does not apply to startup, which is slower while many launches run.
func (s *smoke) target() launcher.Target {
	target := *s.job.Target
	target.Env, target.Client.Timeout = slices.Clone(target.Env), max(s.timeout, wire.DefaultTimeout)
	for i, pair := range target.Env {
		if name, value, _ := strings.Cut(pair, "="); value == launcher.Placeholder && secret.IsName(name) {
			target.Env[i] += "-key"
		}
	}
	const shortestKey = 16 // a shorter value may be a setting such as PROJECT_KEY. If it is a key, it is recognized in a request.
	for _, value := range append(target.AllSecrets(), launcher.Placeholder+"-key") {
		s.masked[value] = true
		if len(value) >= shortestKey {
			s.credentials[value] = true
		}
	}
	return target
}

// firstLaunch starts the server and lists its tools. Some servers exit unless their backend answers at startup. Others hide tools because
// of that answer, which has none of the permissions that they look for. So if a server calls its backend at startup, it is also started
// with a backend that refuses to connect, and all later launches get the backend with which it lists more tools.
func (s *smoke) firstLaunch(ctx context.Context) (*launch, *wire.Listing, error) {
	start := func(atStartup *scenario) (l *launch, listing *wire.Listing, err error) {
		s.pool.atStartup = atStartup
		l, err = s.pool.start(ctx)
		if err == nil {
			listing, err = l.ListTools(ctx)
			if err != nil {
				err = l.Fail(err)
			}
		}
		return l, listing, err
	}
	l, listing, err := start(succeeding)
	if l == nil || backend.Requests(l.atStartup.Exchanges()) == nil {
		return l, listing, err
	}
	s.noteExchanges(nil, nil, l.atStartup.Exchanges())
	offline, offlineListing, offlineErr := start(refused)
	if offlineErr == nil && (err != nil || len(offlineListing.Items) > len(listing.Items)) {
		if err == nil {
			l.Close()
		}
		return offline, offlineListing, nil
	}
	if offlineErr == nil {
		offline.Close()
	}
	s.pool.atStartup = succeeding
	if err != nil {
		err = connection.WithAdvice(err, "it calls its backend at startup, and may need a real answer, which smoke cannot give")
	}
	return l, listing, err
}

// listTools returns the tools to call, and leaves the first launch in the pool.
func (s *smoke) listTools(ctx context.Context) (tools []*tool, err error) {
	l, listing, err := s.firstLaunch(ctx)
	if err != nil {
		return nil, err
	}
	s.job.Identify(ctx, l.Connection)
	if s.job.Identity.Unknown == server.Elsewhere {
		err = errors.New("smoke only runs a server in the sandbox, but this command relays to a container or another machine")
	} else {
		tools, err = toolsToCall(ctx, listing.Items, s.job, s.step.Options)
	}
	if err != nil {
		l.Close()
		return nil, err
	}
	s.pool.era, s.version = l.Era(), l.Version
	s.pool.fitToMemory(l)
	s.noteExchanges(nil, nil, l.atStartup.Exchanges())
	s.pool.put(l)
	return tools, nil
}

// test runs every scenario on a tool, and reports what it finds.
func (s *smoke) test(ctx context.Context, t *tool) {
	var hang *trial
	var waiting sync.WaitGroup
	startHanging := sync.OnceFunc(func() {
		waiting.Go(func() { hang = s.hangs.try(ctx, t) })
	})
	trials := s.tryAll(ctx, t, false, startHanging)
	if !trials.agree() {
		trials = s.tryAll(ctx, t, true, startHanging)
	}
	s.judge(ctx, t, trials)
	s.finishQuickTrials()
	waiting.Wait()
	if hang != nil && trials[serverError].requests() != nil {
		trials[hanging] = hang
		s.judge(ctx, t, trials)
	}
	s.conclude(ctx, t, trials)
}

// findArguments calls a tool with each of its candidate arguments, until the tool sends a request. It then calls onRequest, and keeps
// those arguments. If no call sends a request, it keeps the first candidate.
func (s *smoke) findArguments(ctx context.Context, t *tool, alone bool, onRequest func()) (first *trial) {
	for i := range t.candidates {
		t.chosen.Store(int64(i))
		result := s.try(ctx, attempt{t, serverError}, alone && i == 0, onRequest)
		if result.requests() != nil {
			onRequest()
			return result
		}
		if result.err != nil || result.exit != "" {
			return result
		}
		first = cmp.Or(first, result)
	}
	t.chosen.Store(0)
	return first
}

// tryAll runs the quick scenarios. A tool that sends no requests only gets the ones that look for crashes. With alone, the first call
// gets a launch of its own.
func (s *smoke) tryAll(ctx context.Context, t *tool, alone bool, onRequest func()) trials {
	first := s.findArguments(ctx, t, alone, onRequest)
	all, others := trials{serverError: first}, []*scenario{withoutArguments, wrongArguments, overlapping}
	switch {
	case first.requests() != nil:
		others = append([]*scenario{unauthorized, rateLimited, refused, succeeding}, others...)
	case first.err != nil:
		return all
	}
	results := make([]*trial, len(others))
	var running sync.WaitGroup
	for i, scenario := range others {
		running.Go(func() { results[i] = s.try(ctx, attempt{t, scenario}, false, nil) })
	}
	running.Wait()
	for _, result := range results {
		all[result.scenario] = result
	}
	return all
}

// stopIdle stops the remaining launches, and investigates any that exited after their last call.
func (s *smoke) stopIdle(ctx context.Context) {
	time.Sleep(lingerTime)
	for idle := s.pool.drain(); idle != nil; idle = s.pool.drain() {
		var exited []*trial
		for _, l := range idle {
			l.linger(ctx, 0)
			last := &trial{others: l.callsOtherThan(attempt{})}
			last.noteExit(l)
			s.pool.release(l)
			if last.exit != "" {
				exited = append(exited, last)
			}
		}
		for _, last := range exited {
			s.blameEarlierCall(ctx, last)
		}
	}
}
