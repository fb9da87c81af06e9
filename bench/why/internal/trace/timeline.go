package trace

import (
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/show"
)

// timeline attributes each moment of a profile to a part. Its times are on the profiled process's clock.
type timeline struct {
	*Server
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
	// file is the file being loaded, and step is the loading step.
	file, step string
	// calls lists the functions that are running, outermost first.
	calls []frame
	idle  bool
}

// spend records an activity for the part of an interval that falls within startup.
func (t *timeline) spend(from, to float64, a activity) {
	from, to = max(from, t.from), min(to, t.until)
	if before := min(to, t.replied) - from; before > 0 {
		t.spendOn(a, false, before)
	}
	if after := to - max(from, t.replied); after > 0 {
		t.spendOn(a, true, after)
	}
}

// bucket decides where an activity's time is attributed. All time spent loading a dependency belongs to the dependency, whatever it
// calls or waits for. Other time counts as waiting if the process is idle, and as protocol time after the first reply. The rest
// belongs to the dependency that the server's code called, or else to the server's code.
func (t *timeline) bucket(a activity, hasReplied bool) Bucket {
	bucket := Bucket{Part: t.Owner(a.file), File: a.file, Step: a.step, Slowed: true}
	isImport := a.file != "" && a.file != t.Entry
	if a.step != "" || isImport && bucket.Kind != record.PartOwn {
		return bucket
	}
	own, called := t.boundary(a.calls)
	if own != nil {
		bucket.Part, bucket.Place = t.Owner(own.File), t.Place(own.File, own.Line)
	}
	bucket.Calls = t.describe(a.calls)
	switch {
	case a.idle:
		bucket.Part, bucket.Slowed = waitingPart, false
	case hasReplied && !isImport:
		bucket.Part, bucket.File = protocolPart, ""
	case called != nil:
		bucket.Part = t.Owner(called.File)
	}
	return bucket
}

// boundary returns the innermost frame of the server's own code, and the first frame of a dependency that it calls.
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

// describe shortens a stack to the server's own functions and the first function of each dependency, one per line.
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

// Frames returns a bucket's path in the flame graph, starting at the root.
func (s *Server) Frames(bucket Bucket) (frames []Part) {
	if bucket.File == "" {
		frames = []Part{bucket.Part}
	} else {
		chain := s.Chain(bucket.File)
		for _, i := range chain {
			frames = append(frames, Part{s.Place(i.From, 0), s.Owner(i.From).Kind})
		}
		frames = append(frames, Part{s.Place(bucket.File, 0), s.Owner(bucket.File).Kind})
	}
	for call := range strings.Lines(bucket.Calls) {
		kind, name, _ := strings.Cut(strings.TrimSuffix(call, "\n"), "\t")
		if bucket.Kind == record.PartProtocol {
			kind = bucket.Kind
		}
		frames = append(frames, Part{name, kind})
	}
	if bucket.Step != "" {
		frames = append(frames, Part{"(" + bucket.Step + ")", bucket.Kind})
	}
	if bucket.Part == waitingPart && frames[len(frames)-1] != waitingPart {
		frames = append(frames, waitingPart)
	}
	return slices.DeleteFunc(frames, func(p Part) bool { return p.Name == "" })
}
