package bench

import (
	"cmp"
	"context"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/launcher/install"
	"github.com/mcpfine/mcpfine/tokens"
)

// Step is one task under way, with the jobs that want it.
type Step struct {
	Options
	Jobs      []*Job
	Run       *record.Run
	Installer *install.Installer
	Counter   *tokens.Counter
	Doing     string
	// Imposed, if set, is the stopping rule of a comparison, which knows best how many rounds it needs.
	Imposed *StoppingRule
}

// Report tells of the task's progress.
func (s *Step) Report(done, total int) { s.Progress(s.Doing, done, total) }

// Each works on one job after another.
func (s *Step) Each(ctx context.Context, work func(*Job)) {
	for i, job := range s.Jobs {
		if ctx.Err() == nil {
			s.Report(i, len(s.Jobs))
			work(job)
		}
	}
}

// EachStatelessTogether is Each, but that the built-in servers, which are known to bear it, are worked on side by side.
func (s *Step) EachStatelessTogether(ctx context.Context, work func(*Job)) {
	var together errgroup.Group
	together.SetLimit(runtime.NumCPU() + 1)
	s.Each(ctx, func(job *Job) {
		if job.Target.Install == nil || !job.Target.Install.Stateless {
			_ = together.Wait()
			work(job)
			return
		}
		together.Go(func() error {
			work(job)
			return nil
		})
	})
	_ = together.Wait()
}

// CountTokens gives the counter, and notes its encoding in the record.
func (s *Step) CountTokens() *tokens.Counter {
	s.Run.Encoding = s.Counter.Encoding()
	return s.Counter
}

// Rule is the imposed rule, or else as many rounds as the options say.
func (s *Step) Rule() StoppingRule {
	switch {
	case s.Imposed != nil:
		return *s.Imposed
	case s.Precision != nil: // that is of start-up, and Runs is then only a bound
		return StoppingRule{Most: min(cmp.Or(s.Runs, DefaultRuns), DefaultRuns)}
	}
	return StoppingRule{Most: cmp.Or(s.Runs, DefaultRuns)}
}

// Rounds are in the order of the run's seed.
func (s *Step) Rounds(rule StoppingRule, warmup int) Rounds {
	return Rounds{StoppingRule: rule, Warmup: warmup, Seed: *s.Seed, Progress: s.Report}
}
