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

// Step is a running task, with the jobs that it applies to.
type Step struct {
	Options
	Jobs      []*Job
	Run       *record.Run
	Installer *install.Installer
	Counter   *tokens.Counter
	Doing     string
	// Imposed, if set, is a comparison's stopping rule. It overrides the options, because the comparison decides how many rounds it needs.
	Imposed *StoppingRule
}

// Report reports the task's progress.
func (s *Step) Report(done, total int) { s.Progress(s.Doing, done, total) }

// Each calls work for each job in turn.
func (s *Step) Each(ctx context.Context, work func(*Job)) {
	for i, job := range s.Jobs {
		if ctx.Err() == nil {
			s.Report(i, len(s.Jobs))
			work(job)
		}
	}
}

// EachStatelessTogether is like Each, but runs the built-in servers concurrently, because they are known to share no state.
// Two copies of any other server must never start at the same time, because they could corrupt the files that they write at startup.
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

// CountTokens returns the token counter, and stores its encoding in the record.
func (s *Step) CountTokens() *tokens.Counter {
	s.Run.Encoding = s.Counter.Encoding()
	return s.Counter
}

// Rule returns the imposed stopping rule, or else a fixed number of rounds from the options.
func (s *Step) Rule() StoppingRule {
	switch {
	case s.Imposed != nil:
		return *s.Imposed
	case s.Precision != nil: // precision only applies to startup, and makes Runs an upper limit
		return StoppingRule{Most: min(cmp.Or(s.Runs, DefaultRuns), DefaultRuns)}
	}
	return StoppingRule{Most: cmp.Or(s.Runs, DefaultRuns)}
}

// Rounds returns rounds that use the run's seed and report the task's progress.
func (s *Step) Rounds(rule StoppingRule, warmup int) Rounds {
	return Rounds{StoppingRule: rule, Warmup: warmup, Seed: *s.Seed, Progress: s.Report}
}
