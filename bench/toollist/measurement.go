// Package toollist counts the tokens that a server sends: its tool list, its resource and prompt lists, and its replies.
package toollist

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/render"
	"github.com/mcpfine/mcpfine/internal/input"
	"github.com/mcpfine/mcpfine/internal/metric"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/launcher"
)

// Measurement is the tokens measurement. Its parts, tools and calls, can also be requested separately.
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
		{Stage: bench.Conclude, Run: planForGoal},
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
			Flag: "model", Into: &o.Models, Unused: bench.AToolList,
			Usage: "also count the tools in the format that `MODEL` receives: gpt-oss, hf:ORG/NAME or a tokenizer directory; " +
				"anthropic:NAME, openai:NAME and gemini:NAME send the tool definitions to that provider",
		},
		bench.Setting{
			Flag: "only", Into: bench.List{Into: &o.Only}, Unused: bench.AToolList,
			Usage: "count only the tools that match these patterns, such as 'git_*'",
		},
		bench.Setting{
			Flag: "exclude", Into: bench.List{Into: &o.Exclude}, Unused: bench.AToolList,
			Usage: "do not count the tools that match these patterns",
		},
		bench.Setting{
			Flag: "max-resources", Into: &o.MaxResources, Default: bench.DefaultMaxResources,
			With:   bench.InTokens | bench.InSuite | bench.Comparisons,
			Unused: bench.AllOf(bench.Measuring("no resources are read", bench.MeasureTokens), bench.AServer),
			Usage:  "maximum number of resources to read from each server",
		},
		bench.Setting{
			Flag: "max-model-tokens", Into: modelBudget(o), With: bench.Budgets, IsBudget: true,
			Usage: "fail if the tools exceed N tokens for MODEL, given as `MODEL=N`",
		})
}

func modelBudget(o *bench.Options) bench.Parsed {
	return bench.Parsed{Kind: "string", Set: func(text string) error {
		at := strings.LastIndex(text, "=")
		if at < 1 {
			return errors.New("expected MODEL=N, such as gpt-oss=3000")
		}
		return o.SetBudget(Rendered(text[:at]), text[at+1:])
	}}
}

func checkOptions(o bench.Options) error {
	var settleErr error
	if o.Settle != nil {
		settleErr = input.AtLeast("--settle", *o.Settle, 0)
	}
	return errors.Join(
		settleErr, checkGoal(o.Goal),
		input.AtLeast("--max-resources", *o.MaxResources, 0),
		render.Validate(slices.Concat(o.Models, BudgetedModels(o.Budgets))...))
}

func checkSaved(_ bench.Options, target *launcher.Target) (err error) {
	if target.Saved != "" {
		_, err = readSaved(target.Saved)
	}
	return err
}

// countTokens collects the tokens of every job. Servers that need a long watch are watched together at the end. Stateless installed
// servers cannot disturb each other, so they run concurrently, each with its own counter. All others run one at a time.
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
				own, _ := s.NewCounter() // cannot fail, because the shared counter was created the same way
				Collect(ctx, []*bench.Job{job}, s.Options, own)
				return nil
			})
		}
	})
	_ = overlapping.Wait()
	Collect(ctx, watched, s.Options, shared)
	if tools := s.Jobs[0].Result.Tools; s.Review && len(s.Jobs) == 1 && tools != nil { // The rest of a review takes many more launches.
		s.Progress(fmt.Sprintf("found %s, with %s sent to the model", show.Plural(tools.Count, "tool"),
			show.Plural(tools.ModelTokens, "token")), 0, 0)
	}
}
