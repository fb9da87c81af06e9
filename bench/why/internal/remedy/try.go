// Package remedy tries optimizations that might shorten a server's startup. Each edit is applied to a copy of the project, and timed
// baseline an unedited copy.
package remedy

import (
	"context"
	"errors"
	"strings"
	"sync"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/bench/script"
	"github.com/mcpfine/mcpfine/bench/why/internal/behavior"
	"github.com/mcpfine/mcpfine/bench/why/internal/bundle"
	"github.com/mcpfine/mcpfine/bench/why/internal/jssource"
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
	// Calls must return the same results after a change.
	Calls []script.Call
	// NoSandbox is the reason why edits cannot be tried, or nil if they can.
	NoSandbox error
}

// optimizer prepares the trials for one subject, and caches the work that they share.
type optimizer struct {
	Subject
	// listing is the version, instructions and tool list of the server when the user's own command starts it.
	listing       *behavior.Baseline
	unchanged     func() (*unchangedCopy, error)
	plannedBundle func() (*bundle.Plan, error)
	worthMoving   func() ([]move, error)
	entryModule   func() (*jssource.Module, error)
	lines         map[string][]string
}

// unchangedCopy is the unedited copy that every edit is compared with.
type unchangedCopy struct {
	target *launcher.Target
	*behavior.Baseline
}

// trial is a changed server and the baseline to compare it against. A trial without edits only changes how the server is started.
type trial struct {
	target, baseline *launcher.Target
	edits            workcopy.Edits
	how              []string
	result           *record.Remedy
}

// notTried is an error for an optimization that this machine or project does not allow. noGain is for one that cannot save any time.
type (
	notTried string
	noGain   string
)

func (e notTried) Error() string { return string(e) }
func (e noGain) Error() string   { return string(e) }

// Try tries each optimization that applies, and adds the results to why. It returns the patch for the best verified edits, if any.
func Try(ctx context.Context, subject Subject, b Benchmark, why *record.Why) (patch *record.Patch, err error) {
	o := &optimizer{Subject: subject, lines: map[string][]string{}}
	o.unchanged = sync.OnceValues(func() (*unchangedCopy, error) { return o.copyUnchanged(ctx) })
	o.plannedBundle = sync.OnceValues(o.planBundle)
	o.entryModule = sync.OnceValues(func() (*jssource.Module, error) { return jssource.Analyze(o.Entry, workcopy.Read(o.Entry)) })
	o.worthMoving = sync.OnceValues(func() ([]move, error) { return o.findMoves(ctx) })
	var results []*record.Remedy
	var trials []*trial
	quiet.Shared(ctx, func() {
		for _, remedy := range remedies {
			if remedy.edits && o.NoSandbox != nil || !remedy.applies(o) || ctx.Err() != nil {
				continue
			}
			if o.listing == nil {
				o.listing, err = behavior.Record(ctx, behavior.Server{Target: o.Target}, o.Protocol.Era, nil)
			}
			if err != nil {
				return
			}
			b.Progress("checking an optimization: "+label.Optimization(remedy.id), 0, 0)
			t := o.prepare(ctx, remedy)
			results = append(results, t.result)
			if t.result.Outcome == "" {
				trials = append(trials, t)
			}
		}
	})
	b.protocol = o.Protocol
	winner := b.run(ctx, trials)
	for _, result := range results {
		if ctx.Err() == nil || result.SavesMS != nil { // An interrupted trial is omitted rather than reported as failed.
			why.Remedies = append(why.Remedies, *result)
		}
	}
	why.Trials = len(trials)
	if winner == nil {
		return nil, err
	}
	return &record.Patch{Remedy: winner.result.ID, Files: o.Names(winner.edits), Diff: o.Diff(winner.edits), Unchecked: o.coverage()}, err
}

func (o *optimizer) prepare(ctx context.Context, r remedy) *trial {
	t, err := r.prepare(o, ctx)
	how := secret.Only(o.Direct.AllSecrets()).Text(strings.Join(t.how, "\n"))
	t.result = &record.Remedy{ID: r.id, Title: label.Optimization(r.id), How: how}
	t.result.Files = o.Names(t.edits)
	if err == nil {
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

func (o *optimizer) copyUnchanged(ctx context.Context) (*unchangedCopy, error) {
	c, baseline, err := o.Baseline(ctx, o.listing, o.Protocol.Era, o.Calls)
	if err != nil {
		return nil, notTried(err.Error())
	}
	return &unchangedCopy{c.Target(), baseline}, nil
}

// tryOnACopy applies a trial's edits to a copy, sets the trial's two targets, and checks that the copy behaves the same. finish, if
// set, runs after the copy is built. env has extra variables for the build.
func (o *optimizer) tryOnACopy(ctx context.Context, t *trial, finish func(*workcopy.Copy) error, env ...string) error {
	unchanged, err := o.unchanged()
	if err != nil {
		return err
	}
	c, err := o.Copy(ctx, t.edits, env...)
	if err == nil && finish != nil {
		err = finish(c)
	}
	if err != nil {
		return err
	}
	t.target, t.baseline = c.Target(), unchanged.target
	return unchanged.Check(ctx, c.Server())
}

// coverage describes what was and was not verified about a patch.
func (o *optimizer) coverage() string {
	unchanged, _ := o.unchanged()
	if o.Build == "" {
		return "The tool list is unchanged. " + unchanged.Coverage() + " Your build and your tests were not run."
	}
	return "The tool list is unchanged. " + unchanged.Coverage() + " Your --build command passed, and nothing else was run."
}
