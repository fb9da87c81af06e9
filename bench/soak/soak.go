package soak

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/launcher/connection"
)

// soak is one job under way. Each part of it has a launch of its own, so that none meets what another has left.
type soak struct {
	*bench.Job
	step     *bench.Step
	duration time.Duration
	seen     *record.Soak
	// isFull is set once a server that cannot be started again has reached its cap.
	isFull bool
}

// briefDuration is that of the calls alone, as a comparison repeats them on each side.
const briefDuration = 5 * time.Second

func newSoak(job *bench.Job, step *bench.Step) *soak {
	s := &soak{Job: job, step: step, duration: cmp.Or(job.Soak.Duration, briefDuration), seen: &record.Soak{}}
	if job.Wants(bench.MeasureSoak) {
		s.duration = cmp.Or(job.Soak.Duration, DefaultDuration)
	}
	return s
}

func (s *soak) run(ctx context.Context) {
	if !s.Wants(bench.MeasureSoak) && s.Result.FailedCall() != "" { // which the comparison reports
		return
	}
	step, err := "connect", bench.RefuseRemote(s.step.Options, s.Target)
	if err == nil {
		step, err = "soak", s.lookForAll(ctx)
	}
	connection.NewConnector(s.Target).Record(ctx, s.Result, step, err)
	for _, list := range [][]record.SoakFinding{s.seen.Findings, s.seen.Inconclusive, s.seen.Clear, s.seen.Unseen} {
		slices.SortStableFunc(list, func(a, b record.SoakFinding) int { return slices.Index(IDs, a.ID) - slices.Index(IDs, b.ID) })
	}
	if i := slices.IndexFunc(s.seen.Unseen, hasID(leakCall)); i >= 0 {
		s.Result.CannotObserve(bench.MeasureKept, s.seen.Unseen[i].Message)
	}
	if err == nil || len(s.seen.Findings)+len(s.seen.Clear)+len(s.seen.Repetitions) > 0 {
		s.Result.Soak = s.seen
	}
}

func (s *soak) lookForAll(ctx context.Context) error {
	if !s.Wants(bench.MeasureSoak) {
		return s.lookForLeaks(ctx, calling)
	}
	s.tell("watching it idle, and during a call")
	kinds, err := s.watchConduct(ctx)
	if err != nil {
		return err
	}
	for _, kind := range kinds {
		if s.isFull {
			s.cannotSee("the server had reached its cap of memory", kind.id)
		} else if err := s.lookForLeaks(ctx, kind); err != nil {
			return err
		}
	}
	return nil
}

func (s *soak) tell(doing string) { s.step.Progress(s.Result.Name+": "+doing, 0, 0) }

// find notes a fault. It stands in for whatever else was said of that id, unless that is a finding too.
func (s *soak) find(f record.SoakFinding) {
	if s.hasFound(f.ID) {
		return
	}
	f.Allowed = s.isAllowed(f.ID)
	s.seen.Findings = append(s.seen.Findings, f)
	s.seen.Clear, s.seen.Unseen = slices.DeleteFunc(s.seen.Clear, hasID(f.ID)), slices.DeleteFunc(s.seen.Unseen, hasID(f.ID))
}

func (s *soak) isAllowed(id string) bool { return slices.Contains(s.Allow, id) }

func hasID(id string) func(record.SoakFinding) bool {
	return func(f record.SoakFinding) bool { return f.ID == id }
}

func (s *soak) hasFound(id string) bool { return slices.ContainsFunc(s.seen.Findings, hasID(id)) }

// note adds to a list unless something has been said of the id.
func (s *soak) note(list *[]record.SoakFinding, id, message string) {
	if !slices.ContainsFunc(slices.Concat(s.seen.Findings, s.seen.Clear, s.seen.Unseen), hasID(id)) {
		*list = append(*list, record.SoakFinding{ID: id, Message: message})
	}
}

func (s *soak) clear(id, format string, args ...any) {
	s.note(&s.seen.Clear, id, fmt.Sprintf(format, args...))
}

func (s *soak) cannotSee(reason string, ids ...string) {
	for _, id := range ids {
		s.note(&s.seen.Unseen, id, reason)
	}
}

func seconds(d time.Duration) string { return fmt.Sprintf("%.0f s", math.Max(1, d.Seconds())) }
