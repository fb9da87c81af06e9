package trace

import (
	"cmp"
	"slices"
)

// pythonSample is a sample of the main thread's stack, starting at the innermost module that was running.
type pythonSample struct {
	At    float64
	Idle  bool
	Stack []frame
}

// readPython attributes a Python profile to buckets. It splits the timeline at every sample, and wherever an import or one of its
// steps begins or ends.
func (t *timeline) readPython(r *report) {
	cuts := []float64{t.from, t.until}
	for _, s := range r.Spans {
		cuts = append(cuts, s.From, s.To)
	}
	for _, sample := range r.Samples {
		cuts = append(cuts, sample.At)
	}
	slices.Sort(cuts)
	spans, samples := spanCursor{ahead: r.Spans}, r.Samples
	for i, to := range cuts[1:] {
		from := cuts[i]
		spans.moveTo(from)
		for len(samples) > 0 && samples[0].At < to {
			samples = samples[1:]
		}
		a := activity{file: cmp.Or(spans.file(), t.Entry), step: spans.step()}
		if len(samples) > 0 && samples[0].isIn(a.file) {
			a.calls, a.idle = samples[0].Stack, samples[0].Idle
		}
		t.spend(from, to, a)
	}
}

func (s pythonSample) isIn(file string) bool {
	return len(s.Stack) > 0 && (s.Stack[0].File == file || file == "")
}

// withSpecifiers fills in the specifier for the first load of each module, from the import statement logged for the same line.
func withSpecifiers(imports []Import) []Import {
	written := map[Import]string{}
	for _, i := range imports {
		if i.Specifier != "" {
			written[Import{From: i.From, Line: i.Line, To: i.To}] = i.Specifier
		}
	}
	for n, i := range imports {
		imports[n].Specifier = cmp.Or(i.Specifier, written[i])
	}
	return imports
}
