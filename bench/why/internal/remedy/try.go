// Package remedy tries changes that might shorten a server's start. Each edit is made to a copy of the project, and timed against
// another copy that has none.
package remedy

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"
	"sync"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/bench/script"
	"github.com/mcpfine/mcpfine/bench/why/internal/workshop"
	"github.com/mcpfine/mcpfine/internal/quiet"
	"github.com/mcpfine/mcpfine/internal/secret"
	"github.com/mcpfine/mcpfine/launcher"
	"github.com/mcpfine/mcpfine/launcher/install"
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
	// Installer fetches helpers.
	Installer *install.Installer
}

// lab is a subject, with what its trials share.
type lab struct {
	Subject
	expected      *answers
	unchanged     func() (*launcher.Target, error)
	plannedBundle func() (bundling, error)
	worthMoving   func() ([]move, error)
	lines         map[string][]string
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
	l.unchanged = sync.OnceValues(func() (*launcher.Target, error) { return l.copyUnchanged(ctx) })
	l.plannedBundle = sync.OnceValues(func() (bundling, error) { return l.planBundle(ctx) })
	l.worthMoving = sync.OnceValues(func() ([]move, error) { return l.findMoves(ctx) })
	var results []*record.Remedy
	var trials []*trial
	quiet.Beside(ctx, func() {
		for _, remedy := range remedies {
			if !remedy.applies(l) || ctx.Err() != nil {
				continue
			}
			if l.expected == nil {
				l.expected, err = l.steadyAnswers(ctx)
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
	} else if _, useless := errors.AsType[noGain](err); useless {
		t.result.Outcome = record.RemedyNoGain
	}
	return &t
}

func (l *lab) copyUnchanged(ctx context.Context) (*launcher.Target, error) {
	c, err := l.Copy(ctx, nil)
	if err == nil {
		err = l.check(ctx, c.Target(), c)
	}
	if err != nil {
		return nil, notTried("even in a copy without edits, " + err.Error())
	}
	return c.Target(), nil
}

// tryOnACopy gives a trial with edits its two targets. finish, if set, completes the copy.
func (l *lab) tryOnACopy(ctx context.Context, t *trial, finish func(*workshop.Copy) error) (err error) {
	t.against, err = l.unchanged()
	if err != nil {
		return err
	}
	c, err := l.Copy(ctx, t.edits)
	if err == nil && finish != nil {
		err = finish(c)
	}
	if err != nil {
		return err
	}
	t.target = c.Target()
	return l.check(ctx, t.target, c)
}

// unchecked says what a patch's proof has not exercised.
func (l *lab) unchecked() string {
	called := map[string]bool{}
	for i, call := range l.Calls {
		called[call.Tool] = !l.expected.calls[i].failed
	}
	maps.DeleteFunc(called, func(_ string, worked bool) bool { return !worked })
	text := "It lists the same tools, and none was called"
	if len(called) > 0 {
		text = fmt.Sprintf("It lists the same tools, and the %d of %d that were called answer as before", len(called),
			len(l.expected.tools))
	}
	if l.Build == "" {
		return text + ". Neither your build nor your tests were run."
	}
	return text + ". Your build passed, and nothing else was run."
}
