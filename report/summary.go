package report

import (
	"cmp"

	"github.com/mcpfine/mcpfine/report/table"
)

// leading lists the tables that may speak in a summary, the most telling first.
var leading = []string{
	"changes", "history", "why", "remedies", "session", "hosts", "setup", "tool-use", "versus", "startup", "connections", "why-kinds",
	"launchers",
	"tokens-by-key", "savings", "unseen", "treemap", "soak", "soak-memory", "load", "footprint", "disclosure", "eras-stdio", "eras-http",
	"registry-servers",
	"registry-packages", "registry-remotes",
}

// summary is three findings, of different topics as far as there are such, and the chart to show with them.
func (r *Report) summary() (findings []string, main *table.Table) {
	const enough = 3
	var spare []string
	spoken := map[string]int{}
	for _, id := range leading {
		t := r.table(id)
		if t == nil || r.view.answer != nil && t.Detail {
			continue
		}
		sentence := cmp.Or(t.Sentences()...)
		if id == "versus" && sentence == "" { // the start-ups themselves say more
			continue
		}
		if main == nil && t.Chart != nil && id != "versus" {
			main = t
		}
		sentence = cmp.Or(sentence, t.Claim)
		switch {
		case sentence == "":
		case spoken[t.Topic] < 2:
			findings = append(findings, sentence)
			spoken[t.Topic]++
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
	"hosts": "Hosts", "footprint": "What is installed", "tools": "Tokens", "tokens": "Tokens", "calls": "Calls", "load": "Calls",
	"soak": "Long life", "check": "Checks",
	"": "Notes on the run",
}
