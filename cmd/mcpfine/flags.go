package main

import (
	"strings"

	"github.com/mcpfine/mcpfine/bench/check"
	"github.com/mcpfine/mcpfine/bench/load"
	"github.com/mcpfine/mcpfine/internal/client/wire"
	"github.com/mcpfine/mcpfine/internal/metric"
	"github.com/mcpfine/mcpfine/launcher/hosts"
	"github.com/mcpfine/mcpfine/report"
	"github.com/mcpfine/mcpfine/run/plan"
	"github.com/mcpfine/mcpfine/tokens"
)

// The sets of commands that share flags.
const (
	onTargets = "bench why tokens session footprint check load compare history"
	measuring = onTargets + " suite"
	showing   = measuring + " report registry"
	timing    = "bench why session compare history suite"
	weighing  = "bench tokens session compare history suite"
	loading   = "load compare suite"
)

// flagGroups declares every flag, each once, in the order of the help.
func (s *settings) flagGroups() []flagGroup {
	return []flagGroup{
		{"Targets", s.targetFlags()},
		{"What to measure", s.scopeFlags()},
		{"Rounds", s.roundFlags()},
		{"Connection", s.connectionFlags()},
		{"Tokens", s.tokenFlags()},
		{"Checks", s.checkFlags()},
		{"Load", s.loadFlags()},
		{"Comparison", s.comparisonFlags()},
		{"Budgets", s.budgetFlags()},
		{"Output", s.outputFlags()},
		{"One chart or table", s.pieceFlags()},
	}
}

func (s *settings) targetFlags() []flagRow {
	return []flagRow{
		{name: "name", into: &s.names, in: onTargets, usage: "a `NAME` for each target, in order"},
		{
			name: "parameter-list", letter: "L", into: &s.parameters, in: onTargets + " suite",
			usage: "given `NAME=a,b`, measure once for each value in place of {NAME} in a target, --name or --env",
		},
		{
			name: "config", into: &s.config, in: "bench why tokens session footprint check load", hiddenIn: onTargets,
			usage: "measure the servers in a host's config `FILE`",
		},
		{
			name: "server", into: &s.servers, in: "bench why tokens session footprint check load", hiddenIn: onTargets,
			usage: "measure only the server `NAME` of the config",
		},
		{
			name: "host", into: &s.options.Host, in: measuring, needs: aHostsRules,
			usage: "the host whose rules and limits apply: " + strings.Join(hosts.IDs(), ", "), byDefault: "told from the config",
		},
		{
			name: "launchers", into: commaList{&s.options.Launchers}, in: onTargets,
			usage: "for packages: any of node,npx,npx-latest,bun,deno or python,uvx,uvx-latest,uv-run",
		},
		{name: "bin", into: &s.options.Bin, in: onTargets, needs: aPackage, usage: "for packages: the executable `NAME` to start"},
		{name: "transport", into: &s.options.Transport, in: onTargets, needs: aURL, usage: "for URLs: http or sse (default found out)"},
	}
}

func (s *settings) scopeFlags() []flagRow {
	return []flagRow{
		{name: "measure", into: commaList{&s.options.Measure}, in: "compare history suite",
			usage: "measure only these, such as startup,tokens"},
		{name: "call", into: &s.calls, in: "why tokens session check load compare history", needs: callsMade,
			usage: "call a real tool, given as `NAME=JSON`"},
		{
			name: "all", into: &s.options.All, in: "suite", needs: extraEntries,
			usage: "include the extra entries; the built-in ones need Rust and Java, and take minutes",
		},
		{
			name: "cold", into: &s.options.Cold, in: "bench suite", needs: coldStarts,
			usage: "also time npx and uvx with an empty cache; this uses the network",
		},
		{
			name: "install-only", into: &s.options.InstallOnly, in: "bench why tokens session footprint check load suite", needs: aPackage,
			usage: "install the packages, and start nothing",
		},
		{
			name: "no-network", into: &s.options.NoNetwork, in: measuring, needs: aStartedServer,
			usage: "give the servers and their install scripts no network, or refuse to run",
		},
		{name: "no-remedies", into: &s.noRemedies, in: "why", usage: "give the parts alone, and try nothing"},
		{name: "shard", into: shardValue(&s.options.Shard), in: "bench why tokens session footprint check load compare suite",
			usage: "measure part `I/N` of the targets"},
	}
}

