// Package method says how a run was made.
package method

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/report/section"
)

// Commands repeat the run.
func Commands(r *section.Run) (commands []string) {
	for _, part := range r.Parts() {
		if part.Command != "" {
			commands = append(commands, show.Inert(part.Command))
		}
	}
	return commands
}

// Passage is one part of the method, under its heading.
type Passage struct {
	Of            section.Method
	Heading, Text string
}

// Passages says how the run was made, in enough detail to be cited. It speaks only of what was measured.
func Passages(r *section.Run) (passages []Passage) {
	for _, p := range []Passage{
		{section.OfPlace, "Where and when", whereAndWhen(r)},
		{section.OfServers, "The servers", whatTheServersAre(r)},
		{section.OfStartup, "Start-up", howStartUpIsTimed(r)},
		{section.OfIntervals, "Intervals", ifAny(r, section.IsTimed,
			"The 95% confidence interval of a median lies between two of the ordered samples, "+
				"chosen by the binomial distribution, and assumes nothing about the noise.")},
		{section.OfDifferences, "Differences", strings.TrimSpace(howDifferencesAreMade(r))},
		{section.OfParts, "Parts of a start", ifAny(r, section.IsExplained,
			"The shares of a start come from further launches under the runtime's own profiler, "+
				"and are scaled to sum to the median of the launches without it. "+
				"A remedy is timed on a copy, in the same rounds as the original.")},
		{section.OfMemory, "Memory", howMemoryIsCounted(r)},
		{section.OfInstall, "Install", ifAny(r, func(t *record.Target) bool { return t.Footprint != nil },
			"An install is the files of the packages that the server needs to run, "+
				"without the runtime and without tools for development.")},
		{section.OfTokens, "Tokens", howTokensAreCounted(r)},
		{section.OfHosts, "Hosts", ifAny(r, func(t *record.Target) bool { return len(t.Hosts) > 0 },
			"Each host took one turn against a scripted model, "+
				"with a stand-in that repeated what the server had said. A figure is the count of the request's JSON, less that of "+
				"the same host with a server that has no tools.")},
		{section.OfSessions, "Sessions", ifAny(r, func(t *record.Target) bool { return section.HasSession(t) && t.Tap == nil },
			"A session is the named calls, made in order on a fresh server in each round.")},
		{section.OfLoad, "Load", ifAny(r, func(t *record.Target) bool { return t.Load != nil },
			"A load repeats its requests on one warm server. "+
				"Percentiles are of successes and time-outs, from an HDR histogram, and the first request is timed apart.")},
		{section.OfSoak, "Soak", ifAny(r, func(t *record.Target) bool { return t.Soak != nil },
			"A leak is growth that goes on at one rate through the "+
				"last 60% of the work, cut into six spans, whose least and most are its interval. A heap is read after a collection, "+
				"and its leak is confirmed by comparing its objects in a second launch.")},
		{section.OfEras, "Eras", ifAny(r, func(t *record.Target) bool { return t.Behaviour != nil },
			"MCP has two eras. In the legacy one a client "+
				"opens with a handshake; in the modern one, from the revision 2026-07-28, each request stands alone.")},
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
			machine += fmt.Sprintf(", load average %.2f at the start", *m.Load)
		}
		say("Measured on %s by mcpfine %s on %s.", part.Date.Format(time.DateOnly), r.Shown.Version, machine)
		if len(m.Environment) > 0 && len(r.Having(section.IsTimed)) > 0 {
			say("The environment sets %s, which can slow a start%s.", strings.Join(m.Environment, " and "),
				ifAny(r, section.IsIncident, "; the incident servers run without"))
		}
	}
	if r.Shown.NoNetwork {
		say("The servers were started without a network%s.", ifAny(r, isSandboxed, ", in a sandbox that keeps them from changing any file"))
	}
	if registry := r.Shown.Registry; registry != nil {
		say("Tallied on %s from %s of %s. "+
			"Each server counts once, at its latest version; packages and remotes are entries, of which a server may have several.",
			r.Shown.Date.Format(time.DateOnly), show.Plural(registry.Pages, "page"), registry.Source)
	}
	return strings.Join(append(sentences, r.Conditions()...), " ")
}

const incidentServer = "Each SDK runs the same small incident tracker, with three tools, one resource and one prompt, " +
	"written in that SDK's ordinary style and with its defaults."

// incidentTerms explain the parts of an incident server's name.
var incidentTerms = [][2]string{
	{"ts-v1", "ts-v1 is on the TypeScript SDK's first version"},
	{"ts-v2", "ts-v2 is on the TypeScript SDK's second version"},
	{"fastmcp", "fastmcp is on the package of that name, and python on the official SDK"},
	{"python-bare", "python-bare uses no SDK"},
	{"near-empty", "a near-empty server has no tools, and is there to time a launcher"},
	{"+boom", "+boom adds a tool that throws"},
	{"+dirty", "+dirty prints a stray line at the start"},
	{"+ask", "+ask adds a tool that asks the client a question"},
	{"+stdio", "+stdio is checked over standard input and output"},
	{"+http", "+http serves over HTTP without sessions"},
	{"+sessions", "+sessions serves over HTTP with them"},
	{"+auth", "+auth wants a bearer token"},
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
	return incidentServer + " A row's name is the SDK and then the launcher" + strings.Join(append([]string{""}, terms...), "; ") + "."
}

