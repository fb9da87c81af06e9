package calls

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/bench/why/internal/trace"
	"github.com/mcpfine/mcpfine/internal/stat"
	"github.com/mcpfine/mcpfine/launcher/backend"
)

// bucket is what some of a call's time was spent on. Stack is nil unless the server was working.
type bucket struct {
	trace.Part
	*trace.Stack
}

func bucketOf(name, kind string) bucket { return bucket{Part: trace.Part{Name: name, Kind: kind}} }

var (
	waiting = bucketOf("other waiting", record.PartWaiting)
	cpu     = bucketOf("CPU", record.PartCPU)
)

// span is a period during a call.
type span struct {
	from, to time.Time
	bucket
}

func requestName(x backend.Exchange) string {
	_, address, _ := strings.Cut(x.Address(), "://")
	return x.Method + " " + address
}

func (c call) spanOf(x backend.Exchange) span {
	return span{x.Start, cmp.Or(x.End, c.to), bucketOf(requestName(x), record.PartRequest)}
}

// split attributes every moment of a call. A moment in which the server works belongs to that work. Any other moment is shared equally
// by the requests in flight, or else by the running child processes. What remains is other waiting.
func (c call) split(samples []trace.Sample) map[bucket]float64 {
	var spans []span
	for _, s := range samples {
		if s.To.After(c.from) && s.From.Before(c.to) {
			spans = append(spans, span{s.From, s.To, bucket{s.Part, s.Stack}})
		}
	}
	for _, x := range c.requests {
		spans = append(spans, c.spanOf(x))
	}
	for _, process := range c.children {
		spans = append(spans, span{process.from, process.to, bucketOf(process.name, record.PartChild)})
	}
	return divide(c.from, c.to, spans)
}

// precedence ranks the kinds of span. Only those with the lowest rank get a moment's time. Work has rank 0.
var precedence = map[string]int{record.PartGC: -1, record.PartRequest: 1, record.PartChild: 2}

func divide(from, to time.Time, spans []span) map[bucket]float64 {
	// Profiles use the wall clock, so the monotonic readings of the other times are dropped.
	offset := func(t time.Time) time.Duration { return min(max(t.Round(0).Sub(from.Round(0)), 0), to.Sub(from)) }
	slices.SortStableFunc(spans, func(a, b span) int { return cmp.Compare(offset(a.from), offset(b.from)) })
	cuts := []time.Duration{0, to.Sub(from)}
	for _, s := range spans {
		cuts = append(cuts, offset(s.from), offset(s.to))
	}
	slices.Sort(cuts)
	cuts = slices.Compact(cuts)
	times := map[bucket]float64{}
	var open []span
	for i, start := range cuts[:len(cuts)-1] {
		for len(spans) > 0 && offset(spans[0].from) <= start {
			open, spans = append(open, spans[0]), spans[1:]
		}
		open = slices.DeleteFunc(open, func(s span) bool { return offset(s.to) <= start })
		owners := []bucket{waiting}
		for n, s := range open {
			switch best := precedence[owners[0].Kind]; {
			case n == 0 || precedence[s.Kind] < best:
				owners = []bucket{s.bucket}
			case precedence[s.Kind] == best:
				owners = append(owners, s.bucket)
			}
		}
		for _, owner := range owners {
			times[owner] += stat.Milliseconds(cuts[i+1]-start) / float64(len(owners))
		}
	}
	return times
}

// inFlight returns how long at least one of some of the call's requests was in flight, in milliseconds.
func (c call) inFlight(requests []backend.Exchange) float64 {
	var spans []span
	for _, x := range requests {
		spans = append(spans, c.spanOf(x))
	}
	return stat.Milliseconds(c.elapsed()) - divide(c.from, c.to, spans)[waiting]
}

// typical returns the middle half of some calls by their time, in order of that time.
func typical(calls []call) []call {
	sorted := slices.SortedStableFunc(slices.Values(calls), func(a, b call) int { return cmp.Compare(a.elapsed(), b.elapsed()) })
	return sorted[len(sorted)/4 : len(sorted)-len(sorted)/4]
}

func mean(calls []call, of func(call) float64) (average float64) {
	for _, c := range calls {
		average += of(c) / float64(len(calls))
	}
	return average
}

