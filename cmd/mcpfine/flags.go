package main

import (
	"fmt"
	"strings"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/measurements"
	"github.com/mcpfine/mcpfine/bench/startup"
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

// flagGroups lists every flag in the order of the help. Groups with the same title are shown as one.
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
		flagGroup{"Single chart or table", in.pieceFlags()})
}

const budgetGroup = "Budgets"

func (in *invocation) targetFlags() []bench.Setting {
	o := &in.options
	return []bench.Setting{
		{Flag: "name", Into: &in.names, With: bench.TypedTargets,
			Usage: "`NAME` to show for a target; repeat it for each target, in order"},
		{
			Flag: "parameter-list", Letter: "L", Into: &in.parameters, With: bench.OnServers,
			Usage: "measure once for each value in `NAME=a,b`, replacing {NAME} in a target, --name or --env",
		},
		{Flag: "config", Into: &in.config, With: bench.Standalone, Usage: "measure the servers in an MCP host's config `FILE`"},
		{Flag: "server", Into: &in.servers, With: bench.Standalone, Usage: "with --config, measure only the server called `NAME`"},
		in.hostSetting(),
		{
			Flag: "launchers", Into: bench.List{Into: &o.Launchers}, With: bench.TypedTargets,
			Usage: "how to start a package: any of node,npx,npx-latest,bun,deno or python,uvx,uvx-latest,uv-run",
		},
		{Flag: "bin", Into: &o.Bin, With: bench.TypedTargets, Unused: aPackage,
			Usage: "`NAME` of the executable, if a package has several"},
		{Flag: "transport", Into: &o.Transport, With: bench.TypedTargets &^ bench.InSmoke, Unused: bench.AURL,
			Usage: "transport for a URL: http or sse (default: detected)"},
	}
}

func (in *invocation) scopeFlags() []bench.Setting {
	o := &in.options
	return []bench.Setting{
		{
			Flag: "measure", Into: bench.List{Into: &o.Measure}, With: bench.InCompare | bench.InHistory | bench.InSuite,
			Usage: "run only these measurements, such as startup,tokens",
		},
		{
			Flag: "call", Into: &in.calls, With: bench.NamedCalls, Unused: callsMade,
			Usage: "call a tool for real, given as `NAME=JSON`; can be repeated",
		},
		{
			Flag: "record", Into: &o.Record, With: bench.NamedCalls &^ (bench.InSmoke | bench.Comparisons),
			Usage: "make each call once with the real backend, and save the traffic in the HAR `FILE`",
		},
		{
			Flag: "replay", Into: &o.Replay, With: bench.NamedCalls&^bench.InSmoke | bench.InSuite,
			Usage: "answer the server's HTTP requests from the HAR `FILE`, in the sandbox",
		},
		{
			Flag: "repeat", Into: &in.repeat, With: bench.InTokens | bench.InSession | bench.InCheck, Unused: callsMade,
			Usage: "make each --call `N` times, and show every result",
		},
		{
			Flag: "expect", Into: &in.expectations, With: bench.InTokens | bench.InSession | bench.InCheck | bench.InLoad | bench.InSoak,
			Usage: "the expected `RESULT` of each --call, in order: JSON, or text that the result must contain",
		},
		{
			Flag: "all", Into: &o.All, With: bench.InSuite, Unused: extraEntries,
			Usage: "include the entries marked as extra; the built-in extras need Rust and Java, and take minutes",
		},
		{
			Flag: "install-only", Into: &o.InstallOnly, With: bench.Standalone | bench.InSuite, Unused: anInstall,
			Usage: "install the packages without starting any server",
		},
		{
			Flag: "no-network", Into: &o.NoNetwork, With: bench.OnServers, Unused: aStartedServer,
			Usage: "run the servers and their install scripts without network access, and fail if that is not possible",
		},
		{
			Flag: "sandbox", Into: &o.Sandbox, With: bench.OnServers, Unused: aStartedServer,
			Usage: "run the servers, install scripts and builds in a sandbox, without network access or write access to your files",
		},
		{
			Flag: "no-sandbox", Into: &o.NoSandbox, With: bench.InWhy | bench.InTokens | bench.InSuite, Unused: in.editsTried,
			Usage: "run edited copies of the server outside the sandbox, with access to your files and the network",
		},
		{Flag: "patch", Into: &in.patch, With: bench.InWhy | bench.InTokens,
			Usage: "write the best verified optimization to `FILE`, for git apply"},
		{Flag: "no-remedies", Into: &in.noRemedies, With: bench.InWhy, Usage: "only show where the time goes, and try no optimizations"},
		{Flag: "shard", Into: shardValue(&o.Shard), With: bench.Standalone | bench.InCompare | bench.InSuite,
			Usage: "split the targets into N parts and measure part I, given as `I/N`"},
	}
}

