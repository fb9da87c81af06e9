package compare

import (
	"errors"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/run/plan"
)

// Side is base or head: either something to measure now, or a saved run.
type Side struct {
	plan.Source
	Saved *record.Run

	name string
}

// NewSide returns the side for a source. If the source is a saved run, it reads the file. Any other source is measured later.
func NewSide(source plan.Source) (Side, error) {
	if source.IsSuite || source.Entries[0].Saved == "" {
		return Side{Source: source}, nil
	}
	saved, err := record.Read(source.Entries[0].Saved)
	if errors.Is(err, record.ErrNotARun) {
		return Side{Source: source}, nil
	}
	return Side{Saved: saved}, err
}

// isLive reports whether the side has a server to run. It is false for a saved run and for saved responses.
func (s Side) isLive() bool {
	return slices.ContainsFunc(s.Entries, func(e plan.Entry) bool { return e.Saved == "" })
}

func (s Side) savedEncoding() string {
	if s.Saved == nil {
		return ""
	}
	return s.Saved.Encoding
}

func (s Side) onlySaved(targets []*record.Target) []*record.Target {
	if s.Saved == nil {
		return nil
	}
	return targets
}

func (s Side) hasTimes() bool {
	if s.Saved == nil {
		return s.isLive()
	}
	return slices.ContainsFunc(s.Saved.Targets, func(t *record.Target) bool { return t.Startup != nil })
}

// toMeasure returns the side's part of the plan. By default, startup is not timed if the other side has no timings.
func (s Side) toMeasure(other Side, options bench.Options) []plan.Source {
	if s.Saved != nil {
		return nil
	}
	source := s.Source
	source.Runs = 0 // the gate decides how many rounds it needs
	source.Entries = slices.Clone(source.Entries)
	for i := range source.Entries {
		e := &source.Entries[i]
		e.Side = s.name
		if len(e.Measure) > 0 {
			continue
		}
		e.Measure, e.FootprintIfKnown, e.ByDefault = []string{bench.MeasureTools}, true, len(options.Measure) == 0
		if other.hasTimes() {
			e.Measure = append(e.Measure, bench.MeasureStartup)
		}
		if len(options.Calls) > 0 || e.Found != nil && len(e.Calls) > 0 {
			e.Measure = append(e.Measure, other.costsOfCalls()...)
		}
	}
	return []plan.Source{source}
}

// targets returns the side's targets. If the side is a saved comparison, it returns that comparison's head targets.
func (s Side) targets(measured *record.Run) (targets []*record.Target) {
	if s.Saved == nil {
		for _, t := range measured.Targets {
			if t.Side == s.name {
				targets = append(targets, t)
			}
		}
		return targets
	}
	ids := record.IDs{}
	for _, saved := range s.Saved.Targets {
		if saved.Side == record.Base {
			continue
		}
		t := *saved
		if saved.Side == record.Head {
			t.Name = strings.TrimPrefix(t.Name, record.Head+": ")
			t.Server = strings.TrimPrefix(t.Server, record.Head+": ")
		}
		t.ID, t.Side = ids.New(s.name+" "+t.Name), s.name
		t.FailOnRefusal, t.FromSavedRun = false, true
		t.Labels = bench.Layered(t.Labels, map[string]string{record.LabelSide: s.name})
		targets = append(targets, &t)
	}
	return targets
}

// costsOfCalls returns the measurements to run for --call. If this side is a saved run, session and retained memory are included
// only if that run measured them.
func (s Side) costsOfCalls() []string {
	names := []string{bench.MeasureLoad}
	for _, name := range []string{bench.MeasureSession, bench.MeasureRetained} {
		wasAsked := func(t *record.Target) bool { return slices.Contains(t.Asked, name) }
		if s.Saved == nil || slices.ContainsFunc(s.Saved.Targets, wasAsked) {
			names = append(names, name)
		}
	}
	return names
}