// breakdown returns the mean breakdown of the profiled calls, scaled to add up to totalMS. Requests are scaled to the time that they took
// in the plain calls, because a backend's latency varies and the profiler does not affect it. Everything else fills the rest.
func breakdown(plain, profiled []call, samples []trace.Sample, hasProfiler bool, totalMS float64) map[bucket]float64 {
	times := map[bucket]float64{}
	for _, c := range profiled {
		split := c.split(samples)
		if !hasProfiler {
			split[cpu] = min(stat.Milliseconds(c.cpu), split[waiting])
			split[waiting] -= split[cpu]
		}
		for b, ms := range split {
			times[b] += ms / float64(len(profiled))
		}
	}
	var requests, others float64
	for b, ms := range times {
		if b.Kind == record.PartRequest {
			requests += ms
		} else {
			others += ms
		}
	}
	inFlight := func(c call) float64 { return c.inFlight(c.requests) }
	requestsMS := 0.0
	if requests > 0 {
		requestsMS = min(totalMS, requests*mean(plain, inFlight)/mean(profiled, inFlight))
	}
	for b, ms := range times {
		if b.Kind == record.PartRequest {
			times[b] = ms * requestsMS / requests
		} else if others > 0 {
			times[b] = ms * (totalMS - requestsMS) / others
		}
	}
	if others == 0 {
		times[waiting] = totalMS - requestsMS
	}
	maps.DeleteFunc(times, func(_ bucket, ms float64) bool { return ms <= 0 })
	return times
}

// summarize returns the profile of one named call. The first of the rounds is reported separately.
func summarize(tool string, plain, profiled []call, samples []trace.Sample, hasProfiler bool) record.CallProfile {
	var elapsed []float64
	for _, c := range plain {
		elapsed = append(elapsed, stat.Milliseconds(c.elapsed()))
	}
	p := record.CallProfile{Tool: tool, FirstMS: elapsed[0], MedianMS: stat.Median(elapsed[1:]), Calls: len(plain) - 1}
	p.FirstParts = partsOf(breakdown(plain[:1], profiled[:1], samples, hasProfiler, p.FirstMS))
	middle := typical(plain[1:])
	times := breakdown(middle, typical(profiled[1:]), samples, hasProfiler, p.MedianMS)
	p.Parts, p.Causes = partsOf(times), causes(plain[1:], profiled[1:], times)
	graph := &trace.FlameGraph{}
	for b, ms := range times {
		if b.Stack == nil {
			graph.Add([]trace.Part{b.Part}, ms)
		} else {
			graph.Add(b.Path, ms)
		}
	}
	p.Flame = graph.Frames()
	const mostRequests = 200
	shown := middle[len(middle)/2]
	for _, x := range shown.requests[:min(len(shown.requests), mostRequests)] {
		if x.Start.Before(shown.from) { // the connection was opened in advance
			x.Start = shown.from
		}
		request := x.Record()
		request.StartMS = new(stat.Milliseconds(x.Start.Sub(shown.from)))
		p.Requests = append(p.Requests, request)
	}
	return p
}

// partsOf sums buckets into the record's parts, longest first.
func partsOf(times map[bucket]float64) (parts []record.CallPart) {
	sums, callers := map[trace.Part]float64{}, map[trace.Part]map[string]float64{}
	for b, ms := range times {
		sums[b.Part] += ms
		if callers[b.Part] == nil {
			callers[b.Part] = map[string]float64{}
		}
		if b.Stack != nil && b.Kind == record.PartPackage {
			callers[b.Part][b.Via] += ms
		}
	}
	for part, ms := range sums {
		parts = append(parts, record.CallPart{Kind: part.Kind, Name: part.Name, MS: ms, Via: largest(callers[part])})
	}
	slices.SortFunc(parts, func(a, b record.CallPart) int { return cmp.Or(cmp.Compare(b.MS, a.MS), cmp.Compare(a.Name, b.Name)) })
	return parts
}

// largest returns the key with the largest value, or "" for an empty map.
func largest(times map[string]float64) (name string) {
	for i, key := range slices.Sorted(maps.Keys(times)) {
		if i == 0 || times[key] > times[name] {
			name = key
		}
	}
	return name
}
