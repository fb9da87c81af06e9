// Package remedy tries changes that might shorten a server's start, and measures each against the server as it is.
// The server's own files are never written.
package remedy

import (
	"cmp"
	"context"
	"embed"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/internal/hook"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/bench/script"
	"github.com/mcpfine/mcpfine/bench/startup"
	"github.com/mcpfine/mcpfine/bench/why/internal/trace"
	"github.com/mcpfine/mcpfine/internal/quiet"
	"github.com/mcpfine/mcpfine/internal/secret"
	"github.com/mcpfine/mcpfine/internal/stat"
	"github.com/mcpfine/mcpfine/launcher"
	"github.com/mcpfine/mcpfine/launcher/install"
)

// Subject is a server that has been profiled.
type Subject struct {
	*trace.Survey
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

// lab is a subject, with a temporary folder for its trials.
type lab struct {
	Subject
	hook.Folder
	expected *answers
	bundled  func() (trial, error)
}

// trial is a changed server, and the one to hold it against, which is the direct launch unless it says otherwise.
type trial struct {
	target, against *launcher.Target
	how             []string
}

// notTried is a reason that lies with this machine, and noGain one that needs no timing.
type (
	notTried string
	noGain   string
)

func (e notTried) Error() string { return string(e) }
func (e noGain) Error() string   { return string(e) }

//go:embed hooks/*.*
var hooks embed.FS

// Try prepares each remedy that applies, and times those that leave the server's answers as they were. It also
// returns how many those were.
func Try(ctx context.Context, subject Subject, rounds bench.Rounds) (results []record.Remedy, timed int, err error) {
	l := &lab{Subject: subject}
	applicable := slices.DeleteFunc(slices.Clone(remedies), func(r remedy) bool { return l.Direct == nil || !r.applies(l) })
	if len(applicable) == 0 {
		return nil, 0, nil
	}
	l.Folder, err = hook.Unpack(hooks)
	if err != nil {
		return nil, 0, err
	}
	defer l.Remove()
	l.bundled = sync.OnceValues(func() (trial, error) { return l.makeBundle(ctx) })
	trials := map[int]trial{}
	quiet.Beside(ctx, func() {
		l.expected, err = l.steadyAnswers(ctx)
		for i := 0; i < len(applicable) && err == nil && ctx.Err() == nil; i++ {
			result, ready := l.prepare(ctx, applicable[i])
			results = append(results, result)
			if ready != nil {
				trials[i] = *ready
			}
		}
	})
	starts := l.time(ctx, trials, rounds)
	for i, t := range trials {
		judge(&results[i], starts[t.against], starts[t.target], len(trials))
	}
	if ctx.Err() != nil { // a trial that was cut short has not failed
		results = slices.DeleteFunc(results, func(r record.Remedy) bool { return r.SavesMS == nil })
	}
	return results, len(trials), err
}

func (l *lab) prepare(ctx context.Context, r remedy) (record.Remedy, *trial) {
	t, err := r.prepare(l, ctx)
	if err == nil && !r.ceiling { // a stub can serve no call, and its catalogue has been checked
		err = l.check(ctx, t.target, l.Calls)
	}
	how := secret.Only(l.Direct.AllSecrets()).Text(strings.Join(t.how, "\n"))
	result := record.Remedy{ID: r.id, Title: r.title, Ceiling: r.ceiling, How: how}
	if err == nil {
		t.against = cmp.Or(t.against, l.Direct)
		return result, &t
	}
	result.Outcome, result.Reason = record.RemedyFailed, err.Error()
	if _, skipped := errors.AsType[notTried](err); skipped {
		result.Outcome = record.RemedyNotTried
	} else if _, useless := errors.AsType[noGain](err); useless {
		result.Outcome = record.RemedyNoGain
	}
	return result, nil
}

// time launches all the trials, and what they are held against, in the same rounds.
func (l *lab) time(ctx context.Context, trials map[int]trial, rounds bench.Rounds) map[*launcher.Target]*record.Target {
	timed := map[*launcher.Target]*record.Target{}
	var jobs []*bench.Job
	for _, i := range slices.Sorted(maps.Keys(trials)) {
		for _, target := range []*launcher.Target{trials[i].against, trials[i].target} {
			if timed[target] == nil {
				alone := *target
				alone.Install = nil // or its runtime's empty program would join the rounds
				timed[target] = &record.Target{Protocol: l.Protocol}
				jobs = append(jobs, &bench.Job{Target: &alone, Result: timed[target]})
			}
		}
	}
	if len(jobs) > 0 {
		// However slow the server, one odd round must not hide a saving.
		rounds.Fewest = max(rounds.Fewest, stat.FewestPairs(stat.Alpha95/float64(len(trials)), 1))
		startup.Time(ctx, jobs, rounds)
	}
	return timed
}

// judge calls a saving real if its whole interval is above zero, and it is at least a hundredth of the start.
// The interval allows for the number of trials, or one of many useless remedies would often seem to save.
func judge(r *record.Remedy, before, after *record.Target, trials int) {
	saving := before.Startup.LessAmong(after.Startup, trials)
	switch {
	case after.Error != nil:
		r.Outcome, r.Reason = record.RemedyFailed, "it failed at "+after.Error.Error()
		return
	case saving == nil:
		r.Outcome, r.Reason = record.RemedyNotTried, "no round gave both times"
		return
	case after.Startup.Failed > before.Startup.Failed:
		r.Outcome, r.Reason = record.RemedyFailed, fmt.Sprintf("%d of its launches failed", after.Startup.Failed)
		return
	}
	r.Before, r.After = before.Startup, after.Startup
	r.SavesMS, r.LowMS, r.HighMS = &saving.DifferenceMS, saving.LowMS, saving.HighMS
	r.Outcome = record.RemedyNoGain
	if saving.LowMS == nil {
		r.Reason = fmt.Sprintf("an interval needs --runs %d", stat.FewestPairs(stat.Alpha95/float64(trials), 0))
	} else if *saving.LowMS > 0 && saving.DifferenceMS >= before.Startup.MedianMS/100 {
		r.Outcome = record.RemedySaves
	}
}
