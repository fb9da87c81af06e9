package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/mcpfine/mcpfine/internal/show"
)

// leading lists the tables that may speak in a summary, the most telling first.
var leading = []string{
	"changes", "history", "why", "remedies", "session", "setup", "tool-use", "versus", "startup", "connections", "why-kinds", "launchers",
	"tokens-by-key", "savings", "unseen", "treemap", "load", "footprint", "disclosure", "eras-stdio", "eras-http", "registry-servers",
	"registry-packages", "registry-remotes",
}

// sentences are all that a table has to say.
func (t *table) sentences() []string { return slices.Concat(t.headlines, t.recaps, t.findings) }

// summary is three findings, of different topics as far as there are such, and the chart to show with them.
func (r *Report) summary() (findings []string, main *table) {
	const enough = 3
	var spare []string
	spoken := map[string]int{}
	for _, id := range leading {
		t := r.table(id)
		if t == nil || r.view.answer != nil && t.detail {
			continue
		}
		sentence := cmp.Or(t.sentences()...)
		if id == "versus" && sentence == "" { // the start-ups themselves say more
			continue
		}
		if main == nil && t.chart != nil && id != "versus" {
			main = t
		}
		sentence = cmp.Or(sentence, t.claim)
		switch {
		case sentence == "":
		case spoken[t.topic] < 2:
			findings = append(findings, sentence)
			spoken[t.topic]++
		default:
			spare = append(spare, sentence)
		}
	}
	findings = append(findings, spare...)
	return findings[:min(len(findings), enough)], main
}

// topics group the tables of a page, by the first thing that their section needs.
var topics = map[string]string{
	"compare": "What changed", "history": "What changed", "registry": "The registry", "tap": "Calls", "session": "Calls",
	"startup": "Start-up and memory", "profile": "Start-up and memory", "why": "Start-up and memory", "cold": "Start-up and memory",
	"footprint": "What is installed", "tools": "Tokens", "tokens": "Tokens", "calls": "Calls", "load": "Calls", "check": "Checks",
	"": "Notes on the run",
}

// scope says what was measured, and where.
func (r *Report) scope() string {
	if r.surveysSDKs() {
		return r.whatWasMeasured()
	}
	var names []string
	for _, t := range r.run.Targets {
		if name := r.shorten(serverOf(t)); !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	const mostNamed = 4
	sentence := "Measured: " + strings.Join(names, ", ")
	switch h := r.run.History; {
	case h != nil:
		sentence = "Measured: one server at " + show.Plural(len(names), pointNouns[h.Of])
	case r.run.Registry != nil:
		return "Tallied: the servers in " + r.run.Registry.Source + "."
	case len(names) == 0:
		return ""
	case len(names) > mostNamed:
		sentence = "Measured: " + show.Plural(len(names), "MCP server")
	}
	if m := r.run.Machine; m != nil && len(r.having(isTimed)) > 0 {
		sentence += fmt.Sprintf(", on %s of %s", show.Plural(m.Cores, "core"), cmp.Or(m.CPU, m.Arch))
	}
	if !r.run.Date.IsZero() {
		sentence += ", on " + r.run.Date.Format(time.DateOnly)
	}
	return strings.Join(append([]string{sentence + "."}, r.filters()...), " ")
}
