package export

import (
	"errors"
	"io"
	"math"

	"github.com/google/pprof/profile"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/report/section"
)

// Pprof writes the flame graphs as a profile for go tool pprof or speedscope. Each startup and each call is a root frame.
func Pprof(r *section.Run, w io.Writer) error {
	explained := r.Having(section.IsProfiled)
	if len(explained) == 0 {
		return errors.New("this run has no startup profile; create one with: mcpfine why TARGET")
	}
	p := &profileBuilder{locations: map[string]*profile.Location{}}
	p.SampleType = []*profile.ValueType{{Type: "wall", Unit: "nanoseconds"}}
	for _, t := range explained {
		p.add(record.Frame{Name: t.Name, Within: t.Why.Flame}, nil)
		for _, call := range t.Why.Calls {
			p.add(record.Frame{Name: t.Name + ": call of " + call.Tool, Within: call.Flame}, nil)
		}
	}
	return p.Write(w)
}

type profileBuilder struct {
	profile.Profile
	locations map[string]*profile.Location
}

func (p *profileBuilder) add(frame record.Frame, callers []*profile.Location) {
	stack := append([]*profile.Location{p.location(show.Inert(frame.Name))}, callers...)
	own := frame.MS
	for _, inner := range frame.Within {
		own -= inner.MS
		p.add(inner, stack)
	}
	if nanoseconds := int64(math.Round(own * 1e6)); nanoseconds > 0 {
		p.Sample = append(p.Sample, &profile.Sample{Location: stack, Value: []int64{nanoseconds},
			Label: map[string][]string{"kind": {frame.Kind}}})
	}
}

func (p *profileBuilder) location(name string) *profile.Location {
	if p.locations[name] == nil {
		id := uint64(len(p.locations) + 1)
		function := &profile.Function{ID: id, Name: name}
		p.locations[name] = &profile.Location{ID: id, Line: []profile.Line{{Function: function}}}
		p.Function, p.Location = append(p.Function, function), append(p.Location, p.locations[name])
	}
	return p.locations[name]
}