func (s *settings) roundFlags() []flagRow {
	return []flagRow{
		{
			name: "runs", into: &s.options.Runs, in: timing, hiddenIn: measuring, needs: timedLaunches, positive: true,
			usage: "timed launches of each target", byDefault: plan.DefaultRuns,
		},
		{
			name: "precision", into: percentValue(&s.options.Precision), in: "bench suite", needs: timedLaunches,
			usage: "run until no interval reaches further than this from its median, such as 3%",
		},
		{
			name: "max-time", into: &s.options.MaxTime, in: "bench suite", needs: aPrecision, positive: true,
			usage: "with --precision: how long to try", byDefault: plan.DefaultMaxTime,
		},
		{
			name: "reference", into: &s.options.Reference, in: "bench suite report", needs: timedTargets,
			usage: "the `NAME` of the target that the others are held against", byDefault: "the first",
		},
		{
			name: "warmup", into: &s.options.Warmup, in: timing, hiddenIn: measuring, needs: timedLaunches,
			usage: "rounds to discard first", byDefault: plan.DefaultWarmup,
		},
		{
			name: "cold-runs", into: &s.options.ColdRuns, in: "bench suite", needs: coldStarts,
			usage: "cold launches of each target", byDefault: plan.DefaultColdRuns,
		},
		{
			name: "seed", into: &s.options.Seed, in: timing, hiddenIn: measuring, needs: shuffledRounds,
			usage: "seed for the order of launches", byDefault: "random",
		},
	}
}

func (s *settings) connectionFlags() []flagRow {
	return []flagRow{
		{
			name: "env", into: &s.options.Env, in: measuring, needs: anEnvironment,
			usage: "set `K=V` for the servers",
		},
		{
			name: "header", into: &s.options.Headers, in: "bench why tokens session check load compare suite", hiddenIn: measuring,
			needs: aURL,
			usage: "send `'K: V'` with every HTTP request",
		},
		{
			name: "secret", into: commaList{&s.options.Secrets}, in: measuring,
			usage: "mask the variable or header `NAME` in output, though it does not look like a secret",
		},
		{
			name: "ca", into: &s.options.CA, in: "bench why tokens session check load compare suite", needs: aURL,
			usage: "also trust the certificates in the PEM `FILE`",
		},
		{
			name: "timeout", into: &s.options.Timeout, in: measuring, needs: aServer, positive: true,
			usage: "limit for each step", byDefault: wire.DefaultTimeout,
		},
		{
			name: "era", into: &s.options.Era, in: measuring, needs: aServer, usage: "protocol era: auto, legacy or modern",
			byDefault: "auto",
		},
		{
			name: "client-capabilities", into: commaList{&s.options.ClientCapabilities}, in: measuring, needs: aServer,
			usage: "declare any of roots,sampling,elicitation",
		},
		{
			name: "max-message", into: sizeValue(&s.options.MaxMessage), in: measuring, needs: aServer,
			usage: "largest message accepted", byDefault: "64MiB",
		},
	}
}

func (s *settings) tokenFlags() []flagRow {
	return []flagRow{
		{
			name: "encoding", into: &s.options.Encoding, in: weighing + " report", hiddenIn: measuring, needs: tokensCountedNow,
			usage: "o200k_base or cl100k_base", byDefault: tokens.DefaultEncoding,
		},
		{
			name: "model", into: &s.options.Models, in: weighing, needs: aCatalogue,
			usage: "also count as `MODEL` is given the tools: gpt-oss, hf:ORG/NAME or a folder; " +
				"or anthropic:M, openai:M or gemini:M, which are sent the catalogue",
		},
		{
			name: "only", into: commaList{&s.options.Only}, in: weighing, hiddenIn: measuring, needs: aCatalogue,
			usage: "weigh only the tools that match these patterns, such as 'git_*'",
		},
		{
			name: "exclude", into: commaList{&s.options.Exclude}, in: weighing, hiddenIn: measuring, needs: aCatalogue,
			usage: "do not weigh the tools that match these patterns",
		},
		{name: "slim", into: &s.slim, in: "tokens", usage: "write the catalogue with the safe changes made to `FILE`"},
		{
			name: "settle", into: &s.options.Settle, in: weighing, hiddenIn: measuring, needs: aLiveList,
			usage: "untimed wait for a tool list that may change", byDefault: plan.DefaultSettle,
		},
		{
			name: "max-resources", into: &s.options.MaxResources, in: "tokens suite", hiddenIn: measuring, needs: resourcesRead,
			usage: "resource bodies to read from one server", byDefault: plan.DefaultMaxResources,
		},
		{
			name: "plain-tokenizer", into: &s.options.PlainTokenizer, in: weighing, hiddenIn: measuring, needs: tokensCountedNow,
			usage: "count with tiktoken-go itself, slowly, to verify a figure",
		},
	}
}

