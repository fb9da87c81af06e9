// Package compare measures two sides in the same rounds, and has the gate judge them.
package compare

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/refusal"
	"github.com/mcpfine/mcpfine/run/engine"
	"github.com/mcpfine/mcpfine/run/gate"
	"github.com/mcpfine/mcpfine/run/plan"
)

// Run compares head with base. If the context ends it returns what was measured by then.
func Run(ctx context.Context, options bench.Options, base, head Side) (*record.Run, error) {
	if options.Build != "" {
		return nil, errors.New("--build goes with --base-ref")
	}
	c, err := newComparison(options, base, head)
	if err != nil {
		return nil, err
	}
	return c.run(ctx)
}

type comparison struct {
	base, head Side
	plan       *plan.Plan
	gate       gate.Options
	// unbuilt is true of temporary trees in which no build has run.
	unbuilt bool
	commits *record.Commits
}

func newComparison(options bench.Options, base, head Side) (*comparison, error) {
	if options.Shard != nil && (!base.IsSuite || !head.IsSuite) {
		return nil, errors.New("--shard splits suite files; give one for each side")
	}
	base.name, head.name = record.Base, record.Head
	p, err := plan.New(options, slices.Concat(head.toMeasure(base, options), base.toMeasure(head, options))...)
	if err != nil {
		return nil, err
	}
	// Head was planned first so that its warm-up wins. Base is shown first.
	slices.SortStableFunc(p.Entries, func(a, b *plan.Entry) int { return cmp.Compare(a.Side, b.Side) })
	c := &comparison{base: base, head: head, plan: p}
	c.gate = gate.Options{Limits: options.Limits(), Paired: base.isLive() && head.isLive(), GateUnpaired: options.GateSaved}
	if c.gate.Paired {
		c.gate.Looks = gate.PlanLooks(p.Outline(), p.Runs)
	}
	return c, errors.Join(c.checkEncodings(), c.checkRounds())
}

// checkRounds refuses rounds so few that a test could not fail, whatever head did.
func (c *comparison) checkRounds() error {
	if c.plan.Runs == 0 || !c.gate.Paired && !c.gate.GateUnpaired {
		return nil
	}
	base, head := c.join(engine.Preview(c.plan))
	least := 0
	for measurement, looks := range gate.PlanLooks(c.plan.Outline(), c.plan.Runs) {
		if looks == 1 {
			least = max(least, gate.LeastRounds(base, head, c.gate, measurement))
		}
	}
	if c.plan.Runs < least {
		return fmt.Errorf("with --runs %d no slowdown could fail this gate, which needs at least %d; "+
			"raise --runs or leave it out, or time nothing with --measure tools", c.plan.Runs, least)
	}
	return nil
}

// slower lists the pairs whose regression a profile of the start may explain.
func slower(comparisons []record.Comparison) (ids [][2]string) {
	explicable := func(change record.Change) bool {
		return change.Verdict == record.Regression && (change.Metric == record.MetricStartup || change.Metric == record.MetricMemory)
	}
	for _, pair := range comparisons {
		if slices.ContainsFunc(pair.Changes, explicable) {
			ids = append(ids, [2]string{pair.BaseID, pair.HeadID})
		}
	}
	return ids
}

// encoding is that of the tokens counted now, or else of a saved side's.
func (c *comparison) encoding() string {
	if c.plan.Outline().Measures(bench.MeasureTools, bench.MeasureCalls, bench.MeasureCheck, bench.MeasureLoad) {
		return c.plan.Encoding
	}
	return cmp.Or(c.base.savedEncoding(), c.head.savedEncoding())
}

func (c *comparison) checkEncodings() error {
	for _, side := range []Side{c.base, c.head} {
		if saved := side.savedEncoding(); saved != "" && saved != c.encoding() {
			return fmt.Errorf("%s counts tokens in %s and the other side in %s; give --encoding", side.name, saved, c.encoding())
		}
	}
	return nil
}

func (c *comparison) run(ctx context.Context) (*record.Run, error) {
	if c.plan.Planned != nil {
		if err := c.plan.Planned(c.outline()); err != nil {
			return nil, err
		}
	}
	e, err := engine.Start(ctx, c.plan)
	if err != nil {
		return nil, err
	}
	judge := func() gate.Result { return gate.Compare(c.base.targets(e.Record), c.head.targets(e.Record), c.gate) }
	e.Measure(ctx, gate.StoppingRules(c.gate.Looks, c.plan.Runs, judge))
	if c.gate.Paired {
		e.Explain(ctx, slower(judge().Comparisons))
	}
	run := e.Finish(ctx)
	run.Encoding, run.Commits, run.View = c.encoding(), c.commits, record.ViewCompare
	base, head := c.join(run)
	if err := e.CountSaved(ctx, slices.Concat(c.base.onlySaved(base), c.head.onlySaved(head))); err != nil {
		return nil, err
	}
	if c.unbuilt {
		suggestBuild(run.Targets)
	}
	comparisons := gate.Compare(base, head, c.gate).Comparisons
	if c.plan.Shard != nil { // which may well have none
		comparisons = slices.DeleteFunc(comparisons, func(c record.Comparison) bool { return c.BaseID == "" && c.HeadID == "" })
	}
	tellApart(run, comparisons)
	gate.Qualify(ctx, run, comparisons, c.plan.Options)
	gate.Judge(run, comparisons)
	return run, nil
}

func (c *comparison) outline() bench.Outline {
	preview := engine.Preview(c.plan)
	c.join(preview)
	tellApart(preview, nil)
	outline := c.plan.Outline()
	outline.Targets = preview.Targets
	outline.HasSavedRun = c.base.Saved != nil || c.head.Saved != nil
	return outline
}

// join gives a run the targets of both sides, saved ones too.
func (c *comparison) join(run *record.Run) (base, head []*record.Target) {
	base, head = c.base.targets(run), c.head.targets(run)
	if c.base.Saved != nil && c.head.Saved == nil && !c.head.IsSuite {
		base = pickedBy(head, base)
	}
	if c.head.Saved != nil {
		for _, target := range head {
			target.Budgets = bench.Layered(target.Budgets, c.plan.Budgets)
			target.FailOnRefusal = c.plan.FailOnRefusal
			if target.Tools != nil {
				refusal.Note(target, refusal.InCatalogue(target))
			}
		}
	}
	run.Targets = append(append([]*record.Target{}, base...), head...)
	return base, head
}

// pickedBy narrows a saved run to the targets that the other side names, if it names any: the user
// asked about those alone, so the rest have not vanished.
func pickedBy(named, saved []*record.Target) []*record.Target {
	picked := slices.DeleteFunc(slices.Clone(saved), func(t *record.Target) bool {
		return !slices.ContainsFunc(named, func(n *record.Target) bool { return n.Name == t.Name })
	})
	if len(picked) == 0 {
		return saved
	}
	return picked
}

// tellApart puts the side in front of the names that both sides have.
func tellApart(run *record.Run, comparisons []record.Comparison) {
	uses := map[string]int{}
	for _, t := range run.Targets {
		uses[t.Name]++
	}
	for _, t := range run.Targets {
		if uses[t.Name] < 2 {
			continue
		}
		t.Name = t.Side + ": " + t.Name
		if t.Server != "" {
			t.Server = t.Side + ": " + t.Server
		}
	}
	for i, c := range comparisons {
		if base := run.Target(c.BaseID); base != nil {
			comparisons[i].Base = base.Name
		}
		if head := run.Target(c.HeadID); head != nil {
			comparisons[i].Head = head.Name
		}
	}
}
