// Package remedy tries optimizations that might shorten a server's startup. Each edit is applied to a copy of the project, and timed
// against an unedited copy.
package remedy

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/bench/why/internal/behavior"
	"github.com/mcpfine/mcpfine/bench/why/internal/bundle"
	"github.com/mcpfine/mcpfine/bench/why/internal/jssource"
	"github.com/mcpfine/mcpfine/bench/why/internal/trace"
	"github.com/mcpfine/mcpfine/bench/why/internal/workcopy"
	"github.com/mcpfine/mcpfine/bench/why/label"
	"github.com/mcpfine/mcpfine/internal/quiet"
	"github.com/mcpfine/mcpfine/internal/secret"
	"github.com/mcpfine/mcpfine/launcher"
)

// Subject is a server that has been profiled.
type Subject struct {
	*workcopy.Project
	Target   *launcher.Target
	Protocol *record.Protocol
	// StartMS is the median startup time, and Costs is the time attributed to each file, in milliseconds.
	StartMS float64
	Costs   map[string]float64
	// Calls must have the same effects after a change.
	Calls behavior.Calls
	// Chosen has the ids of the optimizations that the user asked for, if any.
	Chosen []string
	// NoSandbox is the reason why edits cannot be tried, or nil if they can.
	NoSandbox error
}

// optimizer prepares the trials for one subject, and caches the work that they share.
type optimizer struct {
	Subject
	// listing is the version, instructions and tool list of the server when the user's own command starts it.
	listing *behavior.Baseline
	// unchanged has the unedited copies, by whether they were built.
	unchanged     map[bool]func() (*unchangedCopy, error)
	plannedBundle func() (*bundle.Plan, error)
	sources       func() (graph, error)
	worthMoving   func() ([]move, error)
	worthSplit    func() ([]move, error)
	entryModule   func() (*jssource.Module, error)
	mainImporters func() []string
	lines         map[string][]string
	// probed is the copy in which the lazy imports were traced, and probedEdits has its edits. A trial with the same edits reuses it.
	probed      *workcopy.Copy
	probedEdits workcopy.Edits
}

// unchangedCopy is the unedited copy that an edit is compared with.
type unchangedCopy struct {
	*behavior.Baseline
	target      *launcher.Target
	packageSize int64
	isBuilt     bool
}

// trial is a changed server and the baseline to compare it against. A trial without edits only changes how the server is started.
type trial struct {
	target, baseline *launcher.Target
	edits            workcopy.Edits
	how              []string
	// unchanged is the copy that a trial with edits was compared with, and packageSize is the size of the package with the edits.
	unchanged   *unchangedCopy
	packageSize int64
	result      *record.Remedy
}

// notTried is an error for an optimization that this machine or project does not allow. noGain is for one that cannot save any time.
type (
	notTried string
	noGain   string
)

func (e notTried) Error() string { return string(e) }
func (e noGain) Error() string   { return string(e) }

// errRedundant is for a combination that is not worth reporting, because it adds nothing to its parts.
var errRedundant = errors.New("the combination adds nothing to its parts")

func newOptimizer(ctx context.Context, subject Subject) *optimizer {
	o := &optimizer{Subject: subject, lines: map[string][]string{}, unchanged: map[bool]func() (*unchangedCopy, error){}}
	o.plannedBundle = sync.OnceValues(func() (*bundle.Plan, error) { return bundle.New(o.bundleServer()) })
	o.entryModule = sync.OnceValues(func() (*jssource.Module, error) { return jssource.Analyze(o.Entry, workcopy.Read(o.Entry)) })
	o.mainImporters = sync.OnceValue(o.findMainImporters)
	o.sources = sync.OnceValues(o.sourceGraph)
	o.worthMoving = sync.OnceValues(func() ([]move, error) { return o.findMoves(ctx) })
	o.worthSplit = sync.OnceValues(func() ([]move, error) { return o.findSubpaths(ctx) })
	return o
}

// Try tries each optimization that applies, and adds the results to why. It returns the patch for the chosen edits, if they save time.
func Try(ctx context.Context, subject Subject, b Benchmark, why *record.Why) (patch *record.Patch, err error) {
	o := newOptimizer(ctx, subject)
	var all, trials []*trial
	quiet.Shared(ctx, func() { all, err = o.prepareAll(ctx, b.Progress) })
	for _, t := range all {
		if t.result.Outcome == "" {
			trials = append(trials, t)
		}
	}
	b.protocol, b.wantsLast = o.Protocol, o.Chosen != nil
	winner, whyNone := b.run(ctx, trials)
	for _, t := range all {
		if ctx.Err() == nil || t.result.SavesMS != nil { // An interrupted trial is omitted rather than reported as failed.
			why.Remedies = append(why.Remedies, *t.result)
		}
	}
	why.Trials = len(trials)
	if winner == nil && whyNone != "" {
		return &record.Patch{None: whyNone}, err
	}
	if winner == nil {
		return nil, err
	}
	patch = &record.Patch{Remedy: winner.result.ID, Files: o.Names(winner.edits), Diff: o.Diff(winner.edits)}
	patch.ToolsExercised, patch.Unchecked = winner.unchanged.Coverage()
	if winner.unchanged.isBuilt {
		patch.Unchecked += " Your build passed. Your tests were not run."
	} else {
		patch.Unchecked += " Your tests were not run."
	}
	return patch, err
}

