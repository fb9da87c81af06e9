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

// soak is the soak test of one job. Each part gets its own launch, so that it is not affected by what an earlier part left behind.
type soak struct {
	*bench.Job
	step     *bench.Step
	duration time.Duration
	results  *record.Soak
	// isFull is set once a server that mcpfine cannot restart has reached its memory cap.
	isFull bool
}

// briefDuration is the default duration when only retained memory is measured, as on each side of a comparison.
const briefDuration = 5 * time.Second

func newSoak(job *bench.Job, step *bench.Step) *soak {
	s := &soak{Job: job, step: step, duration: cmp.Or(job.Soak.Duration, briefDuration), results: &record.Soak{}}
	if job.Wants(bench.MeasureSoak) {
		s.duration = cmp.Or(job.Soak.Duration, DefaultDuration)
	}
	return s
}

func (s *soak) run(ctx context.Context) {
	if !s.Wants(bench.MeasureSoak) && s.Result.FailedCall() != "" { // the comparison already reports the failed call
		return
	}
	step, err := "connect", bench.RejectRemote(s.step.Options, s.Target)
	if err == nil {
		step, err = "soak", s.lookForAll(ctx)
	}
	connection.NewConnector(s.Target).Record(ctx, s.Result, step, err)
	for _, list := range [][]record.SoakFinding{s.results.Findings, s.results.Inconclusive, s.results.Clear, s.results.Unseen} {
		slices.SortStableFunc(list, func(a, b record.SoakFinding) int { return slices.Index(IDs, a.ID) - slices.Index(IDs, b.ID) })
	}
	if i := slices.IndexFunc(s.results.Unseen, hasID(leakCall)); i >= 0 {
		s.Result.CannotObserve(bench.MeasureRetained, s.results.Unseen[i].Message)
	}
	if err == nil || len(s.results.Findings)+len(s.results.Clear)+len(s.results.Repetitions) > 0 {
		s.Result.Soak = s.results
	}
}

func (s *soak) lookForAll(ctx context.Context) error {
	if !s.Wants(bench.MeasureSoak) {
		return s.lookForLeaks(ctx, callWorkload)
	}
	s.showProgress("checking idle CPU, blocking and cancellation")
	workloads, err := s.checkBehavior(ctx)
	if err != nil {
		return err
	}
	for _, workload := range workloads {
		if s.isFull {
			s.addNotTested("the server had already reached its memory cap", workload.id)
		} else if err := s.lookForLeaks(ctx, workload); err != nil {
			return err
		}
	}
	return nil
}

func (s *soak) showProgress(doing string) { s.progress(doing, 0, 0) }

// progress reports a step. It says which server the step is for if there are several.
func (s *soak) progress(doing string, done, total int) {
	if len(s.step.Jobs) > 1 {
		doing = cmp.Or(s.Side, s.Result.Name) + ": " + doing
	}
	s.step.Progress(doing, done, total)
}

// addFinding records a failed check. It replaces an earlier passed or not-tested result for the same ID, but not an earlier failure.
func (s *soak) addFinding(f record.SoakFinding) {
	if s.hasFound(f.ID) {
		return
	}
	f.Allowed = s.isAllowed(f.ID)
	s.results.Findings = append(s.results.Findings, f)
	s.results.Clear, s.results.Unseen = slices.DeleteFunc(s.results.Clear, hasID(f.ID)), slices.DeleteFunc(s.results.Unseen, hasID(f.ID))
}

func (s *soak) isAllowed(id string) bool { return slices.Contains(s.Allow, id) }

func hasID(id string) func(record.SoakFinding) bool {
	return func(f record.SoakFinding) bool { return f.ID == id }
}

func (s *soak) hasFound(id string) bool { return slices.ContainsFunc(s.results.Findings, hasID(id)) }

// addOnce appends a result to list, unless the check already has a result.
func (s *soak) addOnce(list *[]record.SoakFinding, id, message string) {
	if !slices.ContainsFunc(slices.Concat(s.results.Findings, s.results.Clear, s.results.Unseen), hasID(id)) {
		*list = append(*list, record.SoakFinding{ID: id, Message: message})
	}
}

func (s *soak) addPassed(id, format string, args ...any) {
	s.addOnce(&s.results.Clear, id, fmt.Sprintf(format, args...))
}

func (s *soak) addNotTested(reason string, ids ...string) {
	for _, id := range ids {
		s.addOnce(&s.results.Unseen, id, reason)
	}
}

func seconds(d time.Duration) string { return fmt.Sprintf("%.0f s", math.Max(1, d.Seconds())) }