func (in *invocation) roundFlags() []bench.Setting {
	const untilClear = "up to 100, until the result is clear"
	o := &in.options
	return []bench.Setting{
		{
			Flag: "runs", Into: &o.Runs, With: bench.InRounds, Unused: bench.TimedLaunches, Positive: true,
			Usage: "number of timed launches of each target", Default: bench.DefaultRuns,
			DefaultIn: map[bench.Commands]any{
				bench.InReview: startup.ReviewRounds, bench.InCompare: untilClear, bench.InHistory: untilClear,
				bench.InWhy: fmt.Sprintf("%d, or %d with --no-remedies", startup.ExplainedRounds, bench.DefaultRuns),
			},
		},
		{
			Flag: "warmup", Into: &o.Warmup, With: bench.InRounds, Unused: bench.TimedLaunches,
			Usage: "number of warmup rounds, which are not counted", Default: bench.DefaultWarmup,
			DefaultIn: map[bench.Commands]any{bench.InReview: 0},
		},
		{
			Flag: "seed", Into: &o.Seed, With: bench.InRounds, Unused: in.shuffledRounds,
			Usage: "seed for the order of launches", Default: "random",
		},
		{
			Flag: "reference", Into: &o.Reference, With: bench.Benchmarks | bench.InReport, Unused: timedTargets,
			Usage: "`NAME` of the target that the others are compared with", Default: "the first",
		},
	}
}

func (in *invocation) connectionFlags() []bench.Setting {
	o := &in.options
	return []bench.Setting{
		{Flag: "env", Into: &o.Env, With: bench.OnServers, Unused: in.anEnvironment,
			Usage: "set an environment variable `K=V` for the servers"},
		{
			Flag: "header", Into: &o.Headers, With: bench.Connecting, Unused: bench.AURL,
			Usage: "send the header `'K: V'` with every HTTP request",
		},
		{
			Flag: "secret", Into: bench.List{Into: &o.Secrets}, With: bench.OnServers,
			Usage: "mask the value of the variable or header `NAME` in all output, even if it does not look like a secret",
		},
		{
			Flag: "ca", Into: &o.CA, With: bench.Connecting, Unused: bench.AURL,
			Usage: "also trust the certificates in the PEM `FILE`",
		},
		{
			Flag: "timeout", Into: &o.Timeout, With: bench.OnServers, Unused: bench.AServer, Positive: true,
			Usage: "timeout for each step, such as a launch or a request", Default: wire.DefaultTimeout,
			DefaultIn: map[bench.Commands]any{bench.InSmoke: "60s for a call, and 30s for other steps"},
		},
		{
			Flag: "era", Into: &o.Era, With: bench.OnServers, Unused: bench.AServer,
			Usage: "protocol version: legacy (2025-11-25 and earlier), modern (2026-07-28) or auto", Default: "auto",
		},
		{
			Flag: "client-capabilities", Into: bench.List{Into: &o.ClientCapabilities}, With: bench.OnServers, Unused: bench.AServer,
			Usage: "client capabilities to declare: any of roots,sampling,elicitation",
		},
		{
			Flag: "max-message", Into: sizeValue(&o.MaxMessage), With: bench.OnServers, Unused: bench.AServer,
			Usage: "largest message to accept from a server", Default: "64MiB",
		},
	}
}