func (s *settings) checkFlags() []flagRow {
	return []flagRow{
		{name: "strict", into: &s.options.Strict, in: "check suite", needs: checksRun, usage: "let a failed SHOULD give status 1 too"},
		{name: "allow", into: commaList{&s.options.Allow}, in: "check suite", needs: checksRun, usage: "accept failures of these checks"},
		{name: "checks", into: commaList{&s.options.Checks}, in: "check suite", needs: checksRun, usage: "run only these checks"},
		{
			name: "token", into: &s.tokens, in: "check suite", needs: checksOverHTTP,
			usage: "a bearer token as `RUNG=TOKEN`, for " + strings.Join(check.TokenKinds(), ", "),
		},
		{
			name: "repeat", into: &s.repeat, in: "tokens session check", needs: callsMade,
			usage: "make each named call `N` times, and show the answers in turn",
		},
		{
			name: "expect", into: &s.expectations, in: "tokens session check load",
			usage: "the `ANSWER` to each named call, in order: JSON, or text that it holds",
		},
	}
}

func (s *settings) loadFlags() []flagRow {
	settings := &s.options.Load
	return []flagRow{
		{
			name: "duration", into: &settings.Duration, in: loading, needs: aLoad,
			usage: "how long to load each target", byDefault: load.DefaultDuration,
		},
		{name: "concurrency", into: &settings.Concurrency, in: loading, needs: aLoad, usage: "most requests in flight", byDefault: 1},
		{
			name: "rate", into: &settings.Rate, in: loading, needs: aLoad, usage: "requests a second",
			byDefault: "as fast as they are answered",
		},
		{name: "session", into: &settings.Session, in: loading, needs: allOf(aLoad, someCalls),
			usage: "have each client play the calls in order"},
		{name: "allow-remote", into: &s.options.AllowRemote, in: loading, needs: aLoadOverHTTP, usage: "load a server beyond loopback"},
	}
}

func (s *settings) comparisonFlags() []flagRow {
	limit := func(name metric.Limit, into **float64, usage string, byDefault string) flagRow {
		return flagRow{
			name: string(name), into: percentValue(into), in: "compare history", needs: limited(name), usage: usage,
			byDefault: byDefault,
		}
	}
	return []flagRow{
		{name: "base-ref", into: &s.baseRef, in: "compare", usage: "compare one TARGET at this git `REF` with the working tree"},
		{name: "commits", into: &s.commits, in: "history", usage: "measure TARGET at the commits `A..B`, along first parents"},
		{name: "last", into: &s.last, in: "history", usage: "measure the last `N` published versions of a package"},
		{name: "build", into: &s.options.Build, in: "compare history",
			usage: "with --base-ref or --commits: a shell `CMD` that builds each tree"},
		limit(metric.Slowdown, &s.options.MaxSlowdown, "how much times and memory may worsen", "5%; for calls 10%, and 25% at p99"),
		limit(metric.TokenGrowth, &s.options.MaxTokenGrowth, "how much tokens may grow", "5%"),
		limit(metric.SizeGrowth, &s.options.MaxSizeGrowth, "how much the install may grow", "5%"),
		limit(metric.ErrorGrowth, &s.options.MaxErrorGrowth, "how much the error rate may grow", "10%"),
		{
			name: "gate-saved", into: &s.options.GateSaved, in: "compare", needs: aSavedRun,
			usage: "let timings from a saved run fail the gate",
		},
	}
}

// budgetCommands has the commands that take the budgets of each measurement, beside compare and suite.
var budgetCommands = map[string]string{
	plan.MeasureStartup:   "bench why",
	plan.MeasureTools:     "bench tokens session",
	plan.MeasureFootprint: "bench footprint",
	plan.MeasureLoad:      "load",
	plan.MeasureSession:   "session",
	plan.MeasureCalls:     "tokens session",
}

