package trace

import (
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/show"
)

// timeline gives each moment of a profile to a part. Its times are on the profiled process's clock.
type timeline struct {
	*Survey
	launch               *Launch
	from, replied, until float64
}

// frame is one function on a stack.
type frame struct {
	Name, File string
	Line       int
}

// activity is what a process was doing at some moment.
type activity struct {
	// file is the one being loaded, and step how far that had got.
	file, step string
	// calls are the functions running within it, from the outermost.
	calls []frame
	idle  bool
}

// spend notes an activity for the part of some time that lies within the start.
func (t *timeline) spend(from, to float64, a activity) {
	from, to = max(from, t.from), min(to, t.until)
	if before := min(to, t.replied) - from; before > 0 {
		t.spendOn(a, false, before)
	}
	if after := to - max(from, t.replied); after > 0 {
		t.spendOn(a, true, after)
	}
}

// use is the one rule of attribution. Loading a package is that package's time, whatever it calls or waits for.
// Other time is waiting, or the protocol's once the server has replied, or that of the package which the author's code called.
func (t *timeline) use(a activity, hasReplied bool) Use {
	use := Use{Part: t.Owner(a.file), File: a.file, Step: a.step, Slowed: true}
	isImport := a.file != "" && a.file != t.Entry
	if a.step != "" || isImport && use.Kind != record.PartOwn {
		return use
	}
	own, called := t.boundary(a.calls)
	if own != nil {
		use.Part, use.Place = t.Owner(own.File), t.Place(own.File, own.Line)
	}
	use.Calls = t.describe(a.calls)
	switch {
	case a.idle:
		use.Part, use.Slowed = waitingPart, false
	case hasReplied && !isImport:
		use.Part, use.File = protocolPart, ""
	case called != nil:
		use.Part = t.Owner(called.File)
	}
	return use
}

// boundary finds the innermost of the author's functions, and the first function of a package within it.
func (t *timeline) boundary(calls []frame) (own, called *frame) {
	for i, call := range calls {
		switch kind := t.Owner(call.File).Kind; {
		case kind == record.PartOwn:
			own, called = &calls[i], nil
		case kind == record.PartPackage && called == nil:
			called = &calls[i]
		}
	}
	return own, called
}

// describe keeps the author's functions, and the first of each package that a stack goes through.
func (t *timeline) describe(calls []frame) string {
	const most = 8
	var lines []string
	var last Part
	for _, call := range calls {
		owner := t.Owner(call.File)
		isNew := owner.Kind == record.PartOwn || owner.Kind == record.PartPackage && owner != last
		if isNew && call.Name != "" && call.Name != "<module>" && len(lines) < most {
			lines = append(lines, owner.Kind+"\t"+show.Inert(call.Name+" in "+t.Place(call.File, 0)))
			last = owner
		}
	}
	return strings.Join(lines, "\n")
}

// Frames is the use's place in a flame graph, from the root.
func (s *Survey) Frames(use Use) (frames []Part) {
	if use.File == "" {
		frames = []Part{use.Part}
	} else {
		chain := s.Chain(use.File)
		for _, i := range chain {
			frames = append(frames, Part{s.Place(i.From, 0), s.Owner(i.From).Kind})
		}
		frames = append(frames, Part{s.Place(use.File, 0), s.Owner(use.File).Kind})
	}
	for call := range strings.Lines(use.Calls) {
		kind, name, _ := strings.Cut(strings.TrimSuffix(call, "\n"), "\t")
		if use.Kind == record.PartProtocol {
			kind = use.Kind
		}
		frames = append(frames, Part{name, kind})
	}
	if use.Step != "" {
		frames = append(frames, Part{"(" + use.Step + ")", use.Kind})
	}
	if use.Part == waitingPart && frames[len(frames)-1] != waitingPart {
		frames = append(frames, waitingPart)
	}
	return slices.DeleteFunc(frames, func(p Part) bool { return p.Name == "" })
}
