// Package method describes how a run was measured.
package method

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/report/section"
)

// Commands returns the commands that repeat the run.
func Commands(r *section.Run) (commands []string) {
	for _, part := range r.Parts() {
		if part.Command != "" {
			commands = append(commands, show.Inert(part.Command))
		}
	}
	return commands
}

// Passage is one paragraph of the method, with its heading.
type Passage struct {
	Of            section.Method
	Heading, Text string
}

// Passages describes how the run was measured, in enough detail to cite. It omits the measurements that the run did not make.
func Passages(r *section.Run) (passages []Passage) {
	for _, p := range []Passage{
		{section.OfPlace, "Where and when", whereAndWhen(r)},
		{section.OfServers, "The servers", whatTheServersAre(r)},
		{section.OfStartup, "Startup", howStartupIsTimed(r)},
		{section.OfIntervals, "Intervals", ifAny(r, section.IsTimed,
			"The 95% confidence interval of a median is bounded by two of the sorted samples, "+
				"chosen with the binomial distribution. It makes no assumption about the shape of the noise.")},
		{section.OfDifferences, "Differences", strings.TrimSpace(howDifferencesAreMade(r))},
		{section.OfParts, "Startup profile", ifAny(r, section.IsProfiled,
			"The breakdown of startup time comes from additional launches under the runtime's own profiler. "+
				"The parts are scaled to add up to the median of the launches without the profiler."+
				ifAny(r, triedOptimizations,
					" Each optimization is applied to a copy of the server, and timed in the same rounds as the original."))},
		{section.OfMemory, "Memory", howMemoryIsCounted(r)},
		{section.OfInstall, "Install size", ifAny(r, func(t *record.Target) bool { return t.Footprint != nil },
			"The install size counts the files of the packages that the server needs to run. "+
				"It excludes the runtime and development dependencies.")},
		{section.OfTokens, "Tokens", howTokensAreCounted(r)},
		{section.OfHosts, "Hosts", ifAny(r, func(t *record.Target) bool { return len(t.Hosts) > 0 },
			"Each host ran one turn against a scripted model, connected to a mock server that replayed the real server's responses. "+
				"Each figure is the token count of the host's request as JSON, minus the count for the same host "+
				"with a server that has no tools.")},
		{section.OfSessions, "Sessions", ifAny(r, func(t *record.Target) bool { return section.HasSession(t) && t.Tap == nil },
			"A session makes the given tool calls in order, on a newly started server in each round.")},
		{section.OfCallProfiles, "Call profile", ifAny(r, section.HasCallProfiles,
			"A call's time is the median of the calls after the first, in a launch without a profiler. Its parts come from a second "+
				"launch, and are scaled to add up to that time. Time during which the server waits for several requests is shared "+
				"equally among them.")},
		{section.OfLoad, "Load", ifAny(r, func(t *record.Target) bool { return t.Load != nil },
			"A load test repeats its requests against one running server. Percentiles come from an HDR histogram "+
				"of the requests that succeeded or timed out. The first request is timed separately.")},
		{section.OfSoak, "Soak", ifAny(r, func(t *record.Target) bool { return t.Soak != nil },
			"A leak is growth that continues at a steady rate through the last 60% of the test. That period is split into "+
				"six parts, and the lowest and highest of their rates give the leak's range. The heap is measured after a GC, "+
				"and a heap leak is confirmed by comparing heap snapshots in a second launch.")},
		{section.OfSmoke, "Smoke test", ifAny(r, func(t *record.Target) bool { return t.Smoke != nil },
			"Every tool was called in a sandbox, with arguments generated from its schema unless they were given. mcpfine stood in for "+
				"every HTTP service: it returned 500, 401 and 429, refused the connection, and never answered.")},
		{section.OfProtocolVersions, "Protocol versions", ifAny(r, func(t *record.Target) bool { return t.Behaviour != nil },
			"In legacy versions of MCP (2025-11-25 and earlier), a client starts with a handshake. "+
				"In the modern version (2026-07-28), each request is self-contained.")},
	} {
		if p.Text != "" {
			passages = append(passages, p)
		}
	}
	return passages
}

