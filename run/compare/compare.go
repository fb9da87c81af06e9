// Package compare measures base and head in the same rounds, and passes the results to the gate.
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

// Run compares head with base. If the context is canceled, it returns the results so far.
func Run(ctx context.Context, options bench.Options, base, head Side) (*record.Run, error) {
	if options.Build != "" {
		return nil, errors.New("--build only works with --base-ref; add --base-ref, or remove --build")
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
	// unbuilt is true if the sides are temporary trees in which no build was run.
	unbuilt bool
	commits *record.Commits
}

func newComparison(options bench.Options, base, head Side) (*comparison, error) {
	if options.Shard != nil && (!base.IsSuite || !head.IsSuite) {
		return nil, errors.New("--shard only works with suite files; give a suite file for both base and head")
	}
	base.name, head.name = record.Base, record.Head
	options.FailOnBreaking = options.FailOnBreaking || head.FailOnBreaking
	p, err := plan.New(options, slices.Concat(head.toMeasure(base, options), base.toMeasure(head, options))...)
	if err != nil {
		return nil, err
	}
	// Head was planned first so that its warmup setting takes priority, but base is shown first.
	slices.SortStableFunc(p.Entries, func(a, b *plan.Entry) int { return cmp.Compare(a.Side, b.Side) })
	c := &comparison{base: base, head: head, plan: p}
	c.gate = gate.Options{Limits: options.Limits(), Paired: base.isLive() && head.isLive(), GateUnpaired: options.GateSaved}
	if c.gate.Paired {
		c.gate.Looks = gate.PlanLooks(p.Outline(), p.Runs)
	}
	return c, errors.Join(c.checkEncodings(), c.checkRounds())
}

// checkRounds rejects a value of --runs that is too low for some test to detect a regression of any size.
func (c *comparison) checkRounds() error {
	if c.plan.Runs == 0 || !c.gate.Paired && !c.gate.GateUnpaired {
		return nil
	}
	base, head := c.join(engine.Preview(c.plan))
	least := 0
	for measurement, looks := range gate.PlanLooks(c.plan.Outline(), c.plan.Runs) {
		if looks > 1 { // --runs does not set this measurement's rounds
			continue
		}
		extraTests := 0
		if measurement == bench.MeasureSession {
			extraTests = c.firstCallTests()
		}
		least = max(least, gate.MinRounds(base, head, c.gate, measurement, extraTests))
	}
	if c.plan.Runs < least {
		return fmt.Errorf("--runs %d is too few to detect a slowdown in this comparison; use --runs %d or more, omit --runs, "+
			"or skip timing with --measure tools", c.plan.Runs, least)
	}
	return nil
}

// firstCallTests returns the number of first-call times that will be tested: one for each tool that each head target calls.
// These metrics do not exist until a session has run, so a preview of the targets does not include them.
func (c *comparison) firstCallTests() (count int) {
	for _, entry := range c.plan.Entries {
		if entry.Side != record.Head || !entry.Wants(bench.MeasureSession) {
			continue
		}
		tools := map[string]bool{}
		for _, call := range entry.Calls {
			tools[call.Tool] = true
		}
		single := *c.plan
		single.Entries = []*plan.Entry{entry}
		count += len(tools) * len(engine.Preview(&single).Targets)
	}
	return count
}

// slower returns the ids of the pairs that have a regression which a startup profile may explain.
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

// encoding returns the token encoding of this run if it counts tokens, and otherwise the encoding of a saved side.
func (c *comparison) encoding() string {
	if c.plan.Outline().Measures(bench.MeasureTools, bench.MeasureCalls, bench.MeasureCheck, bench.MeasureLoad) {
		return c.plan.Encoding
	}
	return cmp.Or(c.base.savedEncoding(), c.head.savedEncoding())
}

func (c *comparison) checkEncodings() error {
	for _, side := range []Side{c.base, c.head} {
		if saved := side.savedEncoding(); saved != "" && saved != c.encoding() {
			return fmt.Errorf("%s counts tokens in %s, but the other side uses %s; use --encoding to make them match",
				side.name, saved, c.encoding())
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
	compareSoFar := func() gate.Result { return gate.Compare(c.base.targets(e.Record), c.head.targets(e.Record), c.gate) }
	e.Measure(ctx, gate.StoppingRules(c.gate.Looks, c.plan.Runs, compareSoFar))
	if c.gate.Paired {
		e.Explain(ctx, slower(compareSoFar().Comparisons))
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
	if c.plan.Shard != nil { // a shard may have no targets
		comparisons = slices.DeleteFunc(comparisons, func(c record.Comparison) bool { return c.BaseID == "" && c.HeadID == "" })
	}
	disambiguate(run, comparisons)
	gate.Qualify(ctx, run, comparisons, c.plan.Options)
	gate.Evaluate(run, comparisons)
	return run, nil
}

func (c *comparison) outline() bench.Outline {
	preview := engine.Preview(c.plan)
	c.join(preview)
	disambiguate(preview, nil)
	outline := c.plan.Outline()
	outline.Targets = preview.Targets
	outline.HasSavedRun = c.base.Saved != nil || c.head.Saved != nil
	return outline
}

// join sets a run's targets to those of both sides, including saved ones, and returns each side's targets.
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
				refusal.Note(target, refusal.InToolList(target))
			}
		}
	}
	run.Targets = append(append([]*record.Target{}, base...), head...)
	return base, head
}

// pickedBy returns the saved targets whose names the other side also has, or all of them if no name matches. The user
// asked about only those targets, so the others must not be reported as missing.
func pickedBy(named, saved []*record.Target) []*record.Target {
	var picked []*record.Target
	for _, t := range saved {
		if slices.ContainsFunc(named, func(n *record.Target) bool { return n.Name == t.Name }) {
			picked = append(picked, t)
		}
	}
	if len(picked) == 0 {
		return saved
	}
	return picked
}

// disambiguate prefixes "base: " or "head: " to the target names that both sides have.
func disambiguate(run *record.Run, comparisons []record.Comparison) {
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
