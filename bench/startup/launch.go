package startup

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/client/proc"
	"github.com/mcpfine/mcpfine/internal/client/wire"
	"github.com/mcpfine/mcpfine/internal/stat"
	"github.com/mcpfine/mcpfine/internal/warning"
	"github.com/mcpfine/mcpfine/launcher/connection"
)

// A target that keeps failing is dropped, because each failure can take a full timeout.
const maxFailuresInARow = 3

// launch is the result of one timed launch. The times are in milliseconds.
type launch struct {
	round                                     int
	total, firstReply, handshake, listing     float64
	shutdown, cpu, mainThreadCPU, uncontended *float64
	usage                                     *proc.Usage
	listedNothing                             bool
}

// timedServer collects the launches of one job.
type timedServer struct {
	*bench.Job
	connector *connection.Connector
	launches  []launch

	round, failed, failedInARow int
	lastFailure                 error
}

// newTimedServer detects the protocol version with an untimed launch, unless it is known. It returns nil if the job cannot be timed.
func newTimedServer(ctx context.Context, job *bench.Job) *timedServer {
	if !job.Result.Measurable() || ctx.Err() != nil {
		return nil
	}
	connector := connection.NewConnector(job.Target)
	if err := connector.Serve(ctx); err != nil {
		connector.Record(ctx, job.Result, "spawn", err)
		return nil
	}
	if job.Result.Protocol == nil {
		s, err := connector.Connect(ctx)
		if err != nil {
			connector.Record(ctx, job.Result, "connect", err)
			connector.Stop()
			return nil
		}
		job.Result.Protocol = s.Protocol()
		s.Close()
	}
	return &timedServer{Job: job, connector: connector}
}

func (t *timedServer) Sample(ctx context.Context, keep bool) {
	if t.Result.Error != nil {
		return
	}
	err := t.sample(ctx, keep)
	if keep {
		t.round++
	}
	if err == nil {
		t.failedInARow = 0
		return
	}
	if ctx.Err() != nil {
		return
	}
	t.lastFailure = err
	t.failedInARow++
	if keep {
		t.failed++
	}
	if t.failedInARow == maxFailuresInARow {
		t.connector.Record(ctx, t.Result, "launch", err)
	}
}

func between(from, to time.Time) float64 { return stat.Milliseconds(to.Sub(from)) }

// sample times one launch. It tries again if the client was delayed, for example by a rate limit, because that is not startup time.
func (t *timedServer) sample(ctx context.Context, keep bool) error {
	const maxTries = 4
	for range maxTries {
		s, err := t.connector.Prepare(ctx, t.Result.Protocol.Era)
		if err != nil {
			return err
		}
		listing, err := s.TimeToTools(ctx)
		if err != nil {
			return s.Fail(err)
		}
		if s.WasDelayed() {
			s.Finish(t.Result)
			continue
		}
		l := t.finish(ctx, s, listing)
		if keep {
			t.launches = append(t.launches, l)
		}
		return nil
	}
	return errors.New("every attempt was delayed by a rate limit or an expired session, so none could be timed")
}

// finish reads a launch's resource use after its timing has ended, and then stops the server.
func (t *timedServer) finish(ctx context.Context, s *connection.Connection, listing *wire.Listing) launch {
	l := launch{
		round:         t.round,
		total:         between(s.Started, listing.At()),
		firstReply:    between(s.Started, s.FirstReply),
		handshake:     between(s.FirstReply, s.Ready),
		listing:       between(s.Ready, listing.At()),
		usage:         t.usage(s),
		listedNothing: len(listing.Items) == 0,
	}
	if l.usage != nil && s.Process != nil && s.Process.Container == nil { // a server that stays up only has a running CPU total
		l.cpu = new(stat.Milliseconds(l.usage.CPU))
		if main := l.usage.MainThread; main != nil && stat.Milliseconds(main.Contended) < l.total {
			l.mainThreadCPU, l.uncontended = new(stat.Milliseconds(main.CPU)), new(l.total-stat.Milliseconds(main.Contended))
		}
	}
	t.Identify(ctx, s)
	killed := t.hasTimedEnoughShutdowns() && s.Process != nil
	if killed {
		s.Process.KillLeaves()
	}
	ending := s.Finish(t.Result)
	if ending.OnEOF && s.Process != nil && !killed {
		l.shutdown = new(stat.Milliseconds(ending.Elapsed))
	}
	t.Lists.See(listing.Items)
	return l
}

