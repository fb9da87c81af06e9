package gate

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/measurements"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/bench/toollist"
	"github.com/mcpfine/mcpfine/internal/client/wire"
	"github.com/mcpfine/mcpfine/internal/finding"
	"github.com/mcpfine/mcpfine/internal/metric"
	"github.com/mcpfine/mcpfine/internal/quiet"
	"github.com/mcpfine/mcpfine/internal/refusal"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/internal/warning"
	"github.com/mcpfine/mcpfine/run/gate/internal/breaking"
)

// Qualify adds to the last comparisons of a run what no metric shows: what head breaks, which of its faults are old, and which
// of its savings are none.
func Qualify(ctx context.Context, run *record.Run, comparisons []record.Comparison, o bench.Options) {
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
		c.FailsOnBreaking, c.Strict, c.NewNoise = o.FailOnBreaking, o.Strict, newNoise(base, head)
		removesText := false
		if areWholeAndAlike(base, head) {
			found, _ := quiet.Abandonable(ctx, func() (breaking.Changes, error) { return breaking.Between(ctx, base, head), nil })
			c.Breaking, c.PossiblyBreaking, run.Interrupted = found.Certain, found.Possible, run.Interrupted || ctx.Err() != nil
			removesText = describeEdits(c, base, head)
		} else if o.FailOnBreaking && c.Problem == "" {
			c.Problem = "breaking changes were not looked for, since that takes both sides' whole lists of tools; measure tools too"
		}
		accept(c, o.AllowBreaking)
		for k, change := range c.Changes {
			if note := whyNoImprovement(*c, change, removesText); note != "" && change.Verdict == record.Improvement {
				c.Changes[k].Verdict, c.Changes[k].Note = record.Changed, note
			}
		}
	}
}

func areWholeAndAlike(base, head *record.Target) bool {
	return base.Tools != nil && head.Tools != nil && Flaw(base)+Flaw(head)+toollist.Unlike(base, head) == ""
}

// accept marks what --allow-breaking names. A tool's name accepts all its changes.
func accept(c *record.Comparison, names []string) {
	for _, changes := range [][]record.Breaking{c.Breaking, c.PossiblyBreaking} {
		for i, b := range changes {
			changes[i].Allowed = slices.Contains(names, b.Name()) || slices.Contains(names, b.Tool)
		}
	}
	for i, r := range c.Refused {
		c.Refused[i].Allowed = slices.Contains(names, r.Name()) || r.Tool != "" && slices.Contains(names, r.Tool) ||
			slices.Contains(names, r.ID)
	}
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

func whyNoImprovement(c record.Comparison, change record.Change, removesText bool) string {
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
	case isOfTheCatalogue && removesText:
		return "changed; text was removed"
	case m.Name == record.MetricMemory && record.AreFarApart(change.Base, change.Head) && slices.ContainsFunc(c.Changes, comesBack):
		return "only moved to after the start"
	}
	return ""
}

// ofRelease are the findings on what Qualify has added.
func ofRelease(c record.Comparison, about string) (findings []finding.Finding) {
	add := func(name, detail, headline string, fails bool) {
		f := finding.Finding{Subject: c.Name, Name: name, Outcome: record.Skip, Detail: detail, Reason: about + detail + "."}
		if fails {
			f.Outcome, f.Headline = record.Fail, headline
		}
		findings = append(findings, f)
	}
	refused := slices.DeleteFunc(slices.Clone(c.Refused), func(r record.Refusal) bool { return r.Allowed })
	if len(refused) > 0 {
		add("refused", "newly refused: "+refusal.Describe(refused), "a provider or client would now refuse head's tools", true)
	}
	summaries := c.BreakingSummaries()
	if summaries.Certain != "" {
		add("breaking", summaries.Certain, "what worked would stop working", c.FailsOnBreaking)
	}
	if summaries.Possible != "" {
		add("possibly breaking", summaries.Possible, "what worked may stop working", c.FailsOnBreaking && c.Strict)
	}
	if summaries.Accepted != "" {
		add("accepted", summaries.Accepted, "", false)
	}
	if len(c.NewNoise) > 0 {
		add("stdout", fmt.Sprintf("stdout has a new line that is not MCP, %q, at which a strict client disconnects; log to stderr",
			c.NewNoise[0]), "new noise on stdout", true)
	}
	return findings
}

// withBreaking puts the breaking changes into a headline. It never leaves them behind the word "Pass".
func withBreaking(verdict *record.Verdict, g *record.Gate) string {
	var certain, possible int
	for _, c := range g.Comparisons {
		certain, possible = certain+len(record.Unaccepted(c.Breaking)), possible+len(record.Unaccepted(c.PossiblyBreaking))
	}
	count := show.Plural(certain, "breaking change")
	if certain == 0 {
		count = show.Plural(possible, "possibly breaking change")
	}
	switch {
	case cmp.Or(certain, possible) == 0:
		return verdict.Headline
	case verdict.Outcome == record.Pass:
		return "Needs review: " + count + ", and no cost is over its limit"
	}
	return verdict.Headline + ", with " + count
}
