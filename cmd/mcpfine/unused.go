package main

import (
	"slices"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/measurements"
	"github.com/mcpfine/mcpfine/internal/metric"
)

// Each function in this file is a bench.Need: it returns the reason why a flag has no effect, or "" if the flag applies.

var (
	sizedLists   = bench.Measuring("no tools or packages are listed", bench.MeasureTools, bench.MeasureFootprint, bench.MeasureProfile)
	timedTargets = bench.Measuring("startup time is not measured", bench.MeasureStartup)
	callsMade    = bench.AllOf(
		bench.Measuring("no tool is called", bench.MeasureCalls, bench.MeasureProfile, bench.MeasureSession, bench.MeasureCheck,
			bench.MeasureLoad, bench.MeasureRetained, bench.MeasureSmoke),
		bench.AServer, bench.SomeCalls)
)

func aStartedServer(o bench.Outline) string {
	return bench.Unless(o.StartsServers, "no server is started")
}
func anInstall(o bench.Outline) string {
	return bench.Unless(o.InstallsPackages || o.Measures(bench.MeasureHosts), "no target is a package")
}

func aPackage(o bench.Outline) string {
	return bench.Unless(o.InstallsPackages, "no target is a package")
}
func extraEntries(o bench.Outline) string {
	return bench.Unless(o.HasExtras, "the suite has no extra entries")
}
func aSavedRun(o bench.Outline) string {
	return bench.Unless(o.HasSavedRun, "neither side is a saved run")
}

// anEnvironment also accepts --env when it fills the variables of a config or a suite file, or is passed to a build.
func (in *invocation) anEnvironment(o bench.Outline) string {
	return bench.Unless(o.StartsServers || o.FillsVariables || in.config != "" || in.options.Build != "", "no server is started")
}

func (in *invocation) aHostsRules(o bench.Outline) string {
	isLimited := in.config != "" || o.Measures(bench.MeasureStartup, bench.MeasureTools, bench.MeasureCalls)
	return bench.Unless(isLimited, "this run measures nothing that hosts have limits for")
}

func (in *invocation) shuffledRounds(o bench.Outline) string {
	inPairs := in.kind == bench.InCompare && o.Measures(bench.MeasureLoad)
	return bench.Unless(inPairs || o.Measures(bench.MeasureStartup, bench.MeasureCold, bench.MeasureSession),
		"nothing is measured in rounds")
}

func (in *invocation) tokensCountedNow(o bench.Outline) string {
	if in.command.Name() == "report" {
		return bench.Unless(in.readsLogs, "the tokens of a saved run have already been counted")
	}
	return bench.Unless(o.Measures(bench.MeasureTools, bench.MeasureCalls, bench.MeasureCheck, bench.MeasureLoad), "no tokens are counted")
}

// limited applies if at least one of the compared metrics uses the threshold.
func limited(limit metric.Limit) bench.Need {
	return func(o bench.Outline) string {
		applies := func(m metric.Metric) bool {
			isItsDefault := limit == metric.Slowdown && m.Limit == metric.MemoryGrowth
			return (m.Limit == limit || isItsDefault) && o.Measures(m.Measurement)
		}
		isUsed := o.HasSavedRun || slices.ContainsFunc(measurements.Metrics.All, applies)
		return bench.Unless(isUsed, "this run measures nothing that the threshold applies to")
	}
}

func (in *invocation) aSort(bench.Outline) string {
	return bench.Unless(in.report.Sort != "", "it needs --sort")
}

func (in *invocation) tablesShown(bench.Outline) string {
	withoutTables := []string{"json", "junit", "benchstat", "github-benchmark", "pprof"}
	return bench.Unless(!slices.Contains(withoutTables, in.report.Format), "--format "+in.report.Format+" has no tables")
}

func (in *invocation) textOutput(bench.Outline) string {
	if len(in.report.Tables) > 0 {
		return "--table already selects the tables to show"
	}
	isAComment := in.report.Format == "markdown" && (in.kind == bench.InCompare || in.kind == bench.InReport)
	return bench.Unless(in.report.Format == "" || in.report.Format == "text" || isAComment, "it only applies to text and to the PR comment")
}

func (in *invocation) aTitle(bench.Outline) string {
	isOnePiece := in.report.Chart != "" || len(in.report.Tables) == 1
	isPage := in.report.Dir != "" || in.report.Format == "html" || in.report.Format == "markdown"
	return bench.Unless(isOnePiece || isPage, "it needs --chart, a single --table, or a page")
}

func (in *invocation) namesShown(o bench.Outline) string {
	if in.report.Dir != "" {
		return ""
	}
	return in.tablesShown(o)
}

func (in *invocation) chartFiles(bench.Outline) string {
	return bench.Unless(in.report.Chart != "" || in.report.Dir != "", "no chart is written without --chart or --out")
}

func (in *invocation) chartsOrLaTeX(o bench.Outline) string {
	return bench.Unless(in.chartFiles(o) == "" || in.report.Format == "latex", "no chart file or LaTeX is written")
}

func (in *invocation) editsTried(o bench.Outline) string {
	return bench.Unless(o.Measures(bench.MeasureWhy, bench.MeasureTokenPatch), "no edited code is run")
}
