package main

import (
	"strings"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/measurements"
	"github.com/mcpfine/mcpfine/internal/client/wire"
	"github.com/mcpfine/mcpfine/internal/metric"
	"github.com/mcpfine/mcpfine/report"
	"github.com/mcpfine/mcpfine/report/section"
	"github.com/mcpfine/mcpfine/tokens"
)

type flagGroup struct {
	title    string
	settings []bench.Setting
}

// flagGroups lists every flag, in the order of the help. Those of the measurements join the group with their title.
func (in *invocation) flagGroups() []flagGroup {
	groups := []flagGroup{
		{"Targets", in.targetFlags()},
		{"What to measure", in.scopeFlags()},
		{"Rounds", in.roundFlags()},
		{"Connection", in.connectionFlags()},
		{"Tokens", in.tokenFlags()},
	}
	var budgets []bench.Setting
	for _, m := range measurements.All {
		if !in.measuresAny(m.Names()...) {
			continue
		}
		for _, budgeted := range m.Metrics {
			if budgeted.Budget != "" && in.measuresAny(budgeted.Measurement) {
				budgets = append(budgets, bench.BudgetSetting(&in.options, budgeted))
			}
		}
		if m.Settings != nil {
			groups = append(groups, flagGroup{m.Title, m.Settings(&in.options)})
		}
	}
	return append(groups,
		flagGroup{"Comparison", in.comparisonFlags()},
		flagGroup{budgetGroup, budgets},
		flagGroup{"Output", in.outputFlags()},
		flagGroup{"One chart or table", in.pieceFlags()})
}

const budgetGroup = "Budgets"

func (in *invocation) targetFlags() []bench.Setting {
	o := &in.options
	return []bench.Setting{
		{Flag: "name", Into: &in.names, With: bench.TypedTargets, Usage: "a `NAME` for each target, in order"},
		{
			Flag: "parameter-list", Letter: "L", Into: &in.parameters, With: bench.OnServers,
			Usage: "given `NAME=a,b`, measure once for each value in place of {NAME} in a target, --name or --env",
		},
		{Flag: "config", Into: &in.config, With: bench.Standalone, Usage: "measure the servers in a host's config `FILE`"},
		{Flag: "server", Into: &in.servers, With: bench.Standalone, Usage: "measure only the server `NAME` of the config"},
		in.hostSetting(),
		{
			Flag: "launchers", Into: bench.List{Into: &o.Launchers}, With: bench.TypedTargets,
			Usage: "for packages: any of node,npx,npx-latest,bun,deno or python,uvx,uvx-latest,uv-run",
		},
		{Flag: "bin", Into: &o.Bin, With: bench.TypedTargets, Idle: aPackage, Usage: "for packages: the executable `NAME` to start"},
		{Flag: "transport", Into: &o.Transport, With: bench.TypedTargets, Idle: bench.AURL,
			Usage: "for URLs: http or sse (default found out)"},
	}
}

func (in *invocation) scopeFlags() []bench.Setting {
	o := &in.options
	return []bench.Setting{
		{
			Flag: "measure", Into: bench.List{Into: &o.Measure}, With: bench.InCompare | bench.InHistory | bench.InSuite,
			Usage: "measure only these, such as startup,tokens",
		},
		{Flag: "call", Into: &in.calls, With: bench.NamedCalls, Idle: callsMade, Usage: "call a real tool, given as `NAME=JSON`"},
		{
			Flag: "repeat", Into: &in.repeat, With: bench.InTokens | bench.InSession | bench.InCheck, Idle: callsMade,
			Usage: "make each named call `N` times, and show the answers in turn",
		},
		{
			Flag: "expect", Into: &in.expectations, With: bench.InTokens | bench.InSession | bench.InCheck | bench.InLoad | bench.InSoak,
			Usage: "the `ANSWER` to each named call, in order: JSON, or text that it holds",
		},
		{
			Flag: "all", Into: &o.All, With: bench.InSuite, Idle: extraEntries,
			Usage: "include the extra entries; the built-in ones need Rust and Java, and take minutes",
		},
		{
			Flag: "install-only", Into: &o.InstallOnly, With: bench.Standalone | bench.InSuite, Idle: anInstall,
			Usage: "install the packages, and start nothing",
		},
		{
			Flag: "no-network", Into: &o.NoNetwork, With: bench.OnServers, Idle: aStartedServer,
			Usage: "give the servers and their install scripts no network, or refuse to run",
		},
		{
			Flag: "sandbox", Into: &o.Sandbox, With: bench.OnServers, Idle: aStartedServer,
			Usage: "run the servers, install scripts and builds with no network and no way to change your files",
		},
		{
			Flag: "no-sandbox", Into: &o.NoSandbox, With: bench.InWhy | bench.InTokens | bench.InSuite, Idle: in.editsTried,
			Usage: "try edits outside the sandbox, with your files and network",
		},
		{Flag: "patch", Into: &in.patch, With: bench.InWhy | bench.InTokens, Usage: "write the best proven edit to `FILE`, for git apply"},
		{Flag: "no-remedies", Into: &in.noRemedies, With: bench.InWhy, Usage: "give the parts alone, and try nothing"},
		{Flag: "shard", Into: shardValue(&o.Shard), With: bench.Standalone | bench.InCompare | bench.InSuite,
			Usage: "measure part `I/N` of the targets"},
	}
}

