// Package toollist counts the tokens of what a server sends: its tools, its other listings, and its replies.
package toollist

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/render"
	"github.com/mcpfine/mcpfine/internal/input"
	"github.com/mcpfine/mcpfine/internal/metric"
	"github.com/mcpfine/mcpfine/launcher"
)

// Measurement is tokens, with its parts tools and calls.
var Measurement = bench.Measurement{
	Name:       bench.MeasureTokens,
	Title:      "Tokens",
	Parts:      []string{bench.MeasureTools, bench.MeasureCalls},
	TakesSaved: true,
	Tasks: []bench.Task{
		{Stage: bench.Discover, Doing: "counting tokens", Run: countTokens, For: []string{
			bench.MeasureTools, bench.MeasureCalls, bench.MeasureSettled,
		}},
		{Stage: bench.Conclude, Run: countModels},
	},
	Settings:     settings,
	CheckOptions: checkOptions,
	CheckRequest: func(r *bench.Request) error { return render.Validate(r.Models...) },
	CheckEarly:   checkSaved,
	Metrics:      metrics,
	Families:     []metric.Family{models},
	Findings:     findings,
	Flaw:         flaw,
}

func settings(o *bench.Options) []bench.Setting {
	return append(bench.ListingSettings(o),
		bench.Setting{
			Flag: "model", Into: &o.Models, Idle: bench.ACatalogue,
			Usage: "also count the tools in the form that `MODEL` reads them in: gpt-oss, hf:ORG/NAME or a folder; " +
				"or anthropic:M, openai:M or gemini:M, which are sent the catalogue",
		},
		bench.Setting{
			Flag: "only", Into: bench.List{Into: &o.Only}, Idle: bench.ACatalogue,
			Usage: "weigh only the tools that match these patterns, such as 'git_*'",
		},
		bench.Setting{
			Flag: "exclude", Into: bench.List{Into: &o.Exclude}, Idle: bench.ACatalogue,
			Usage: "do not weigh the tools that match these patterns",
		},
		bench.Setting{
			Flag: "max-resources", Into: &o.MaxResources, Default: bench.DefaultMaxResources,
			With:  bench.InTokens | bench.InSuite | bench.Comparisons,
			Idle:  bench.AllOf(bench.Measuring("no resources are read", bench.MeasureTokens), bench.AServer),
			Usage: "resource bodies to read from one server",
		},
		bench.Setting{
			Flag: "max-model-tokens", Into: modelBudget(o), With: bench.Budgets, IsBudget: true,
			Usage: "given `MODEL=N`, fail above N tokens in that --model's count",
		})
}

func modelBudget(o *bench.Options) bench.Parsed {
	return bench.Parsed{Kind: "string", Set: func(text string) error {
		at := strings.LastIndex(text, "=")
		if at < 1 {
			return errors.New("write MODEL=N, such as gpt-oss=3000")
		}
		return o.SetBudget(Rendered(text[:at]), text[at+1:])
	}}
}

func checkOptions(o bench.Options) error {
	return errors.Join(
		input.AtLeast("--settle", *cmp.Or(o.Settle, new(time.Duration)), 0),
		input.AtLeast("--max-resources", *o.MaxResources, 0),
		render.Validate(slices.Concat(o.Models, BudgetedModels(o.Budgets))...))
}

func checkSaved(_ bench.Options, target *launcher.Target) (err error) {
	if target.Saved != "" {
		_, err = readSaved(target.Saved)
	}
	return err
}

// countTokens overlaps the waits of the servers that are watched for long. Of the others, it overlaps those that cannot disturb
// one another, each with a counter of its own.
func countTokens(ctx context.Context, s *bench.Step) {
	var overlapping errgroup.Group
	overlapping.SetLimit(runtime.NumCPU())
	shared := s.Counter
	var watched []*bench.Job
	s.Each(ctx, func(job *bench.Job) {
		if job.Wants(bench.MeasureTools, bench.MeasureCalls) {
			s.CountTokens()
		}
		switch {
		case job.Wants(bench.MeasureSettled):
			watched = append(watched, job)
		case job.Target.Install == nil || !job.Target.Install.Stateless || s.PlainTokenizer:
			_ = overlapping.Wait()
			Collect(ctx, []*bench.Job{job}, s.Options, shared)
		default:
			overlapping.Go(func() error {
				own, _ := s.NewCounter() // one has been made already
				Collect(ctx, []*bench.Job{job}, s.Options, own)
				return nil
			})
		}
	})
	_ = overlapping.Wait()
	Collect(ctx, watched, s.Options, shared)
}
