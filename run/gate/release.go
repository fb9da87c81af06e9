package gate

import (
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
	"github.com/mcpfine/mcpfine/internal/warning"
	"github.com/mcpfine/mcpfine/run/gate/internal/breaking"
)

// Qualify adds to a run's final comparisons what the metrics do not show: head's breaking changes, which of its failures base
// already had, and which of its savings are not real improvements.
func Qualify(ctx context.Context, run *record.Run, comparisons []record.Comparison, o bench.Options) {
	for i := range comparisons {
		c := &comparisons[i]
		base, head := run.Target(c.BaseID), run.Target(c.HeadID)
		if base == nil || head == nil {
			continue
		}
		for _, m := range measurements.All {
			if m.Against != nil {
				m.Against(base, head)
			}
		}
		if base.Error != nil || head.Error != nil {
			continue
		}
		c.FailsOnBreaking, c.Strict, c.NewNoise = o.FailOnBreaking, o.Strict, newNoise(base, head)
		removesText := false
		if haveComparableTools(base, head) {
			found, _ := quiet.Abandonable(ctx, func() (breaking.Changes, error) { return breaking.Between(ctx, base, head), nil })
			c.Breaking, c.PossiblyBreaking, run.Interrupted = found.Certain, found.Possible, run.Interrupted || ctx.Err() != nil
			removesText = describeEdits(c, base, head)
		} else if o.FailOnBreaking && c.Problem == "" {
			c.Problem = "cannot check for breaking changes without the complete tool list of both sides; measure tools too"
		}
		accept(c, o.AllowBreaking)
		for k, change := range c.Changes {
			if note := whyNoImprovement(*c, change, removesText); note != "" && change.Verdict == record.Improvement {
				c.Changes[k].Verdict, c.Changes[k].Note = record.Changed, note
			}
		}
	}
}

// haveComparableTools reports whether both sides have complete tool lists that were collected in the same way.
func haveComparableTools(base, head *record.Target) bool {
	return base.Tools != nil && head.Tools != nil && Flaw(base)+Flaw(head)+toollist.WhyIncomparable(base, head) == ""
}

// accept marks the changes that --allow-breaking names. The name of a tool accepts all changes to that tool.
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

// newNoise returns the non-MCP lines that only head writes to stdout. It first compares the number of distinct lines, so that a
// reworded line does not count as new.
func newNoise(base, head *record.Target) []string {
	wasNotRecorded := base.Protocol == nil || base.Noise == nil && base.HasWarning(warning.StdoutNoise) // as in a saved run
	if head.NoiseAllowed || wasNotRecorded || len(head.Noise) <= len(base.Noise) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(head.Noise), func(line string) bool {
		return len(wire.WithNoise(slices.Clip(base.Noise), line)) == len(base.Noise)
	})
}

// whyNoImprovement explains why a lower value should not be reported as an improvement, or returns "".
func whyNoImprovement(c record.Comparison, change record.Change, removesText bool) string {
	m := measurements.Metrics.Named(change.Metric)
	savesByBreaking := func(tool record.ToolChange) bool {
		return tool.Tokens < 0 && slices.ContainsFunc(c.Breaking, func(b record.Breaking) bool { return b.Of == "" && b.Tool == tool.Name })
	}
	comesBack := func(other record.Change) bool {
		return other.Metric == record.MetricSettledMemory && other.Head-other.Base > (change.Head-change.Base)/2
	}
	isToolListMetric := m.Limit == metric.TokenGrowth && !strings.HasPrefix(m.Name, record.MetricStep)
	switch {
	case isToolListMetric && slices.ContainsFunc(c.Tools, savesByBreaking):
		return "lower because of a breaking change"
	case isToolListMetric && removesText:
		return "lower because text was removed"
	case m.Name == record.MetricMemory && record.AreFarApart(change.Base, change.Head) && slices.ContainsFunc(c.Changes, comesBack):
		return "only deferred until after startup"
	}
	return ""
}

// ofRelease returns the findings for what Qualify added to a comparison.
func ofRelease(c record.Comparison, about string) (findings []finding.Finding) {
	add := func(name, detail, headline string, fails bool) {
		f := finding.Finding{Subject: c.Name, Name: name, Outcome: record.Skip, Detail: detail, Reason: about + detail + "."}
		if fails {
			f.Outcome, f.Headline = record.Fail, headline
		}
		findings = append(findings, f)
	}
	var rejected []record.Refusal
	for _, r := range c.Refused {
		if !r.Allowed {
			rejected = append(rejected, r)
		}
	}
	if len(rejected) > 0 {
		add("refused", "newly rejected: "+refusal.Describe(rejected), "a provider or client would reject head's tools", true)
	}
	summaries := c.BreakingSummaries()
	if summaries.Certain != "" {
		add("breaking", summaries.Certain, "", c.FailsOnBreaking) // the verdict's headline counts the breaking changes
	}
	if summaries.Possible != "" {
		add("possibly breaking", summaries.Possible, "", c.FailsOnBreaking && c.Strict)
	}
	if summaries.Accepted != "" {
		add("accepted", summaries.Accepted, "", false)
	}
	if len(c.NewNoise) > 0 {
		add("stdout", fmt.Sprintf("head writes a new non-MCP line to stdout (%q), which makes strict clients disconnect. "+
			"Log to stderr instead", c.NewNoise[0]), "head writes new non-MCP output to stdout", true)
	}
	return findings
}
