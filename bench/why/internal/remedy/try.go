// Package remedy tries changes that might shorten a server's start. Each edit is made to a copy of the project, and timed against
// another copy that has none.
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
	"github.com/mcpfine/mcpfine/bench/why/internal/workshop"
	"github.com/mcpfine/mcpfine/internal/quiet"
	"github.com/mcpfine/mcpfine/internal/secret"
	"github.com/mcpfine/mcpfine/launcher"
)

// Subject is a server that has been profiled.
type Subject struct {
	*workshop.Project
	Target   *launcher.Target
	Protocol *record.Protocol
	// StartMS is its start-up, and Costs the milliseconds of each file.
	StartMS float64
	Costs   map[string]float64
	// Calls must have the same answers after a change.
	Calls []script.Call
	// NoSandbox says why no edit can be tried. It is nil if edits can be tried.
	NoSandbox error
}

// lab is a subject, with what its trials share.
type lab struct {
	Subject
	// listing is what the user's own command says about itself.
	listing       *behavior.Baseline
	unchanged     func() (*unchangedCopy, error)
	plannedBundle func() (*bundle.Plan, error)
	worthMoving   func() ([]move, error)
	entryModule   func() (*jssource.Module, error)
	lines         map[string][]string
}

// unchangedCopy is what every edit is compared with.
type unchangedCopy struct {
	target *launcher.Target
	*behavior.Baseline
}

// trial is a changed server, and the one to hold it against. One without edits changes only how the server is started.
type trial struct {
	target, against *launcher.Target
	edits           workshop.Edits
	how             []string
	result          *record.Remedy
}

// notTried is a reason that lies with this machine or this project's form, and noGain one that needs no timing.
type (
	notTried string
	noGain   string
)

func (e notTried) Error() string { return string(e) }
func (e noGain) Error() string   { return string(e) }

// Try adds to a profile each remedy that applies. The patch is of the best set of edits that was proven, if any was.
func Try(ctx context.Context, subject Subject, r Race, why *record.Why) (patch *record.Patch, err error) {
	l := &lab{Subject: subject, lines: map[string][]string{}}
	l.unchanged = sync.OnceValues(func() (*unchangedCopy, error) { return l.copyUnchanged(ctx) })
	l.plannedBundle = sync.OnceValues(l.planBundle)
	l.entryModule = sync.OnceValues(func() (*jssource.Module, error) { return jssource.Analyze(l.Entry, workshop.Read(l.Entry)) })
	l.worthMoving = sync.OnceValues(func() ([]move, error) { return l.findMoves(ctx) })
	var results []*record.Remedy
	var trials []*trial
	quiet.Beside(ctx, func() {
		for _, remedy := range remedies {
			if remedy.edits && l.NoSandbox != nil || !remedy.applies(l) || ctx.Err() != nil {
				continue
			}
			if l.listing == nil {
				l.listing, err = behavior.Record(ctx, behavior.Server{Target: l.Target}, l.Protocol.Era, nil)
			}
			if err != nil {
				return
			}
			r.Progress("preparing: "+remedy.title, 0, 0)
			t := l.prepare(ctx, remedy)
			results = append(results, t.result)
			if t.result.Outcome == "" {
				trials = append(trials, t)
			}
		}
	})
	r.protocol = l.Protocol
	winner := r.run(ctx, trials)
	for _, result := range results {
		if ctx.Err() == nil || result.SavesMS != nil { // a trial that was cut short has not failed
			why.Remedies = append(why.Remedies, *result)
		}
	}
	why.Trials = len(trials)
	if winner == nil {
		return nil, err
	}
	return &record.Patch{Remedy: winner.result.ID, Files: l.Names(winner.edits), Diff: l.Diff(winner.edits), Unchecked: l.unchecked()}, err
}

func (l *lab) prepare(ctx context.Context, r remedy) *trial {
	t, err := r.prepare(l, ctx)
	t.result = &record.Remedy{ID: r.id, Title: r.title, How: secret.Only(l.Direct.AllSecrets()).Text(strings.Join(t.how, "\n"))}
	t.result.Files = l.Names(t.edits)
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

func (l *lab) copyUnchanged(ctx context.Context) (*unchangedCopy, error) {
	c, baseline, err := l.Baseline(ctx, l.listing, l.Protocol.Era, l.Calls)
	if err != nil {
		return nil, notTried(err.Error())
	}
	return &unchangedCopy{c.Target(), baseline}, nil
}

// tryOnACopy gives a trial with edits its two targets. finish, if set, completes the copy, and env is for its build.
func (l *lab) tryOnACopy(ctx context.Context, t *trial, finish func(*workshop.Copy) error, env ...string) error {
	unchanged, err := l.unchanged()
	if err != nil {
		return err
	}
	c, err := l.Copy(ctx, t.edits, env...)
	if err == nil && finish != nil {
		err = finish(c)
	}
	if err != nil {
		return err
	}
	t.target, t.against = c.Target(), unchanged.target
	return unchanged.Check(ctx, c.Server())
}

// unchecked says what the verification of a patch has covered.
func (l *lab) unchecked() string {
	unchanged, _ := l.unchanged()
	if l.Build == "" {
		return "The tool list is unchanged. " + unchanged.Coverage() + " Your build and your tests were not run."
	}
	return "The tool list is unchanged. " + unchanged.Coverage() + " Your build passed, and nothing else was run."
}