func (in *invocation) roundFlags() []bench.Setting {
	o := &in.options
	return []bench.Setting{
		{
			Flag: "runs", Into: &o.Runs, With: bench.InRounds, Idle: bench.TimedLaunches, Positive: true,
			Usage: "timed launches of each target", Default: bench.DefaultRuns,
		},
		{
			Flag: "warmup", Into: &o.Warmup, With: bench.InRounds, Idle: bench.TimedLaunches,
			Usage: "rounds to discard first", Default: bench.DefaultWarmup,
		},
		{
			Flag: "seed", Into: &o.Seed, With: bench.InRounds, Idle: in.shuffledRounds,
			Usage: "seed for the order of launches", Default: "random",
		},
		{
			Flag: "reference", Into: &o.Reference, With: bench.Benchmarks | bench.InReport, Idle: timedTargets,
			Usage: "the `NAME` of the target that the others are held against", Default: "the first",
		},
	}
}

func (in *invocation) connectionFlags() []bench.Setting {
	o := &in.options
	return []bench.Setting{
		{Flag: "env", Into: &o.Env, With: bench.OnServers, Idle: in.anEnvironment, Usage: "set `K=V` for the servers"},
		{
			Flag: "header", Into: &o.Headers, With: bench.Connecting, Idle: bench.AURL,
			Usage: "send `'K: V'` with every HTTP request",
		},
		{
			Flag: "secret", Into: bench.List{Into: &o.Secrets}, With: bench.OnServers,
			Usage: "mask the variable or header `NAME` in output, though it does not look like a secret",
		},
		{
			Flag: "ca", Into: &o.CA, With: bench.Connecting, Idle: bench.AURL,
			Usage: "also trust the certificates in the PEM `FILE`",
		},
		{
			Flag: "timeout", Into: &o.Timeout, With: bench.OnServers, Idle: bench.AServer, Positive: true,
			Usage: "limit for each step", Default: wire.DefaultTimeout,
		},
		{Flag: "era", Into: &o.Era, With: bench.OnServers, Idle: bench.AServer, Usage: "protocol era: auto, legacy or modern",
			Default: "auto"},
		{
			Flag: "client-capabilities", Into: bench.List{Into: &o.ClientCapabilities}, With: bench.OnServers, Idle: bench.AServer,
			Usage: "declare any of roots,sampling,elicitation",
		},
		{
			Flag: "max-message", Into: sizeValue(&o.MaxMessage), With: bench.OnServers, Idle: bench.AServer,
			Usage: "largest message accepted", Default: "64MiB",
		},
	}
}

func (in *invocation) tokenFlags() []bench.Setting {
	o := &in.options
	return []bench.Setting{
		{
			Flag: "encoding", Into: &o.Encoding, With: bench.Listing | bench.InCheck | bench.InLoad | bench.InReport,
			Idle:  in.tokensCountedNow,
			Usage: "o200k_base or cl100k_base", Default: tokens.DefaultEncoding,
		},
		{Flag: "slim", Into: &in.slim, With: bench.InTokens, Usage: "write the catalogue with the safe changes made to `FILE`"},
		{
			Flag: "plain-tokenizer", Into: &o.PlainTokenizer, With: bench.Listing | bench.InCheck | bench.InLoad, Idle: in.tokensCountedNow,
			Usage: "count with tiktoken-go itself, slowly, to verify a figure",
		},
	}
}

func (in *invocation) comparisonFlags() []bench.Setting {
	o := &in.options
	limit := func(name metric.Limit, into **float64, usage, byDefault string) bench.Setting {
		return bench.Setting{Flag: string(name), Into: into, With: bench.Comparisons, Idle: limited(name), Usage: usage, Default: byDefault}
	}
	return []bench.Setting{
		{Flag: "base-ref", Into: &in.baseRef, With: bench.InCompare, Usage: "compare one TARGET at this git `REF` with the working tree"},
		{Flag: "commits", Into: &in.commits, With: bench.InHistory, Usage: "measure TARGET at the commits `A..B`, along first parents"},
		{Flag: "last", Into: &in.last, With: bench.InHistory, Usage: "measure the last `N` published versions of a package"},
		{Flag: "build", Into: &o.Build, With: bench.Comparisons | bench.InWhy | bench.InTokens,
			Usage: "a shell `CMD` that builds each tree or copy"},
		{
			Flag: "gate-saved", Into: &o.GateSaved, With: bench.InCompare, Idle: aSavedRun,
			Usage: "let timings from a saved run fail the gate",
		},
		{
			Flag: "fail-on-breaking", Into: &o.FailOnBreaking, With: bench.InCompare,
			Usage: "fail if head would break a client that works with base",
		},
		{
			Flag: "strict", Into: &o.Strict, With: bench.InCompare, Usage: "with --fail-on-breaking, also fail a possibly breaking change",
			Idle: func(bench.Outline) string { return bench.Unless(o.FailOnBreaking, "--fail-on-breaking is not given") },
		},
		{
			Flag: "allow-breaking", Into: &o.AllowBreaking, With: bench.InCompare, Idle: bench.ACatalogue,
			Usage: "accept the intended breaking change `NAME`, given as TOOL or TOOL:PATH",
		},
		limit(metric.Slowdown, &o.MaxSlowdown, "how much times may worsen", "5%; for calls 10%, and 25% at p99"),
		limit(metric.MemoryGrowth, &o.MaxMemoryGrowth, "how much memory may grow", "--max-slowdown if given, or else 5%"),
		limit(metric.TokenGrowth, &o.MaxTokenGrowth, "how much tokens may grow", "5%"),
		limit(metric.SizeGrowth, &o.MaxSizeGrowth, "how much the install may grow", "5%"),
		limit(metric.ErrorGrowth, &o.MaxErrorGrowth, "how much the error rate may grow", "10%"),
	}
}

