package engine

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/check"
	"github.com/mcpfine/mcpfine/bench/conversation"
	"github.com/mcpfine/mcpfine/bench/footprint"
	"github.com/mcpfine/mcpfine/bench/load"
	"github.com/mcpfine/mcpfine/bench/machine"
	"github.com/mcpfine/mcpfine/bench/provenance"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/bench/why"
	"github.com/mcpfine/mcpfine/internal/quiet"
	"github.com/mcpfine/mcpfine/internal/warning"
	"github.com/mcpfine/mcpfine/launcher/session"
	"github.com/mcpfine/mcpfine/run/plan"
	"github.com/mcpfine/mcpfine/servers"
	"github.com/mcpfine/mcpfine/tokens"
)

// measurement joins a package under bench to the plan.
type measurement struct {
	plan.Measurement
	// doing is shown while it runs.
	doing   string
	measure func(context.Context, *step)
}

// measurements run in this order. Tokens come early, since their launch finds the era for the rest.
var measurements = []measurement{
	{plan.Measurement{Name: plan.MeasureOwnTree, Implied: true}, "checking what each side runs", checkOwnTrees},
	{
		plan.Measurement{Name: plan.MeasureTokens, Parts: []string{plan.MeasureTools, plan.MeasureCalls}, Without: plan.KindSaved},
		"counting tokens", countTokens,
	},
	{plan.Measurement{Name: plan.MeasureStartup}, "timing start-up", timeStartup},
	{plan.Measurement{Name: plan.MeasureWhy, Parts: []string{plan.MeasureProfile}}, "trying remedies", explainStartup},
	{plan.Measurement{Name: plan.MeasureFootprint, Without: plan.KindProject}, "counting installs", countInstalls},
	{plan.Measurement{Name: plan.MeasureCheck}, "checking", runChecks},
	{plan.Measurement{Name: plan.MeasureSession}, "playing sessions", playSessions},
	{plan.Measurement{Name: plan.MeasureLoad}, "loading", runLoad},
	{plan.Measurement{Name: plan.MeasureCold}, "timing cold starts", timeColdStarts},
}

func checkOwnTrees(ctx context.Context, s *step) {
	s.each(ctx, func(row *row) {
		if row.Target.Install != nil {
			row.Result.Skipped = "it is installed from outside the repository, and is the same on both sides"
			return
		}
		quiet.Beside(ctx, func() { provenance.Run(ctx, row.Job, *row.entry.Tree) })
	})
}

// relaunches is how many more lists to look at when no timed launches follow: a few where that costs
// next to nothing, and more where a verdict rests on the count.
func relaunches(row *row) int {
	_, hasBudget := row.entry.Budgets[record.MetricTokens]
	_, hasToolBudget := row.entry.Budgets[record.MetricToolTokens]
	switch {
	case row.entry.Wants(plan.MeasureStartup):
		return 0
	case hasBudget || hasToolBudget || row.entry.Side != "":
		return 4
	case row.entry.Kind() == plan.KindURL:
		return 2
	}
	return 0
}

func countTokens(ctx context.Context, s *step) {
	s.eachAtOnce(ctx, func(row *row, counter *tokens.Counter) {
		weighing := bench.Weighing{
			Counter:      counter,
			Tools:        row.entry.Wants(plan.MeasureTools),
			Content:      row.entry.Wants(plan.MeasureTokens),
			Only:         s.Only,
			Exclude:      s.Exclude,
			Expand:       s.Unfold,
			Depth:        s.Depth,
			Width:        s.Width,
			Settle:       *s.Settle,
			MaxResources: *s.MaxResources,
			Relaunches:   relaunches(row),
		}
		if row.entry.Wants(plan.MeasureCalls) && !row.entry.Wants(plan.MeasureCheck) { // check makes the calls itself
			weighing.Calls = row.entry.Calls
		}
		s.census.Tokens(ctx, row.Job, weighing)
	})
}

