// Package history measures one server at many commits or versions ("points"), and finds the points at which a metric changed
// significantly ("steps").
//
// The rounds over all built points only identify suspects. A step in a noisy metric is reported once the gate's paired test finds it
// again in new rounds, with the gate's error rate shared among all suspects. Many points therefore give no more false alarms than one.
package history

import (
	"context"
	"errors"
	"math/bits"
	"slices"
	"strconv"
	"time"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/launcher/connection"
	"github.com/mcpfine/mcpfine/run/engine"
	"github.com/mcpfine/mcpfine/run/gate"
	"github.com/mcpfine/mcpfine/run/plan"
)

const (
	// A range of up to wholeRange points is measured in full. A longer range starts with firstPoints, and is bisected where they differ.
	wholeRange, firstPoints = 16, 5
	// searchRounds is enough to choose a half, because a wrong choice is detected later.
	searchRounds = 12
	// screeningAlpha is the one-sided error rate at which a change becomes a suspect.
	screeningAlpha = 0.025
)

type point struct {
	record.Point
	// entry is set once the point has been built and has started.
	entry *plan.Entry
	tried bool
}

// search is the state of one history run.
type search struct {
	options bench.Options
	source  plan.Source
	of      string
	points  []*point
	// prepare builds or installs a point, and returns its entry.
	prepare       func(context.Context, *point) (plan.Entry, error)
	abbreviations map[string]string
	tries         int
}

// span is two points with no measured point between them.
type span struct{ from, to *point }

func (s *search) run(ctx context.Context) (*record.Run, error) {
	if err := s.announce(); err != nil {
		return nil, err
	}
	s.tryFirstPoints(ctx)
	const mostPasses = 3
	var run *record.Run
	var suspects []span
	for pass := 1; ; pass++ {
		var err error
		run, err = s.measure(ctx, s.usable(), s.options)
		if err != nil {
			return nil, err
		}
		s.dropFailed(run)
		suspects = s.suspects(run, neighbors(s.usable()))
		if pass == mostPasses || ctx.Err() != nil || !slices.ContainsFunc(suspects, s.canBeHalved) {
			break
		}
		if err := s.bisect(ctx, suspects); err != nil {
			return nil, err
		}
	}
	steps, err := s.confirm(ctx, run, suspects)
	s.finish(ctx, run, steps)
	return run, err
}

// announce validates the options with a one-point plan, and reports that plan to the caller, before anything is built.
func (s *search) announce() error {
	p, err := plan.New(s.options, s.source)
	if err != nil || p.Planned == nil {
		return err
	}
	return p.Planned(p.Outline())
}

func (s *search) tryFirstPoints(ctx context.Context) {
	last := len(s.points) - 1
	if last < wholeRange {
		for _, p := range s.points {
			s.try(ctx, p)
		}
		return
	}
	for i := range firstPoints {
		s.tryNear(ctx, i*last/(firstPoints-1), -1, last+1)
	}
}

// mostTries limits the number of builds, for a range in which every point differs.
func (s *search) mostTries() int { return max(wholeRange, 8*bits.Len(uint(len(s.points)))) }

// tryNear returns a usable point near index and strictly between after and before, or nil. It looks further away after each failure.
func (s *search) tryNear(ctx context.Context, index, after, before int) *point {
	for distance := 0; distance < before-after; distance = max(1, 2*distance) {
		for _, i := range []int{index + distance, index - distance} {
			if i > after && i < before && s.tries < s.mostTries() && s.try(ctx, s.points[i]) {
				return s.points[i]
			}
		}
	}
	return nil
}

// try prepares a point that has not been tried, and reports whether it can be measured.
func (s *search) try(ctx context.Context, p *point) bool {
	if p.tried || ctx.Err() != nil {
		return false
	}
	s.tries++
	entry, err := s.prepare(ctx, p)
	if ctx.Err() != nil {
		return false
	}
	p.tried = true
	if err != nil {
		p.Skipped = err.Error()
		return false
	}
	p.entry = &entry
	return true
}

// usable returns the points that were prepared successfully.
func (s *search) usable() (points []*point) {
	for _, p := range s.points {
		if p.entry != nil {
			points = append(points, p)
		}
	}
	return points
}

func neighbors(points []*point) (spans []span) {
	for i := 1; i < len(points); i++ {
		spans = append(spans, span{points[i-1], points[i]})
	}
	return spans
}

func (s *search) untried(within span) (points []*point) {
	for _, p := range s.points[within.from.Index+1 : within.to.Index] {
		if !p.tried {
			points = append(points, p)
		}
	}
	return points
}

func (s *search) canBeHalved(within span) bool {
	return len(s.untried(within)) > 0 && s.tries < s.mostTries()
}

// bisect halves the spans until each one is between neighboring points or shows no change.
func (s *search) bisect(ctx context.Context, open []span) error {
	for len(open) > 0 && ctx.Err() == nil {
		var halves []span
		for _, whole := range open {
			for s.canBeHalved(whole) && ctx.Err() == nil {
				untried := s.untried(whole)
				if middle := s.tryNear(ctx, untried[len(untried)/2].Index, whole.from.Index, whole.to.Index); middle != nil {
					halves = append(halves, span{whole.from, middle}, span{middle, whole.to})
					break
				}
			}
		}
		if len(halves) == 0 {
			return nil
		}
		brief := s.options
		brief.Runs = searchRounds
		run, err := s.measure(ctx, endsOf(halves), brief)
		if err != nil {
			return err
		}
		open = s.suspects(run, halves)
	}
	return nil
}