// hasTimedEnoughShutdowns reports whether a server that is slow to exit, and is known to be stateless, can now simply be killed.
func (t *timedServer) hasTimedEnoughShutdowns() bool {
	const enough, longMS = 6, 50
	if t.Target.Install == nil || !t.Target.Install.Stateless || len(t.launches) < enough {
		return false
	}
	first := t.launches[0].shutdown
	return first != nil && *first > longMS
}

func (t *timedServer) usage(s *connection.Connection) *proc.Usage {
	if s.Tree() == nil {
		return nil
	}
	usage, err := s.Tree().Usage()
	if container := s.Tree().Container; container != nil {
		usage.Resident, err = container.Memory()
		if err == nil {
			usage.Counted = record.CountedByEngine
			t.Result.Warn(warning.InContainer, "memory is the figure that the container engine reports, which is not comparable "+
				"with a process's resident memory; CPU time is not available")
		}
	}
	if errors.Is(err, proc.ErrElsewhere) { // more rounds would not help
		t.Result.CannotObserve(record.AskedMemory, err.Error())
	}
	if err != nil {
		t.Result.Warn(warning.MemoryUnknown, "memory was not measured: "+err.Error())
		return nil
	}
	return &usage
}

func timingOf(launches []launch, part func(launch) *float64) *record.Timing {
	var series stat.Series
	for _, l := range launches {
		if ms := part(l); ms != nil {
			series.Set(l.round, *ms)
		}
	}
	return record.TimingOf(series)
}

func memoryOf(launches []launch) *record.Memory {
	var resident, inLaunchers []int64
	var series stat.Series
	counted, processes := "", 0
	for _, l := range launches {
		if l.usage != nil {
			if counted != record.CountedSum { // if any sample is an upper bound, so is the result
				counted = l.usage.Counted
			}
			processes = max(processes, l.usage.Processes)
			resident = append(resident, l.usage.Resident)
			inLaunchers = append(inLaunchers, l.usage.Launcher)
			series.Set(l.round, float64(l.usage.Resident))
		}
	}
	if len(resident) == 0 {
		return nil
	}
	median := func(samples []int64) int64 { return int64(stat.Median(stat.Floats(samples))) }
	return &record.Memory{
		SamplesBytes:  resident,
		Rounds:        series.Rounds(),
		MedianBytes:   median(resident),
		LauncherBytes: median(inLaunchers),
		Counted:       counted,
		Processes:     processes,
	}
}

func (t *timedServer) Summarize() {
	// If the server normally lists tools, a launch that listed none counts as failed.
	var started []launch
	for _, l := range t.launches {
		if !l.listedNothing || !t.Lists.AtOnce {
			started = append(started, l)
		}
	}
	result := t.Result
	result.Startup = timingOf(started, func(l launch) *float64 { return &l.total })
	result.CPU = timingOf(started, func(l launch) *float64 { return l.cpu })
	if t.Side != "" {
		result.Uncontended = timingOf(started, func(l launch) *float64 { return l.uncontended })
		result.MainThreadCPU = timingOf(started, func(l launch) *float64 { return l.mainThreadCPU })
	}
	result.Memory = memoryOf(started)
	result.Phases = nil
	if result.Startup != nil {
		result.Phases = &record.Phases{
			FirstReply: timingOf(started, func(l launch) *float64 { return &l.firstReply }),
			Handshake:  timingOf(started, func(l launch) *float64 { return &l.handshake }),
			Listing:    timingOf(started, func(l launch) *float64 { return &l.listing }),
			Shutdown:   timingOf(started, func(l launch) *float64 { return l.shutdown }),
		}
	}
	if failed := t.failed + len(t.launches) - len(started); failed > 0 {
		t.summarizeFailures(failed)
	}
}

func (t *timedServer) summarizeFailures(failed int) {
	if t.Result.Startup == nil {
		err := t.lastFailure
		if err == nil {
			err = errors.New("the server listed no tools in any timed launch")
		}
		t.connector.Record(context.Background(), t.Result, "launch", err)
		return
	}
	t.Result.Startup.NoteFailures(failed)
	if t.failed == 0 {
		return // Lists.Conclude warns about the empty lists
	}
	t.Result.Warnings = slices.DeleteFunc(t.Result.Warnings, func(w record.Warning) bool { return w.ID == warning.FailedLaunches })
	t.Result.Warn(warning.FailedLaunches, fmt.Sprintf("%d of %d launches failed and are not included in the median; the last error was: %v",
		t.failed, t.failed+len(t.launches), t.lastFailure))
}