// prepareAll returns a trial for each set of changes. An optimization that does not work is left out of the sets that follow.
func (o *optimizer) prepareAll(ctx context.Context, progress func(string, int, int)) (trials []*trial, err error) {
	works, isTried := map[string]bool{}, map[string]bool{"": true}
	for _, set := range o.sets() {
		set = set.only(func(id string) bool {
			doesWork, isKnown := works[id]
			return (doesWork || !isKnown) && (o.applies(id) || slices.Contains(o.Chosen, id))
		})
		lacksPause := set.has(label.DeferBuild) && !set.has(label.PauseGC)
		if isTried[set.id()] || lacksPause || set.editsCode() && o.NoSandbox != nil || ctx.Err() != nil {
			continue
		}
		isTried[set.id()] = true
		if o.listing == nil {
			o.listing, err = behavior.Record(ctx, behavior.Server{Target: o.Target}, o.Protocol.Era, behavior.Calls{})
		}
		if err != nil {
			return nil, err
		}
		progress("checking an optimization: "+label.Optimization(set.id()), 0, 0)
		t := o.prepare(ctx, set)
		if t == nil {
			continue
		}
		for _, id := range set {
			if _, isKnown := works[id]; !isKnown {
				works[id] = t.result.Outcome == ""
			}
		}
		trials = append(trials, t)
	}
	return trials, nil
}

// prepare returns the trial for a set of changes, or nil if the set is redundant. If it cannot be timed, its result has an outcome.
func (o *optimizer) prepare(ctx context.Context, c changes) *trial {
	t, err := trial{}, error(notTried("it does not apply to this server"))
	if len(c.only(o.applies)) == len(c) {
		t, err = o.prepareChanges(ctx, c)
	}
	if errors.Is(err, errRedundant) {
		return nil
	}
	how := secret.Only(o.Direct.AllSecrets()).Text(strings.Join(t.how, "\n"))
	t.result = &record.Remedy{ID: c.id(), Title: label.Optimization(c.id()), How: how, Files: o.Names(t.edits)}
	if err == nil {
		t.result.LinesChanged = workcopy.ChangedLines(t.edits)
		if t.packageSize > 0 {
			t.result.PackageBytes, t.result.AddedBytes = t.unchanged.packageSize, new(t.packageSize-t.unchanged.packageSize)
		}
		return &t
	}
	t.result.Outcome, t.result.Reason = record.RemedyFailed, err.Error()
	if _, skipped := errors.AsType[notTried](err); skipped {
		t.result.Outcome = record.RemedyNotTried
	} else if _, isUnsafe := errors.AsType[bundle.Unsafe](err); isUnsafe {
		t.result.Outcome = record.RemedyNotTried
	} else if _, useless := errors.AsType[noGain](err); useless {
		t.result.Outcome = record.RemedyNoGain
	}
	return &t
}

// unchangedCopyOf returns the unedited copy of a project, which may be the subject's or the one that Rebuilding returns.
func (o *optimizer) unchangedCopyOf(ctx context.Context, project *workcopy.Project) (*unchangedCopy, error) {
	if o.unchanged[project.Builds()] == nil {
		o.unchanged[project.Builds()] = sync.OnceValues(func() (*unchangedCopy, error) {
			c, baseline, err := project.Baseline(ctx, o.listing, o.Protocol.Era, o.Calls)
			if err != nil {
				return nil, notTried(err.Error())
			}
			return &unchangedCopy{baseline, c.Target(), c.PackageSize(), project.Builds()}, nil
		})
	}
	return o.unchanged[project.Builds()]()
}

// rebuilding returns the project in the form that an edit of its sources needs. It fails unless an unedited copy of that form works.
func (o *optimizer) rebuilding(ctx context.Context) (*workcopy.Project, error) {
	project, err := o.Rebuilding()
	if err != nil {
		return nil, notTried(err.Error())
	}
	_, err = o.unchangedCopyOf(ctx, project)
	return project, err
}

// tryOnACopy formats a trial's edits, applies them to a copy, sets the trial's two targets, and checks that the copy behaves the same.
// finish, if set, runs after the copy is built. env has extra variables for the build.
func (o *optimizer) tryOnACopy(ctx context.Context, project *workcopy.Project, t *trial, finish func(*workcopy.Copy) error,
	env ...string) (err error) {
	t.unchanged, err = o.unchangedCopyOf(ctx, project)
	if err != nil {
		return err
	}
	t.edits = o.Formatted(ctx, t.edits)
	c := o.probed
	if !maps.Equal(t.edits, o.probedEdits) {
		c, err = project.Copy(ctx, t.edits, env...)
	}
	if err == nil && finish != nil {
		err = finish(c)
	}
	if err != nil {
		return err
	}
	t.target, t.baseline = c.Target(), t.unchanged.target
	if o.Runtime == trace.Node {
		t.packageSize = c.PackageSize()
	}
	return t.unchanged.Check(ctx, c.Server())
}