func (s *settings) budgetFlags() (rows []flagRow) {
	for _, m := range metric.Budgeted() {
		rows = append(rows, flagRow{
			name:  "max-" + strings.ReplaceAll(m.Budget, "_", "-"),
			into:  budgetValue(m, &s.options.Budgets),
			in:    budgetCommands[m.Measurement] + " compare suite",
			usage: "fail above this for " + m.BudgetHelp,
		})
	}
	return append(rows,
		flagRow{
			name: "max-model-tokens", into: modelBudgetValue(&s.options.Budgets), in: "bench tokens session compare suite",
			usage: "given `MODEL=N`, fail above that many tokens for the model",
		},
		flagRow{
			name: "fail-on-refusal", into: &s.options.FailOnRefusal, in: "bench tokens check compare suite",
			usage: "fail if a provider or a client would refuse a tool",
		})
}

func (s *settings) outputFlags() []flagRow {
	const withTokens = weighing + " report"
	return []flagRow{
		{name: "format", into: &s.report.Format, in: showing,
			usage: strings.Join(report.Formats(), ", ") + "; for a chart, svg, png or pdf", byDefault: "text"},
		{name: "out", into: &s.report.Dir, in: showing, usage: "also write run.json, the report, tables and charts to `DIR`"},
		{name: "as-suite", into: &s.asSuite, in: "report", usage: "print a suite file that plays the sessions in a log of tap"},
		{name: "detail", into: &s.report.Detail, in: showing, needs: textOutput, usage: "show every table"},
		{name: "table", into: commaList{&s.report.Tables}, in: showing, needs: tablesShown, usage: "show only the table with this `ID`"},
		{
			name: "select", into: commaList{&s.report.Select}, in: measuring + " report", hiddenIn: showing,
			usage: "show only these targets, in this order; * matches anything",
		},
		{
			name: "sort", into: &s.report.Sort, in: measuring + " report", hiddenIn: showing, needs: someTargets,
			usage: "order the targets by " + strings.Join(report.SortKeys, ", ") + ", or a model's name",
		},
		{name: "reverse", into: &s.report.Reverse, in: measuring + " report", needs: aSort, usage: "with --sort: put the greatest first"},
		{
			name: "top", into: &s.report.Top, in: withTokens + " why footprint", hiddenIn: showing, needs: listsByWeight, positive: true,
			usage: "list the `N` heaviest of each server", byDefault: report.DefaultTop,
		},
		{
			name: "tool", into: &s.report.Tools, in: withTokens, hiddenIn: showing, needs: aCatalogue,
			usage: "unfold the tool `NAME` by JSON path",
		},
		{
			name: "depth", into: &s.report.Depth, in: withTokens, hiddenIn: showing, needs: aCatalogue,
			usage: "unfold the heaviest tools by `N` levels of JSON path",
		},
		{
			name: "context", into: &s.context, in: withTokens, hiddenIn: showing, needs: aCatalogue,
			usage: "show the share of a context window of `N` tokens",
		},
		{
			name: "price", into: &s.price, in: withTokens, hiddenIn: showing, needs: aCatalogue,
			usage: "show the cost at this price for a million tokens",
		},
		{name: "currency", into: &s.currency, in: withTokens, usage: "the `SIGN` or code of --price", byDefault: "$"},
	}
}

// pieceFlags are for writers, who mostly draw a saved run. The measuring commands accept them too.
func (s *settings) pieceFlags() []flagRow {
	piece := func(name string, into any, needs need, usage string) flagRow {
		return flagRow{name: name, into: into, in: "report", hiddenIn: showing, needs: needs, usage: usage}
	}
	return []flagRow{
		piece("chart", &s.report.Chart, nil, "write only the chart with this `ID`, as SVG unless --format says otherwise"),
		piece("title", optional("string", &s.report.Title, func(text string) (string, error) { return text, nil }), aTitle,
			"your own title for the one chart or table, or for the page; '' for none"),
		piece("label", labelValue(&s.report.Labels), namesShown, "given `OLD=NEW`, rename a target, server, heading or series"),
		piece("columns", commaList{&s.report.Columns}, tablesShown, "the columns of the one table, in order, by heading or CSV name"),
		piece("width", &s.report.Width, chartsOrLaTeX, "the `WIDTH` of charts and LaTeX tables, such as 8.5cm or 600px"),
		piece("theme", &s.report.Theme, chartFiles, "draw charts light, dark or transparent (default light)"),
		{name: "figures", into: &s.figuresFile, in: "report", usage: "write the figures that the suite `FILE` lists, and print nothing"},
	}
}