func timeStartup(ctx context.Context, s *step) {
	rounds := s.rounds(s.Runs, *s.Warmup)
	if s.Precision != nil && s.Enough == nil {
		conclude := s.untilPrecise(&rounds)
		defer func() { s.run.Precision = conclude(ctx) }()
	}
	rounds.More = map[*record.Target]int{}
	for _, row := range s.rows {
		if row.entry.Side == "" { // a comparison decides for itself
			rounds.More[row.Result] = row.entry.MoreRounds
		}
	}
	s.inviteProfilers(ctx, &rounds)
	s.run.Warmup = s.Warmup
	watch := machine.Start()
	s.run.Runtimes = s.census.Startup(ctx, s.jobs(), rounds)
	s.run.Machine.Conditions = watch.Stop(s.run.Targets)
	for _, row := range s.rows {
		if row.profiler == nil {
			why.CheckBytecode(ctx, row.Job)
		}
	}
}

func timeColdStarts(ctx context.Context, s *step) {
	bench.Cold(ctx, s.jobs(), s.rounds(s.ColdRuns, 0))
}

func isBesideFootprint(name string) bool {
	return name != plan.MeasureFootprint && name != plan.MeasureOwnTree
}

// countInstalls measures once for all the launchers that share an install and a runtime.
func countInstalls(ctx context.Context, s *step) {
	shared := map[string]*record.Footprint{}
	s.each(ctx, func(row *row) {
		key, asked := row.Result.ID, !row.entry.FootprintIfKnown
		if install := row.Target.Install; install != nil {
			key = fmt.Sprint(install.Direct, asked)
		}
		var err error
		if shared[key] == nil {
			quiet.Beside(ctx, func() { shared[key], err = footprint.Measure(ctx, row.Target, asked) })
		}
		row.Result.Footprint = shared[key]
		switch {
		case err == nil || !asked:
		case slices.ContainsFunc(row.entry.Measure, isBesideFootprint):
			row.Result.Warn(warning.FootprintUnknown, "the footprint was not measured: "+err.Error())
		default:
			session.NewConnector(row.Target).Record(ctx, row.Result, "footprint", err)
		}
	})
}

func runChecks(ctx context.Context, s *step) {
	s.each(ctx, func(row *row) {
		options := check.Options{
			Counter: s.countingTokens(),
			Only:    row.entry.Checks,
			Allow:   row.entry.Allow,
			Strict:  s.Strict,
			Calls:   row.entry.Calls,
			Tokens:  row.tokens,
			Settle:  *s.Settle,
		}
		if slices.Contains(row.entry.Variants, "auth") {
			options.SigningKey = rand.Text() + rand.Text()
			row.Target.AddEnv(servers.KeyVariable + "=" + options.SigningKey)
		}
		quiet.Beside(ctx, func() { check.Run(ctx, row.Job, options) })
	})
}

func playSessions(ctx context.Context, s *step) {
	var jobs []conversation.Job
	for _, row := range s.rows {
		if hasDirectTwin(row, s.rows) {
			row.drop(plan.MeasureSession)
			continue
		}
		jobs = append(jobs, conversation.Job{Job: row.Job, Calls: row.entry.Calls})
	}
	rounds := s.rounds(s.Runs, *s.Warmup)
	if s.Precision != nil { // that is of start-up, and Runs then only a bound
		rounds.Runs = min(rounds.Runs, plan.DefaultRuns)
	}
	conversation.Run(ctx, jobs, s.countingTokens(), rounds)
}

func runLoad(ctx context.Context, s *step) {
	var jobs []load.Job
	for _, row := range s.rows {
		if hasDirectTwin(row, s.rows) {
			row.drop(plan.MeasureLoad)
			continue
		}
		settings := row.entry.Load
		jobs = append(jobs, load.Job{
			Job:         row.Job,
			Calls:       settings.Calls,
			Session:     settings.Session,
			Duration:    settings.Duration,
			Concurrency: settings.Concurrency,
			Rate:        settings.Rate,
			AllowRemote: s.AllowRemote,
		})
	}
	if s.LoadRounds > 0 {
		load.RunPaired(ctx, jobs, s.countingTokens(), s.rounds(s.LoadRounds, 0))
	} else {
		load.Run(ctx, jobs, s.countingTokens(), s.progress)
	}
}

// A launcher is out of the way once the server runs, so the direct launch stands for it.
func hasDirectTwin(this *row, rows []*row) bool {
	isTwin := func(other *row) bool { return other.entry == this.entry && other.Target.Direct }
	return this.Target.Launcher != "" && !this.Target.Direct && slices.ContainsFunc(rows, isTwin)
}