func whereAndWhen(r *section.Run) string {
	var sentences []string
	say := func(format string, args ...any) { sentences = append(sentences, fmt.Sprintf(format, args...)) }
	for _, part := range r.Parts() {
		m := part.Machine
		if m == nil {
			continue
		}
		machine := fmt.Sprintf("%s/%s, %s, %s", m.OS, m.Arch, cmp.Or(m.CPU, "unknown CPU"), show.Plural(m.Cores, "core"))
		if m.Load != nil {
			machine += fmt.Sprintf(", load average %.2f when the run began", *m.Load)
		}
		say("Measured on %s by mcpfine %s on %s.", part.Date.Format(time.DateOnly), r.Shown.Version, machine)
		if len(m.Environment) > 0 && len(r.Having(section.IsTimed)) > 0 {
			say("The environment sets %s, which can slow startup%s.", strings.Join(m.Environment, " and "),
				ifAny(r, section.IsIncident, "; the built-in servers do not inherit it"))
		}
	}
	if r.Shown.NoNetwork {
		say("The servers ran without network access%s.", ifAny(r, isSandboxed, ", in a sandbox that keeps them from changing any file"))
	}
	if registry := r.Shown.Registry; registry != nil {
		say("Counted on %s from %s of %s. Each server is counted once, at its latest version. "+
			"A server can have several packages and several remote endpoints.",
			r.Shown.Date.Format(time.DateOnly), show.Plural(registry.Pages, "page"), registry.Source)
	}
	return strings.Join(append(sentences, r.Conditions()...), " ")
}

const incidentServer = "Each SDK runs the same small incident tracker, with three tools, one resource and one prompt, " +
	"written in that SDK's usual style and with its default settings."

// incidentTerms explains the parts of the built-in servers' names.
var incidentTerms = [][2]string{
	{"ts-v1", "ts-v1 uses version 1 of the TypeScript SDK"},
	{"ts-v2", "ts-v2 uses version 2 of the TypeScript SDK"},
	{"fastmcp", "fastmcp uses the FastMCP package, and python uses the official SDK"},
	{"python-bare", "python-bare uses no SDK"},
	{"near-empty", "a near-empty server has no tools, and is used to time launchers"},
	{"+boom", "+boom adds a tool that throws an exception"},
	{"+dirty", "+dirty prints a line that is not MCP at startup"},
	{"+ask", "+ask adds a tool that asks the client a question"},
	{"+stdio", "+stdio is checked over stdio"},
	{"+http", "+http serves HTTP without sessions"},
	{"+sessions", "+sessions serves HTTP with sessions"},
	{"+auth", "+auth requires a bearer token"},
}

func whatTheServersAre(r *section.Run) string {
	incidents := ""
	for _, t := range r.Having(section.IsIncident) {
		incidents += r.Recorded(t).Name + " "
	}
	if incidents == "" {
		return ""
	}
	var terms []string
	for _, term := range incidentTerms {
		if strings.Contains(incidents, term[0]) {
			terms = append(terms, term[1])
		}
	}
	return incidentServer + " Targets are named SDK/launcher" + strings.Join(append([]string{""}, terms...), "; ") + "."
}

func howStartupIsTimed(r *section.Run) string {
	timed := r.Having(section.IsTimed)
	if len(timed) == 0 {
		return ""
	}
	text := ifAny(r, section.IsSpawned,
		"Startup time runs from just before the process is spawned to the last byte of its tools/list response. ") +
		ifAny(r, func(t *record.Target) bool { return section.IsTimed(t) && t.IsConnection() },
			"For a server that is already running, the time starts with a new connection. ") +
		fmt.Sprintf("Each round launches every target once, in random order (seed %d). Times are medians of %s samples, "+
			"including outliers. ", r.Shown.Seed, section.RunCount(timed)) +
		"Every target had one untimed launch first"
	if warmup := r.Shown.Warmup; warmup != nil && *warmup > 0 {
		text += ", followed by " + show.Plural(*warmup, "warmup round")
	}
	return text + ", so its packages were installed and its files were in the OS cache." +
		ifAny(r, func(t *record.Target) bool { return section.Network(t) == "offline" },
			" Launchers marked offline were told not to contact their registry, which few host configs do; "+
				"the table of commands shows how.") +
		ifAny(r, func(t *record.Target) bool { return t.Cold != nil }, " Cold starts had an empty package cache and used the network.")
}

func hasDifferencesBy(estimator string) func(*record.Target) bool {
	return func(t *record.Target) bool { return t.Versus != nil && t.Versus.Estimator == estimator }
}

func howDifferencesAreMade(r *section.Run) string {
	text := ifAny(r, hasDifferencesBy(record.Median),
		" A difference is the median of the differences within each round, with a binomial 95% confidence interval.") +
		ifAny(r, hasDifferencesBy(record.HodgesLehmann), " A difference is the Hodges-Lehmann estimate from the differences within each "+
			"round, with the 95% confidence interval of Wilcoxon's signed-rank test.") +
		ifAny(r, func(t *record.Target) bool { return section.IsProfiled(t) && t.Why.Trials > 0 },
			" An optimization's saving is a Hodges-Lehmann estimate. Its confidence interval is widened (Bonferroni) "+
				"for the number of times that the results were examined, or for the number of candidates.")
	if len(r.Having(section.IsTimed)) > 0 && (len(r.Comparisons()) > 0 || r.Shown.History != nil) {
		text += " A change is tested with Wilcoxon's signed-rank test on the log ratio of each round, " +
			"and its size is the Hodges-Lehmann estimate of those ratios."
	}
	return text
}

