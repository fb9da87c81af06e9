package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/report/method"
	"github.com/mcpfine/mcpfine/report/section"
	"github.com/mcpfine/mcpfine/report/table"
)

// front describes the beginning of an HTML or Markdown report.
type front struct {
	heading string
	// tables lists the IDs of the tables that come first. They are expanded, and their findings lead the summary.
	tables []string
}

// front returns the heading and the leading tables, which depend on whether the run covers the SDKs, many servers or one server.
// A comparison needs neither: it is headed by its verdict, and its tables already come first.
func (r *Report) front() front {
	names := r.serverNames()
	switch {
	case len(r.Comparisons()) > 0 || r.Shown.History != nil || len(names) == 0:
		return front{heading: "mcpfine report"}
	case r.ComparesSDKs():
		return front{"What the MCP SDKs and their launchers cost", []string{"launchers", "startup", "tokens-by-key", "footprint", "load"}}
	case len(names) > section.ManyServers:
		count := len(names)
		if r.isPartialSurvey() {
			count = r.measuredServerCount()
		}
		heading := fmt.Sprintf("What %d MCP servers cost", count)
		return front{heading, []string{"review", "actions", "setup", "costs", "why-kinds", "ranking", "servers-by-host", "best-remedies"}}
	case len(names) > 1:
		return front{"What these MCP servers cost", []string{"review", "actions"}}
	}
	return front{"What " + r.headingName(r.Shown.Targets[0]) + " costs", []string{"review", "actions"}}
}

// headingName returns the name that a server reports for itself if the target is only named by its command line.
func (r *Report) headingName(t *record.Target) string {
	const maxLength = 80
	name := section.ServerOf(t)
	if name == t.Command && t.Protocol != nil && t.Protocol.ServerName != "" {
		return show.Clip(strings.TrimSpace(t.Protocol.ServerName+" "+t.Protocol.ServerVersion), maxLength)
	}
	return r.Shorten(name)
}

func (r *Report) measuredServerCount() int {
	measured := map[string]bool{}
	for _, t := range r.Having((*record.Target).Measurable) {
		measured[section.ServerOf(t)] = true
	}
	return len(measured)
}

// isPartialSurvey reports whether the run covers many servers, measured most but not all of them, and had no comparison or
// budget to evaluate. The results of such a run matter more than the servers that failed.
func (r *Report) isPartialSurvey() bool {
	if gate := r.Shown.Gate; gate != nil && len(gate.Comparisons)+len(gate.Budgets) > 0 {
		return false
	}
	servers := len(r.serverNames())
	return r.Shown.Verdict.Outcome == record.Unmeasured && r.Shown.History == nil && servers > section.ManyServers &&
		2*r.measuredServerCount() > servers
}

// leadsWithVerdict reports whether the verdict is the report's heading.
func (r *Report) leadsWithVerdict() bool {
	return r.Shown.Verdict.Headline != "" && !r.isPartialSurvey()
}

// openingSentences returns the verdict's reasons and the run's caveats, preceded by the verdict if that is not the heading.
func (r *Report) openingSentences() []string {
	sentences := method.Opening(r.Run)
	if headline := r.Shown.Verdict.Headline; headline != "" && !r.leadsWithVerdict() {
		sentences = slices.Insert(sentences, 0, strings.TrimSuffix(headline, ".")+".")
	}
	return sentences
}

// summary returns up to three findings, from different topics where possible, and the table whose chart goes with them.
// A review has no summary, because its first two tables already give the main figures and what to fix.
func (r *Report) summary() (findings []string, main *table.Table) {
	const maxFindings, maxPerTopic = 3, 2
	if r.table("review") != nil {
		return nil, nil
	}
	ids := r.front().tables
	for _, id := range orderedBy(func(s section.Section) int { return s.Rank }) {
		if !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
	}
	var overflow []string
	perTopic := map[string]int{}
	for _, id := range ids {
		t := r.table(id)
		if t == nil || t.Detail && r.hasOwnAnswer() && r.Shown.View != record.ViewReview {
			continue
		}
		sentence := cmp.Or(t.Sentences()...)
		// With many targets these two tables have no headline, and "why-kinds" and "startup" are more informative.
		if id == "why" && len(t.Headlines) == 0 || id == "versus" && sentence == "" {
			continue
		}
		if main == nil && t.Chart != nil && id != "versus" {
			main = t
		}
		sentence = cmp.Or(sentence, t.ChartTitle)
		switch {
		case sentence == "":
		case perTopic[t.Topic] < maxPerTopic:
			findings = append(findings, sentence)
			perTopic[t.Topic]++
		default:
			overflow = append(overflow, sentence)
		}
	}
	findings = append(findings, overflow...)
	return findings[:min(len(findings), maxFindings)], main
}
