package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/show"
)

const (
	tokenizerCaveat = "Claude's and Gemini's tokenizers differ."
	mergedCaveat    = "This joins several runs. Times compare only within one run."
)

// parts lists the runs that the record is made of, which is mostly one.
func (r *Report) parts() []record.Part {
	if len(r.run.Parts) > 0 {
		return r.run.Parts
	}
	return []record.Part{{Date: r.run.Date, Command: r.run.Command, Machine: r.run.Machine}}
}

// commands repeat the run.
func (r *Report) commands() (commands []string) {
	for _, part := range r.parts() {
		if part.Command != "" {
			commands = append(commands, show.Inert(part.Command))
		}
	}
	return commands
}

// passage is one part of the method, under its heading.
type passage struct{ Heading, Text string }

// method says how the run was made, in enough detail to be cited. It speaks only of what was measured.
func (r *Report) method() (passages []passage) {
	for _, p := range []passage{
		{"Where and when", r.whereAndWhen()},
		{"The servers", r.whatTheServersAre()},
		{"Start-up", r.howStartUpIsTimed()},
		{"Intervals", r.howIntervalsAreMade()},
		{"Parts of a start", r.ifAny(isExplained, "The shares of a start come from further launches under the runtime's own profiler, "+
			"and are scaled to sum to the median of the launches without it. "+
			"A remedy is timed on a copy, in the same rounds as the original.")},
		{"Memory", r.howMemoryIsCounted()},
		{"Install", r.ifAny(func(t *record.Target) bool { return t.Footprint != nil },
			"An install is the files of the packages that the server needs to run, "+
				"without the runtime and without tools for development.")},
		{"Tokens", r.howTokensAreCounted()},
		{"Sessions", r.ifAny(func(t *record.Target) bool { return hasSession(t) && t.Tap == nil },
			"A session is the named calls, made in order on a fresh server in each round.")},
		{"Eras", r.ifAny(func(t *record.Target) bool { return t.Behaviour != nil }, "MCP has two eras. In the legacy one a client "+
			"opens with a handshake; in the modern one, from the revision 2026-07-28, each request stands alone.")},
	} {
		if p.Text != "" {
			passages = append(passages, p)
		}
	}
	return passages
}

func (r *Report) ifAny(test func(*record.Target) bool, text string) string {
	if len(r.having(test)) == 0 {
		return ""
	}
	return text
}

func (r *Report) whereAndWhen() string {
	var sentences []string
	say := func(format string, args ...any) { sentences = append(sentences, fmt.Sprintf(format, args...)) }
	for _, part := range r.parts() {
		m := part.Machine
		if m == nil {
			continue
		}
		machine := fmt.Sprintf("%s/%s, %s, %s", m.OS, m.Arch, cmp.Or(m.CPU, "unknown CPU"), show.Plural(m.Cores, "core"))
		if m.Load != nil {
			machine += fmt.Sprintf(", load average %.2f at the start", *m.Load)
		}
		say("Measured on %s by mcpfine %s on %s.", part.Date.Format(time.DateOnly), r.run.Version, machine)
		if len(m.Environment) > 0 && len(r.having(isTimed)) > 0 {
			say("The environment sets %s, which can slow a start%s.", strings.Join(m.Environment, " and "),
				r.ifAny(isIncident, "; the incident servers run without"))
		}
	}
	if r.run.NoNetwork {
		say("The servers were started without a network.")
	}
	if registry := r.run.Registry; registry != nil {
		say("Tallied on %s from %s of %s. "+
			"Each server counts once, at its latest version; packages and remotes are entries, of which a server may have several.",
			r.run.Date.Format(time.DateOnly), show.Plural(registry.Pages, "page"), registry.Source)
	}
	return strings.Join(append(sentences, r.conditions()...), " ")
}

func isIncident(t *record.Target) bool { return t.Labels[record.LabelKind] == "incident" }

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