func (in *invocation) tokenFlags() []bench.Setting {
	o := &in.options
	return []bench.Setting{
		{
			Flag: "encoding", Into: &o.Encoding, With: bench.Listing | bench.InCheck | bench.InLoad | bench.InReport,
			Unused: in.tokensCountedNow,
			Usage:  "tokenizer encoding: o200k_base or cl100k_base", Default: tokens.DefaultEncoding,
		},
		{
			Flag: "goal", Into: &o.Goal, With: bench.InTokens | bench.InReport,
			Usage: "plan how to cut the tokens sent to the model down to `N`, or to a share such as 50%",
		},
		{Flag: "slim", Into: &in.slim, With: bench.InTokens, Usage: "write the tool list to `FILE` with the safe savings applied"},
		{
			Flag: "plain-tokenizer", Into: &o.PlainTokenizer, With: bench.Listing | bench.InCheck | bench.InLoad,
			Unused: in.tokensCountedNow,
			Usage:  "count with the slower tiktoken-go library, to verify a figure",
		},
	}
}

func (in *invocation) comparisonFlags() []bench.Setting {
	o := &in.options
	failIf, tokenGrowth := "fail if ", "5%"
	if in.kind == bench.InHistory {
		failIf, tokenGrowth = "report a change only if ", "0%"
	}
	threshold := func(name metric.Limit, into **float64, what, byDefault string) bench.Setting {
		return bench.Setting{Flag: string(name), Into: into, With: bench.Comparisons, Unused: limited(name),
			Usage: failIf + what + " by more than this", Default: byDefault}
	}
	return []bench.Setting{
		{Flag: "base-ref", Into: &in.baseRef, With: bench.InCompare, Usage: "compare the working tree with this git `REF`",
			Default: "the default branch, if there is no target"},
		{Flag: "commits", Into: &in.commits, With: bench.InHistory,
			Usage: "measure TARGET at the commits in the range `A..B`, following first parents"},
		{Flag: "last", Into: &in.last, With: bench.InHistory, Usage: "measure the last `N` published versions of a package"},
		{Flag: "build", Into: &o.Build, With: bench.Comparisons | bench.InWhy | bench.InTokens,
			Usage: "shell command `CMD` that builds each checkout or copy of the project"},
		{
			Flag: "gate-saved", Into: &o.GateSaved, With: bench.InCompare, Unused: aSavedRun,
			Usage: "let timings fail the comparison even if one side is a saved run",
		},
		{
			Flag: "fail-on-breaking", Into: &o.FailOnBreaking, With: bench.InCompare,
			Usage: "fail if head would break a client that works with base",
		},
		{
			Flag: "strict", Into: &o.Strict, With: bench.InCompare,
			Usage: "with --fail-on-breaking, also fail on possibly breaking changes",
			Unused: func(outline bench.Outline) string {
				return bench.Unless(o.FailOnBreaking || outline.FailsOnBreaking, "it needs --fail-on-breaking")
			},
		},
		{
			Flag: "allow-breaking", Into: &o.AllowBreaking, With: bench.InCompare, Unused: bench.AToolList,
			Usage: "accept an intended breaking change, with `NAME` as TOOL or TOOL:PATH",
		},
		threshold(metric.Slowdown, &o.MaxSlowdown, "a time grows", "5%; 10% for calls, and 25% for p99"),
		threshold(metric.MemoryGrowth, &o.MaxMemoryGrowth, "memory grows", "5%, or --max-slowdown if given"),
		threshold(metric.TokenGrowth, &o.MaxTokenGrowth, "tokens grow", tokenGrowth),
		threshold(metric.SizeGrowth, &o.MaxSizeGrowth, "the install size grows", "5%"),
		{
			Flag: string(metric.RequestGrowth), Into: &o.MaxRequestGrowth, With: bench.Comparisons, Default: "0%",
			Usage:  failIf + "a call's requests to its backend grow by more than this",
			Unused: bench.Measuring("it needs --replay", bench.MeasureReplay),
		},
		threshold(metric.ErrorGrowth, &o.MaxErrorGrowth, "the error rate grows", "10%"),
	}
}