func (in *invocation) outputFlags() []bench.Setting {
	return []bench.Setting{
		{
			Flag: "format", Into: &in.report.Format,
			Usage: strings.Join(report.Formats(), ", ") + "; for a chart, svg, png or pdf", Default: "text",
		},
		{Flag: "out", Into: &in.report.Dir, Usage: "also write run.json, the report, tables and charts to `DIR`"},
		{Flag: "as-suite", Into: &in.asSuite, With: bench.InReport, Usage: "print a suite file that plays the sessions in a log of tap"},
		{Flag: "detail", Into: &in.report.Detail, Idle: in.textOutput, Usage: "show every table, and not one screen"},
		{Flag: "table", Into: bench.List{Into: &in.report.Tables}, Idle: in.tablesShown, Usage: "show only the table with this `ID`"},
		{
			Flag: "select", Into: bench.List{Into: &in.report.Select}, With: bench.OnServers | bench.InReport,
			Usage: "show only these targets, in this order; * matches anything",
		},
		{
			Flag: "sort", Into: &in.report.Sort, With: bench.OnServers | bench.InReport,
			Usage: "order the targets by " + strings.Join(section.SortKeys, ", ") + ", or a model's name",
		},
		{
			Flag: "reverse", Into: &in.report.Reverse, With: bench.OnServers | bench.InReport, Idle: in.aSort,
			Usage: "with --sort: put the greatest first",
		},
		{
			Flag: "top", Into: &in.report.Top, With: bench.Listing | bench.InWhy | bench.InFootprint | bench.InReport,
			Idle: listsByWeight, Positive: true,
			Usage: "list the `N` heaviest of each server", Default: report.DefaultTop,
		},
		{
			Flag: "tool", Into: &in.report.Tools, With: bench.Listing | bench.InReport, Idle: bench.ACatalogue,
			Usage: "unfold the tool `NAME` by JSON path",
		},
		{
			Flag: "depth", Into: &in.report.Depth, With: bench.Listing | bench.InReport, Idle: bench.ACatalogue,
			Usage: "unfold the heaviest tools by `N` levels of JSON path",
		},
		{
			Flag: "context", Into: &in.context, With: bench.Listing | bench.InReport, Idle: bench.ACatalogue,
			Usage: "show the share of a context window of `N` tokens",
		},
		{
			Flag: "price", Into: &in.price, With: bench.Listing | bench.InReport, Idle: bench.ACatalogue,
			Usage: "show the cost at this price for a million tokens",
		},
		{Flag: "currency", Into: &in.currency, With: bench.Listing | bench.InReport, Usage: "the `SIGN` or code of --price", Default: "$"},
	}
}

// pieceFlags are for writers.
func (in *invocation) pieceFlags() []bench.Setting {
	piece := func(name string, into any, idle bench.Need, usage string) bench.Setting {
		return bench.Setting{Flag: name, Into: into, Idle: idle, Usage: usage}
	}
	return []bench.Setting{
		piece("chart", &in.report.Chart, nil, "write only the chart with this `ID`, as SVG unless --format says otherwise"),
		piece("title", &in.report.Title, in.aTitle, "your own title for the one chart or table, or for the page; '' for none"),
		piece("label", labelValue(&in.report.Labels), in.namesShown, "given `OLD=NEW`, rename a target, server, heading or series"),
		piece("columns", bench.List{Into: &in.report.Columns}, in.tablesShown,
			"the columns of the one table, in order, by heading or CSV name"),
		piece("width", &in.report.Width, in.chartsOrLaTeX, "the `WIDTH` of charts and LaTeX tables, such as 8.5cm or 600px"),
		piece("theme", &in.report.Theme, in.chartFiles, "draw charts light, dark or transparent (default light)"),
		{
			Flag: "figures", Into: &in.figuresFile, With: bench.InReport,
			Usage: "write the figures that the suite `FILE` lists, and print nothing",
		},
	}
}