func (r *Report) whatTheServersAre() string {
	incidents := ""
	for _, t := range r.having(isIncident) {
		incidents += r.recorded(t).Name + " "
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
	return "The incident server is a small tracker with three tools, one resource and one prompt. It is written once for each SDK, " +
		"in that SDK's ordinary style and with its defaults. A row's name is the SDK and then the launcher" +
		strings.Join(append([]string{""}, terms...), "; ") + "."
}

func (r *Report) howStartUpIsTimed() string {
	timed := r.having(isTimed)
	if len(timed) == 0 {
		return ""
	}
	text := r.ifAny(isSpawned, "Start-up is the time from just before the process is spawned to the last byte of its list of tools. ") +
		r.ifAny(func(t *record.Target) bool { return isTimed(t) && t.IsConnection() },
			"A running server is timed from a new connection. ") +
		fmt.Sprintf("Each round launches every target once, in a random order (seed %d). Times are medians of %s, outliers included. ",
			r.run.Seed, runCount(timed)) +
		"Every target had an untimed launch first"
	if warmup := r.run.Warmup; warmup != nil {
		text += ", and then " + show.Plural(*warmup, "round") + " of warm-up"
	}
	return text + ". So the caches were warm: packages were installed, and their files had just been read." +
		r.ifAny(func(t *record.Target) bool { return network(t) == "offline" },
			" A launcher marked offline was told not to ask its registry, which a host's config seldom does; the commands show how.") +
		r.ifAny(func(t *record.Target) bool { return t.Cold != nil }, " A cold start had an empty package cache, and the network.")
}

func hasDifferencesBy(estimator string) func(*record.Target) bool {
	return func(t *record.Target) bool { return t.Versus != nil && t.Versus.Estimator == estimator }
}

func (r *Report) howIntervalsAreMade() string {
	text := r.ifAny(isTimed, "The 95% interval of a median lies between two of the ordered samples, chosen by the binomial distribution, "+
		"and assumes nothing about the noise.") +
		r.ifAny(hasDifferencesBy(record.Median),
			" A difference is the median of the differences within each round, with the same interval.") +
		r.ifAny(hasDifferencesBy(record.HodgesLehmann), " A difference is the Hodges-Lehmann estimate from the differences within each "+
			"round, with the confidence interval of Wilcoxon's signed-rank test.") +
		r.ifAny(func(t *record.Target) bool { return isExplained(t) && t.Why.Trials > 0 }, " A remedy's saving is a Hodges-Lehmann "+
			"estimate, and the intervals of one server's remedies hold together with 95% confidence (Bonferroni).")
	if text != "" && (len(r.comparisons()) > 0 || r.run.History != nil) {
		text += " A change is judged by Wilcoxon's signed-rank test on the rounds' log ratios, and sized by their Hodges-Lehmann estimate."
	}
	return text
}

func (r *Report) howTokensAreCounted() string {
	if r.run.Encoding == "" {
		return ""
	}
	text := fmt.Sprintf("Tokens are %s, counted over compact JSON with keys in the order sent. %s", r.run.Encoding, tokenizerCaveat)
	if models := r.models(); len(models) > 0 {
		text += " A count for a model (" + strings.Join(models, ", ") + ") is of the tools as its own template or provider writes them."
	}
	return text
}

// launches gives each target's real command.
func (r *Report) launches() *table {
	t := &table{title: "How each target was started", detail: true, columns: []column{label("target"), label("command").underItsRow()}}
	for _, target := range r.having(func(t *record.Target) bool { return t.Command != "" && t.Protocol != nil }) {
		t.add(text(target.Name), cell{text: target.Command, verbatim: true})
	}
	return t
}

// methodTables belong to the method, and are shown with it.
var methodTables = []string{"versions", "commands"}

// opening is what a reader must know before any table: the verdict's reasons, and how to read a merged run.
func (r *Report) opening() []string {
	sentences := slices.Clone(r.run.Verdict.Reasons)
	if c := r.run.Commits; c != nil {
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
	if len(r.run.Parts) > 1 && len(r.having(isTimed)) > 0 {
		sentences = append(sentences, mergedCaveat)
	}
	if r.run.Precision != nil {
		sentences = append(sentences, precisionSentence(r.run.Precision))
	}
	sentences = append(sentences, r.conditions()...)
	for i, sentence := range sentences {
		sentences[i] = r.shorten(sentence)
	}
	return sentences
}
