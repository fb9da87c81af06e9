package main

import (
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/mcpfine/mcpfine"
	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/measurements"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/quiet"
	"github.com/mcpfine/mcpfine/run/present"
	"github.com/mcpfine/mcpfine/run/tap"
)

func (a *app) reportCommand() *cobra.Command {
	in := a.invocation(&cobra.Command{
		Use:   "report RUN.json...",
		Short: "Make tables, charts or a page from saved runs",
		Long: `Reads saved runs, or a log written by tap, and reports on them without starting a server. Several runs
are merged into one report.

If the runs are shards of one run, the exit code is that of their combined verdict, or 3 if a shard is
missing.`,
		Example: `  mcpfine report results/run.json --format markdown
  mcpfine report results/run.json --out figures
  mcpfine report results/run.json --chart startup --theme dark --title 'Our server starts in no time'
  mcpfine report results/run.json --table startup --columns target,median --format latex
  mcpfine report shard-1/run.json shard-2/run.json --out all`,
		Args: cobra.MinimumNArgs(1),
	}, bench.InReport, "format out table chart")
	in.command.RunE = func(command *cobra.Command, paths []string) error {
		if in.asSuite {
			return in.printSuite(paths)
		}
		in.report.Reference = in.options.Reference
		if err := in.checkFlags(); err != nil {
			return err
		}
		run, err := quiet.Abandonable(command.Context(),
			func() (*record.Run, error) { return mcpfine.ReadRuns(in.options.Encoding, paths...) })
		if command.Context().Err() != nil {
			return interrupted
		}
		if err != nil {
			return err
		}
		if in.options.Goal != "" {
			if err := mcpfine.PlanCut(run, in.options.Goal); err != nil {
				return err
			}
		}
		if err := in.checkAgainst(run); err != nil {
			return err
		}
		if in.figuresFile != "" {
			return in.redrawFigures(run)
		}
		if err := in.checkFolder(outlineOf(run)); err != nil {
			return err
		}
		in.readsLogs = slices.ContainsFunc(paths, tap.IsLog)
		in.warnOfUnusedFlags(outlineOf(run))
		if err := in.show(run); err != nil {
			return err
		}
		return statusOfShards(run)
	}
	return in.command
}

// statusOfShards returns the exit status that merged shards would have had as one run. Any other saved run exits with 0.
func statusOfShards(run *record.Run) error {
	switch {
	case len(run.MissingShards()) > 0:
		return notMeasured
	case slices.ContainsFunc(run.Parts, func(part record.Part) bool { return part.Shard != nil }) && run.Verdict != nil:
		return statusOf(run.Verdict)
	}
	return nil
}

func (in *invocation) redrawFigures(run *record.Run) (err error) {
	in.figures, err = mcpfine.ReadFigures(in.figuresFile)
	if err == nil && len(in.figures) == 0 {
		err = errors.New(in.figuresFile + " has no figures; add a figures: list to it")
	}
	in.setPrices(run)
	return errors.Join(err, in.writeFigures(run))
}

func (in *invocation) printSuite(paths []string) error {
	if len(paths) != 1 || !tap.IsLog(paths[0]) {
		return errors.New("--as-suite needs exactly one log file written by mcpfine tap")
	}
	text, err := mcpfine.SuiteOfLog(paths[0])
	if err == nil {
		_, err = in.stdout.Write(text)
	}
	return err
}

// checkAgainst returns an error if the flags name a table, target or tool that the run lacks. It runs before any file is written.
func (in *invocation) checkAgainst(run *record.Run) error {
	priced := *run
	in.setPrices(&priced)
	_, err := present.Report(&priced, in.report)
	return err
}

// outlineOf returns what a saved run measured.
func outlineOf(run *record.Run) (outline mcpfine.Outline) {
	for _, m := range measurements.Metrics.All {
		if slices.ContainsFunc(run.Targets, func(t *record.Target) bool { return m.Value(t) != nil }) {
			outline.Measure = append(outline.Measure, m.Measurement)
		}
	}
	return outline
}