func (in *invocation) outputFlags() []bench.Setting {
	return []bench.Setting{
		{
			Flag: "format", Into: &in.report.Format,
			Usage: strings.Join(report.Formats(), ", ") + "; for a chart, svg, png or pdf", Default: "text",
		},
		{Flag: "out", Into: &in.report.Dir, Usage: "also write run.json, the report, tables and charts to `DIR`"},
		{Flag: "as-suite", Into: &in.asSuite, With: bench.InReport, Usage: "print a suite file that replays the calls in a tap log"},
		{Flag: "detail", Into: &in.report.Detail, Unused: in.textOutput, Usage: "show every table instead of a summary"},
		{Flag: "table", Into: bench.List{Into: &in.report.Tables}, Unused: in.tablesShown, Usage: "show only the table with this `ID`"},
		{
			Flag: "select", Into: bench.List{Into: &in.report.Select}, With: bench.OnServers | bench.InReport,
			Usage: "show only these targets, in this order; * matches anything",
		},
		{
			Flag: "sort", Into: &in.report.Sort, With: bench.OnServers | bench.InReport,
			Usage: "sort the targets by " + strings.Join(section.SortKeys, ", ") + ", or a model's name",
		},
		{
			Flag: "reverse", Into: &in.report.Reverse, With: bench.OnServers | bench.InReport, Unused: in.aSort,
			Usage: "with --sort, put the largest first",
		},
		{
			Flag: "top", Into: &in.report.Top, With: bench.Listing | bench.InWhy | bench.InFootprint | bench.InReport,
			Unused: sizedLists, Positive: true,
			Usage: "list the `N` largest tools or packages of each server", Default: report.DefaultTop,
		},
		{
			Flag: "tool", Into: &in.report.Tools, With: bench.Listing | bench.InReport, Unused: bench.AToolList,
			Usage: "break down the tokens of the tool `NAME` by JSON path",
		},
		{
			Flag: "depth", Into: &in.report.Depth, With: bench.Listing | bench.InReport, Unused: bench.AToolList,
			Usage: "break down the tokens of the largest tools to `N` levels of JSON path",
		},
		{
			Flag: "context", Into: &in.context, With: bench.Listing | bench.InReport, Unused: bench.AToolList,
			Usage: "show tokens as a share of a context window of `N` tokens",
		},
		{
			Flag: "price", Into: &in.price, With: bench.Listing | bench.InReport, Unused: bench.AToolList,
			Usage: "show what the tokens cost at this price per million tokens",
		},
		{
			Flag: "currency", Into: &in.currency, With: bench.Listing | bench.InReport,
			Usage: "currency `SIGN` or code for --price", Default: "$",
		},
	}
}

// pieceFlags returns the flags that prepare a single chart or table for publication.
func (in *invocation) pieceFlags() []bench.Setting {
	piece := func(name string, into any, idle bench.Need, usage string) bench.Setting {
		return bench.Setting{Flag: name, Into: into, Unused: idle, Usage: usage}
	}
	return []bench.Setting{
		piece("chart", &in.report.Chart, nil, "write only the chart with this `ID`, as SVG unless --format says otherwise"),
		piece("title", &in.report.Title, in.aTitle, "title for the chart, table or page; '' for no title"),
		piece("label", labelValue(&in.report.Labels), in.namesShown, "rename a target, server, heading or series, given as `OLD=NEW`"),
		piece("columns", bench.List{Into: &in.report.Columns}, in.tablesShown,
			"columns of --table to show, in order, by heading or CSV name"),
		piece("width", &in.report.Width, in.chartsOrLaTeX, "`WIDTH` of charts and LaTeX tables, such as 8.5cm or 600px"),
		piece("theme", &in.report.Theme, in.chartFiles, "chart theme: light, dark or transparent (default light)"),
		{
			Flag: "figures", Into: &in.figuresFile, With: bench.InReport,
			Usage: "write the charts and tables listed in the suite `FILE`, and print no report",
		},
	}
}
