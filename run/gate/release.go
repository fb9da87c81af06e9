package gate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/catalogue"
	"github.com/mcpfine/mcpfine/bench/measurements"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/client/wire"
	"github.com/mcpfine/mcpfine/internal/finding"
	"github.com/mcpfine/mcpfine/internal/metric"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/internal/warning"
	"github.com/mcpfine/mcpfine/run/gate/internal/breaking"
)

// Qualify adds to the last comparisons of a run what no metric shows: what head breaks, which of its faults are old, and which
// of its savings are none.
func Qualify(run *record.Run, comparisons []record.Comparison, failOnBreaking bool) {
	for i := range comparisons {
		c := &comparisons[i]
		base, head := run.Target(c.BaseID), run.Target(c.HeadID)
		if base == nil || head == nil || base.Error != nil || head.Error != nil {
			continue
		}
		for _, m := range measurements.All {
			if m.Against != nil {
				m.Against(base, head)
			}
		}
		c.FailsOnBreaking, c.NewNoise = failOnBreaking, newNoise(base, head)
		if areWholeAndAlike(base, head) {
			c.Breaking = breaking.Between(base, head)
		} else if failOnBreaking && c.Problem == "" {
			c.Problem = "breaking changes were not looked for, since that takes both sides' whole lists of tools; measure tools too"
		}
		for k, change := range c.Changes {
			if note := whyNoImprovement(*c, change); note != "" && change.Verdict == record.Improvement {
				c.Changes[k].Verdict, c.Changes[k].Note = record.Changed, note
			}
		}
	}
}

func areWholeAndAlike(base, head *record.Target) bool {
	return base.Tools != nil && head.Tools != nil && Flaw(base)+Flaw(head)+catalogue.Unlike(base, head) == ""
}

// newNoise goes by the number of kinds of line, so that one whose wording has changed is not new.
func newNoise(base, head *record.Target) []string {
	wasNotKept := base.Protocol == nil || base.Noise == nil && base.HasWarning(warning.StdoutNoise) // as in a saved run
	if head.NoiseAllowed || wasNotKept || len(head.Noise) <= len(base.Noise) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(head.Noise), func(line string) bool {
		return len(wire.WithNoise(slices.Clip(base.Noise), line)) == len(base.Noise)
	})
}

func whyNoImprovement(c record.Comparison, change record.Change) string {
	m := measurements.Metrics.Named(change.Metric)
	savesByBreaking := func(tool record.ToolChange) bool {
		return tool.Tokens < 0 && slices.ContainsFunc(c.Breaking, func(b record.Breaking) bool { return b.Of == "" && b.Tool == tool.Name })
	}
	comesBack := func(other record.Change) bool {
		return other.Metric == record.MetricSettledMemory && other.Head-other.Base > (change.Head-change.Base)/2
	}
	isOfTheCatalogue := m.Limit == metric.TokenGrowth && !strings.HasPrefix(m.Name, record.MetricStep)
	switch {
	case isOfTheCatalogue && slices.ContainsFunc(c.Tools, savesByBreaking):
		return "by a breaking change"
	case m.Name == record.MetricMemory && record.AreFarApart(change.Base, change.Head) && slices.ContainsFunc(c.Changes, comesBack):
		return "only moved to after the start"
	}
	return ""
}

// ofRelease are the findings on what Qualify has added.
func ofRelease(c record.Comparison, about string) (findings []finding.Finding) {
	if len(c.Breaking) > 0 {
		var some []string
		for _, b := range c.Breaking {
			some = append(some, b.String())
		}
		f := finding.Finding{Subject: c.Name, Name: "breaking", Outcome: record.Skip, Detail: show.FirstFew(some, mostCauses)}
		f.Reason = about + "breaking: " + f.Detail + "."
		if c.FailsOnBreaking {
			f.Outcome, f.Headline = record.Fail, "what worked would stop working"
		}
		findings = append(findings, f)
	}
	if len(c.NewNoise) > 0 {
		detail := fmt.Sprintf("stdout has a new line that is not MCP, %q, at which a strict client disconnects; log to stderr",
			c.NewNoise[0])
		findings = append(findings, finding.Finding{
			Subject: c.Name, Name: "stdout", Outcome: record.Fail, Detail: detail, Reason: about + detail + ".",
			Headline: "new noise on stdout",
		})
	}
	return findings
}

// withBreaking puts the breaking changes into a headline, whatever the verdict is.
func withBreaking(headline string, g *record.Gate) string {
	count := 0
	for _, c := range g.Comparisons {
		count += len(c.Breaking)
	}
	if count == 0 {
		return headline
	}
	return headline + ", with " + show.Plural(count, "breaking change")
}
