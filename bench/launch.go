package bench

import (
	"context"
	"fmt"
	"runtime"
	"slices"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/session"
	"github.com/mcpfine/mcpfine/internal/wire"
)

// A target that keeps failing is dropped, since each failure may take a whole time-out.
const maxFailuresInARow = 3

// timedServer gathers the launches of one job.
type timedServer struct {
	Job
	host                 *session.Host
	samples              []float64
	failed, failedInARow int
	lastFailure          error
}

// newTimedServer finds the era with an untimed launch, unless it is known. It returns nil if the job cannot be timed.
func newTimedServer(ctx context.Context, job Job) *timedServer {
	if !job.Result.Measurable() || ctx.Err() != nil {
		return nil
	}
	host := session.NewHost(job.Target)
	if err := host.Serve(ctx); err != nil {
		host.Record(ctx, job.Result, "spawn", err)
		return nil
	}
	if job.Result.Protocol == nil {
		s, err := host.Connect(ctx)
		if host.Record(ctx, job.Result, "connect", err); err != nil {
			host.Stop()
			return nil
		}
		job.Result.Protocol = s.Protocol()
		s.Close()
	}
	return &timedServer{Job: job, host: host}
}

// timeToTools is the timed region. The clock starts in Start, just before the spawn, and stops
// when the last byte of the last page is read, before that page is parsed.
func timeToTools(ctx context.Context, s *session.Session) (*wire.Listing, error) {
	opening := s.Opening()
	defer pauseCollector()()
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1)) // or each message would wake an idle thread
	if err := s.Start(); err != nil {
		return nil, err
	}
	if err := s.Open(ctx, opening); err != nil {
		return nil, err
	}
	return listTools(ctx, s)
}

func (t *timedServer) launch(ctx context.Context, keep bool) {
	if t.Result.Error != nil {
		return
	}
	err := t.sample(ctx, keep)
	if err == nil {
		t.failedInARow = 0
	}
	if err == nil || ctx.Err() != nil {
		return
	}
	if t.lastFailure = err; keep {
		t.failed++
	}
	if t.failedInARow++; t.failedInARow == maxFailuresInARow {
		t.host.Record(ctx, t.Result, "launch", err)
	}
}

func (t *timedServer) sample(ctx context.Context, keep bool) error {
	s, err := t.host.Prepare(t.Result.Protocol.Era)
	if err != nil {
		return err
	}
	listing, err := timeToTools(ctx, s)
	if err != nil {
		return s.Fail(err)
	}
	s.Finish(t.Result)
	if keep {
		t.samples = append(t.samples, milliseconds(listing.At().Sub(s.Started)))
	}
	return nil
}

func (t *timedServer) summarize() {
	t.Result.Startup = record.NewTiming(t.samples)
	if t.failed == 0 {
		return
	}
	if t.Result.Startup == nil {
		t.host.Record(context.Background(), t.Result, "launch", t.lastFailure)
		return
	}
	t.Result.Startup.Failed = t.failed
	t.Result.Warnings = slices.DeleteFunc(t.Result.Warnings, func(w record.Warning) bool { return w.ID == "failed-launches" })
	t.Result.Warn("failed-launches", fmt.Sprintf("%d of %d launches failed and are not in the median; the last: %v",
		t.failed, t.failed+len(t.samples), t.lastFailure))
}