func howStartUpIsTimed(r *section.Run) string {
	timed := r.Having(section.IsTimed)
	if len(timed) == 0 {
		return ""
	}
	text := ifAny(r, section.IsSpawned,
		"Start-up is the time from just before the process is spawned to the last byte of its list of tools. ") +
		ifAny(r, func(t *record.Target) bool { return section.IsTimed(t) && t.IsConnection() },
			"A running server is timed from a new connection. ") +
		fmt.Sprintf("Each round launches every target once, in a random order (seed %d). Times are medians of %s, outliers included. ",
			r.Shown.Seed, section.RunCount(timed)) +
		"Every target had an untimed launch first"
	if warmup := r.Shown.Warmup; warmup != nil && *warmup > 0 {
		text += ", and then " + show.Plural(*warmup, "round") + " of warm-up"
	}
	return text + ". So the caches were warm: packages were installed, and their files had just been read." +
		ifAny(r, func(t *record.Target) bool { return section.Network(t) == "offline" },
			" A launcher marked offline was told not to ask its registry, which a host's config seldom does; the commands show how.") +
		ifAny(r, func(t *record.Target) bool { return t.Cold != nil }, " A cold start had an empty package cache, and the network.")
}

func hasDifferencesBy(estimator string) func(*record.Target) bool {
	return func(t *record.Target) bool { return t.Versus != nil && t.Versus.Estimator == estimator }
}

func howDifferencesAreMade(r *section.Run) string {
	text := ifAny(r, hasDifferencesBy(record.Median),
		" A difference is the median of the differences within each round, with a binomial 95% confidence interval.") +
		ifAny(r, hasDifferencesBy(record.HodgesLehmann), " A difference is the Hodges-Lehmann estimate from the differences within each "+
			"round, with the 95% confidence interval of Wilcoxon's signed-rank test.") +
		ifAny(r, func(t *record.Target) bool { return section.IsExplained(t) && t.Why.Trials > 0 },
			" A remedy's saving is a Hodges-Lehmann "+
				"estimate, whose interval allows for each look at the rounds, or for each rival in them (Bonferroni).")
	if len(r.Having(section.IsTimed)) > 0 && (len(r.Comparisons()) > 0 || r.Shown.History != nil) {
		text += " A change is judged by Wilcoxon's signed-rank test on the rounds' log ratios, and sized by their Hodges-Lehmann estimate."
	}
	return text
}

func howTokensAreCounted(r *section.Run) string {
	if r.Shown.Encoding == "" {
		return ""
	}
	text := fmt.Sprintf("Tokens are %s, counted over compact JSON with keys in the order sent. %s", r.Shown.Encoding,
		section.TokenizerCaveat)
	if models := r.Models(); len(models) > 0 {
		text += " A count for a model (" + strings.Join(models, ", ") + ") is of the tools as its own template or provider writes them."
	}
	return text
}

// Opening is what a reader must know before any table: the verdict's reasons, and how to read a merged run.
func Opening(r *section.Run) []string {
	sentences := slices.Clone(r.Shown.Verdict.Reasons)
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
	if len(r.Shown.Parts) > 1 && len(r.Having(section.IsTimed)) > 0 {
		sentences = append(sentences, section.MergedCaveat)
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

func precisionSentence(p *record.Precision) string {
	rounds := show.Plural(p.Rounds, "round")
	if p.StoppedBy == record.StoppedByPrecision {
		return fmt.Sprintf("A precision of %g%% was reached after %s.", p.Percent, rounds)
	}
	why := "the run was interrupted"
	switch p.StoppedBy {
	case record.StoppedByTime:
		why = fmt.Sprintf("the time limit came at %v, which --max-time raises",
			time.Duration(p.Seconds*float64(time.Second)).Round(time.Second))
	case record.StoppedByRuns:
		why = "that is the limit of --runs"
	}
	widest := "That is too few for an interval."
	if p.WidestPercent != nil {
		widest = fmt.Sprintf("The widest interval reaches %s%% from its median.", show.Figure(*p.WidestPercent))
	}
	return fmt.Sprintf("A precision of %g%% was not reached after %s: %s. %s", p.Percent, rounds, why, widest)
}

func howMemoryIsCounted(r *section.Run) string {
	text := ifAny(r, section.IsCounted(record.CountedOnce), "Memory is what the process tree has resident once the tools are listed, "+
		"and a page that its processes share counts once. ") +
		ifAny(r, section.IsCounted(record.CountedSum),
			"Memory is the sum of the resident sets of the process tree, once the tools are listed. ") +
		ifAny(r, section.IsCounted(record.CountedFootprint),
			"Memory is the sum of the processes' footprints, as Activity Monitor shows them, once the tools are listed. ") +
		ifAny(r, section.IsCounted(record.CountedByEngine),
			"A container's memory is what its engine reports, which counts shared and cached "+
				"pages differently. ")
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
