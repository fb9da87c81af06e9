package main

import (
	"slices"

	"github.com/mcpfine/mcpfine"
	"github.com/mcpfine/mcpfine/internal/metric"
	"github.com/mcpfine/mcpfine/run/plan"
)

// situation is what a command is about to do.
type situation struct {
	mcpfine.Outline
	*settings
	command   string
	readsLogs bool
}

// need gives the reason why a flag has no effect in a situation, or nothing if it has one.
type need func(situation) string

func unless(hasEffect bool, reason string) string {
	if hasEffect {
		return ""
	}
	return reason
}

// allOf gives the first reason that any of the needs has.
func allOf(needs ...need) need {
	return func(s situation) string {
		for _, need := range needs {
			if reason := need(s); reason != "" {
				return reason
			}
		}
		return ""
	}
}

func measuringAny(reason string, names ...string) need {
	return func(s situation) string { return unless(s.Measures(names...), reason) }
}

var (
	aCatalogue    = measuringAny("no catalogue is counted", plan.MeasureTools)
	listsByWeight = measuringAny("no tools or packages are listed", plan.MeasureTools, plan.MeasureFootprint, plan.MeasureProfile)
	checksRun     = measuringAny("no checks are run", plan.MeasureCheck)
	aLoad         = measuringAny("no load is measured", plan.MeasureLoad)

	checksOverHTTP = allOf(checksRun, aURL)
	aLoadOverHTTP  = allOf(aLoad, aURL)
	resourcesRead  = allOf(measuringAny("no resources are read", plan.MeasureTokens), aServer)
	aLiveList      = allOf(measuringAny("no list is waited for", plan.MeasureTools, plan.MeasureCalls, plan.MeasureCheck), aServer)
	callsMade      = allOf(measuringAny("no tool is called", plan.MeasureCalls, plan.MeasureWhy, plan.MeasureSession, plan.MeasureCheck,
		plan.MeasureLoad),
		aServer, someCalls)
)

func aServer(s situation) string {
	return unless(s.StartsServers || s.ReachesURLs, "no server is started or reached")
}

func aStartedServer(s situation) string { return unless(s.StartsServers, "no server is started") }

func aURL(s situation) string { return unless(s.ReachesURLs, "no target is a URL") }

func aPackage(s situation) string { return unless(s.InstallsPackages, "no target is a package") }

func someCalls(s situation) string { return unless(s.MakesCalls, "no --call names a tool") }

func someTargets(s situation) string {
	return unless(s.command != "registry", "a tally has no targets")
}

func extraEntries(s situation) string { return unless(s.HasExtras, "the suite has no extra entries") }

func aSavedRun(s situation) string { return unless(s.HasSavedRun, "neither side is a saved run") }

// A config or a suite file may fill its variables from --env, and a build runs with them.
func anEnvironment(s situation) string {
	return unless(s.StartsServers || s.FillsVariables || s.config != "" || s.options.Build != "", "no server is started")
}

func aHostsRules(s situation) string {
	return unless(s.config != "" || s.Measures(plan.MeasureStartup, plan.MeasureTools, plan.MeasureCalls),
		"nothing that a host limits is measured")
}

func timedLaunches(s situation) string {
	if s.Measures(plan.MeasureSession) {
		return ""
	}
	if s.Measures(plan.MeasureLoad) {
		return unless(s.Measures(plan.MeasureStartup), "no start-up is timed, and a load goes by --duration")
	}
	return unless(s.Measures(plan.MeasureStartup), "no start-up is timed")
}

func aSort(s situation) string { return unless(s.report.Sort != "", "no --sort is given") }

func aPrecision(s situation) string {
	return unless(s.options.Precision != nil, "no --precision is asked for")
}

var timedTargets = measuringAny("no start-up is timed", plan.MeasureStartup)

func shuffledRounds(s situation) string {
	inPairs := s.command == "compare" && s.Measures(plan.MeasureLoad)
	return unless(inPairs || s.Measures(plan.MeasureStartup, plan.MeasureCold, plan.MeasureSession), "nothing is measured in rounds")
}

func coldStarts(s situation) string {
	if !s.Measures(plan.MeasureCold) {
		return "no cold start is timed; that takes --cold, where start-up is measured"
	}
	return unless(s.Downloads, "no target starts through npx or uvx")
}

func tokensCountedNow(s situation) string {
	if s.command == "report" {
		return unless(s.readsLogs, "the tokens of a saved run are counted already")
	}
	return unless(s.Measures(plan.MeasureTools, plan.MeasureCalls, plan.MeasureCheck, plan.MeasureLoad), "no tokens are counted")
}

// limited holds where some metric that is compared has the limit.
func limited(limit metric.Limit) need {
	return func(s situation) string {
		applies := func(m metric.Metric) bool { return m.Limit == limit && s.Measures(m.Measurement) }
		return unless(s.HasSavedRun || slices.ContainsFunc(metric.All, applies), "nothing that it limits is measured")
	}
}

func tablesShown(s situation) string {
	withoutTables := []string{"json", "junit", "benchstat", "github-benchmark", "pprof"}
	return unless(!slices.Contains(withoutTables, s.report.Format), "--format "+s.report.Format+" has no tables")
}

func textOutput(s situation) string {
	if len(s.report.Tables) > 0 {
		return "--table says which tables to show"
	}
	return unless(s.report.Format == "" || s.report.Format == "text", "only --format text leaves tables out")
}

func aTitle(s situation) string {
	isOnePiece := s.report.Chart != "" || len(s.report.Tables) == 1
	isPage := s.report.Dir != "" || s.report.Format == "html" || s.report.Format == "markdown"
	return unless(isOnePiece || isPage, "it heads one --chart, one --table or the page")
}

func namesShown(s situation) string {
	if s.report.Dir != "" {
		return ""
	}
	return tablesShown(s)
}

func chartFiles(s situation) string {
	return unless(s.report.Chart != "" || s.report.Dir != "", "neither --chart nor --out writes a chart")
}

func chartsOrLaTeX(s situation) string {
	return unless(chartFiles(s) == "" || s.report.Format == "latex", "no chart file or LaTeX is written")
}