func endsOf(spans []span) (points []*point) {
	for _, each := range spans {
		points = append(points, each.from, each.to)
	}
	slices.SortFunc(points, func(a, b *point) int { return a.Index - b.Index })
	return slices.Compact(points)
}

// A point's target is looked up by its index in the range, because its ref may be masked as a secret.
const refLabel, placeLabel = "ref", "point"

// named returns the entry with a point's name and labels, and without its budgets and extra rounds.
func named(entry plan.Entry, p *point) plan.Entry {
	entry.Name, entry.Budgets, entry.FailOnRefusal, entry.MoreRounds = p.Label, nil, false, 0
	entry.Labels = bench.Layered(entry.Labels, map[string]string{refLabel: p.Ref, placeLabel: strconv.Itoa(p.Index)})
	return entry
}

// plan returns a plan that times the points in the same rounds.
func (s *search) plan(points []*point, options bench.Options) (*plan.Plan, error) {
	source := s.source
	source.Entries, options.View = nil, record.ViewHistory
	for _, p := range points {
		entry := named(*p.entry, p)
		entry.Compared = true
		source.Entries = append(source.Entries, entry)
	}
	p, err := plan.New(options, source)
	if err == nil {
		p.Abbreviations = s.abbreviations
	}
	return p, err
}

func (s *search) measure(ctx context.Context, points []*point, options bench.Options) (*record.Run, error) {
	if len(points) == 0 {
		return engine.NewRun(options.Args), nil
	}
	p, err := s.plan(points, options)
	if err != nil {
		return nil, err
	}
	return engine.Run(ctx, p)
}

// probe launches an entry once. It returns the reason why the entry cannot be measured, or nil.
func (s *search) probe(ctx context.Context, entry plan.Entry) *record.Failure {
	entry.Measure, entry.FootprintIfKnown = []string{bench.MeasureTools}, false
	options := s.options
	options.Measure, options.Models, options.Settle = nil, nil, new(time.Duration(0))
	p, err := plan.New(options, plan.Source{Entries: []plan.Entry{entry}})
	if err != nil {
		return &record.Failure{Step: "configure", Message: err.Error()}
	}
	p.Abbreviations = s.abbreviations
	run, err := engine.Run(ctx, p)
	if err != nil {
		return &record.Failure{Step: "configure", Message: err.Error()}
	}
	return run.Targets[0].Error
}

func targetOf(run *record.Run, p *point) *record.Target {
	return run.Targets[slices.IndexFunc(run.Targets, func(t *record.Target) bool { return t.Labels[placeLabel] == strconv.Itoa(p.Index) })]
}

// flawOf explains why a point must be skipped, or returns "". A flawed point could hide a step or create a false one.
func flawOf(t *record.Target) string {
	if tool := t.FailedCall(); t.Session != nil && tool != "" {
		return "returned no result for " + tool
	}
	return gate.Flaw(t)
}

func (s *search) dropFailed(run *record.Run) {
	for _, p := range s.usable() {
		if flaw := flawOf(targetOf(run, p)); flaw != "" {
			p.entry, p.Skipped = nil, "the server "+flaw
		}
	}
	run.Targets = slices.DeleteFunc(run.Targets, func(t *record.Target) bool { return flawOf(t) != "" })
	run.Pair("")
}

func (s *search) finish(ctx context.Context, run *record.Run, steps []record.HistoryStep) {
	run.View = record.ViewHistory
	run.History = &record.History{Of: s.of, Length: len(s.points), TimesCompare: true, Steps: steps}
	for _, p := range s.points {
		if p.entry != nil {
			p.Target = targetOf(run, p).ID
		}
		if p.tried {
			run.History.Points = append(run.History.Points, p.Point)
		}
	}
	masker := connection.NewMasker(engine.SecretsOf(s.options))
	for folder, name := range s.abbreviations {
		masker.Abbreviate(folder, name)
	}
	masker.Scrub(run.History)
	run.Interrupted = ctx.Err() != nil
	gate.Decide(run)
}

// oneServer checks that the source has a single entry, and gives that entry the default measurements of a history if it names none.
func oneServer(source plan.Source, options bench.Options) (plan.Source, error) {
	if len(source.Entries) != 1 || len(source.Entries[0].Launchers) > 1 || len(options.Launchers) > 1 {
		return source, errors.New("history measures one server with one launcher; give a single entry and at most one launcher")
	}
	entry := source.Entries[0]
	if len(entry.Measure) == 0 {
		entry.Measure, entry.FootprintIfKnown = []string{bench.MeasureStartup, bench.MeasureTools}, true
		entry.ByDefault = true
		if len(options.Calls) > 0 || len(entry.Calls) > 0 {
			entry.Measure = append(entry.Measure, bench.MeasureSession)
		}
	}
	source.Entries = []plan.Entry{entry}
	return source, nil
}