func howTokensAreCounted(r *section.Run) string {
	if r.Shown.Encoding == "" {
		return ""
	}
	text := fmt.Sprintf("Tokens are counted with the %s encoding, on compact JSON with the keys in the order sent. %s", r.Shown.Encoding,
		section.TokenizerCaveat)
	if models := r.Models(); len(models) > 0 {
		text += " Counts for a specific model (" + strings.Join(models, ", ") +
			") use the format in which its chat template or provider presents the tools."
	}
	return text
}

// Context returns what a reader must know to trust a run's figures: which commits were compared, and what may have disturbed the timings.
func Context(r *section.Run) (sentences []string) {
	if c := r.Shown.Commits; c != nil {
		head := fmt.Sprintf("%.12s", c.Head)
		if c.Edited {
			head += " with uncommitted changes"
		}
		base := fmt.Sprintf("%.12s", c.Base)
		if c.Tip != "" {
			base += fmt.Sprintf(", the merge base with %s (now at %.12s)", c.Ref, c.Tip)
		}
		sentences = append(sentences, fmt.Sprintf("Base is commit %s, and head is %s.", base, head))
	}
	if len(r.Shown.Parts) > 1 && r.Shown.History == nil && len(r.Having(section.IsTimed)) > 0 { // a history has its own note
		sentences = append(sentences, section.MergedCaveat)
	}
	if replayed := r.Having(func(t *record.Target) bool { return t.Replay != nil }); len(replayed) > 0 {
		sentences = append(sentences, "Requests were answered from "+replayed[0].Replay.File+", so the times do not include the backend.")
	}
	if r.Shown.Precision != nil {
		sentences = append(sentences, precisionSentence(r.Shown.Precision))
	}
	sentences = append(sentences, r.Conditions()...)
	for i, sentence := range sentences {
		sentences[i] = r.Shorten(sentence)
	}
	return sentences
}

// Opening returns what a report says before any table: the reasons for the verdict, and then the run's context.
func Opening(r *section.Run) (sentences []string) {
	for _, reason := range r.Shown.Verdict.Reasons {
		sentences = append(sentences, r.Shorten(reason))
	}
	return append(sentences, Context(r)...)
}

func precisionSentence(p *record.Precision) string {
	rounds := show.Plural(p.Rounds, "round")
	if p.StoppedBy == record.StoppedByPrecision {
		return fmt.Sprintf("A precision of %g%% was reached after %s.", p.Percent, rounds)
	}
	why := "the run was interrupted"
	switch p.StoppedBy {
	case record.StoppedByTime:
		why = fmt.Sprintf("it stopped at the time limit (--max-time) after %v",
			time.Duration(p.Seconds*float64(time.Second)).Round(100*time.Millisecond))
	case record.StoppedByRuns:
		why = "it stopped at the limit set by --runs"
	}
	widest := "There are too few rounds for a confidence interval."
	if p.WidestPercent != nil {
		widest = fmt.Sprintf("The widest confidence interval extends %s%% from its median.", show.Figure(*p.WidestPercent))
	}
	return fmt.Sprintf("A precision of %g%% was not reached after %s: %s. %s", p.Percent, rounds, why, widest)
}

func howMemoryIsCounted(r *section.Run) string {
	text := ifAny(r, section.IsCounted(record.CountedOnce), "Memory is the resident memory of the whole process tree after it has "+
		"listed its tools. Pages that the processes share are counted once. ") +
		ifAny(r, section.IsCounted(record.CountedSum),
			"Memory is the sum of the resident set sizes in the process tree, after it has listed its tools. ") +
		ifAny(r, section.IsCounted(record.CountedFootprint),
			"Memory is the sum of the processes' footprints, as Activity Monitor shows them, after the tools are listed. ") +
		ifAny(r, section.IsCounted(record.CountedByEngine),
			"A container's memory is reported by its container engine, which counts shared and cached pages differently. ")
	if text == "" {
		return ""
	}
	return text + "1 MB is 1,000,000 bytes."
}

func ifAny(r *section.Run, test func(*record.Target) bool, text string) string {
	if len(r.Having(test)) == 0 {
		return ""
	}
	return text
}

func isSandboxed(t *record.Target) bool {
	method := t.Labels[record.LabelSandbox]
	return method != "" && method != "off" && !strings.HasSuffix(method, "(trials)")
}

func triedOptimizations(t *record.Target) bool { return t.Why != nil && len(t.Why.Remedies) > 0 }
