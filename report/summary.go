package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/report/section"
	"github.com/mcpfine/mcpfine/report/table"
)

// front is how a document opens.
type front struct {
	heading string
	// tables come before all others, open, and speak first.
	tables []string
}

// front differs for the SDKs, for many servers and for one. A comparison has its verdict, and its tables come first anyway.
func (r *Report) front() front {
	names := r.serverNames()
	switch {
	case len(r.Comparisons()) > 0 || r.Shown.History != nil || len(names) == 0:
		return front{heading: "mcpfine report"}
	case r.SurveysSDKs():
		return front{"What the MCP SDKs and their launchers cost", []string{"launchers", "startup", "tokens-by-key", "footprint", "load"}}
	case len(names) > section.ManyServers:
		heading := fmt.Sprintf("What %d MCP servers cost", len(names))
		return front{heading, []string{"review", "actions", "setup", "costs", "why-kinds", "ranking", "servers-by-host", "best-remedies"}}
	case len(names) > 1:
		return front{"What these MCP servers cost", []string{"review", "actions"}}
	}
	return front{"What " + r.Shorten(names[0]) + " costs", []string{"review", "actions"}}
}

// summary is three findings, of different topics as far as there are such, and the chart to show with them.
func (r *Report) summary() (findings []string, main *table.Table) {
	const enough = 3
	var spare []string
	spoken, first := map[string]int{}, r.front().tables
	ranked := orderedBy(func(s section.Section) int { return s.Rank })
	others := slices.DeleteFunc(ranked, func(id string) bool { return slices.Contains(first, id) })
	for _, id := range slices.Concat(first, others) {
		t := r.table(id)
		isAside := t != nil && t.Detail && r.hasOwnAnswer() && r.Shown.View != record.ViewReview
		if t == nil || isAside || id == "why" && len(t.Headlines) == 0 { // of many starts, why-kinds says more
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
