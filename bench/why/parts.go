package why

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/bench/why/internal/trace"
)

// typical averages the middle half of the launches. Unlike medians, means of parts add up.
func typical(launches []*trace.Launch) map[trace.Use]float64 {
	slices.SortFunc(launches, func(a, b *trace.Launch) int { return cmp.Compare(a.TotalMS, b.TotalMS) })
	middle := launches[len(launches)/4 : len(launches)-len(launches)/4]
	uses := map[trace.Use]float64{}
	for _, launch := range middle {
		for use, ms := range launch.Uses {
			uses[use] += ms / float64(len(middle))
		}
	}
	return uses
}

// fit makes the uses sum to the start-up. The excess comes first out of the work that the profiler slows, within what
// a profiler can explain. What remains is noise, and is spread over all work. A wait is as long with a profiler as without.
func fit(uses map[trace.Use]float64, totalMS float64) map[trace.Use]float64 {
	const mostShrunk = 0.6
	fitted := maps.Clone(uses)
	scale := func(chosen func(trace.Use) bool, least, most float64) {
		var inside, outside float64
		for use, ms := range fitted {
			if chosen(use) {
				inside += ms
			} else {
				outside += ms
			}
		}
		for use := range fitted {
			if chosen(use) && inside > 0 {
				fitted[use] *= max(least, min(most, (totalMS-outside)/inside))
			}
		}
	}
	scale(func(use trace.Use) bool { return use.Slowed }, mostShrunk, 1)
	scale(func(use trace.Use) bool { return use.Kind != record.PartWaiting }, mostShrunk, 1/mostShrunk)
	scale(func(trace.Use) bool { return true }, 0, math.Inf(1))
	return fitted
}

// inOrder lists uses from the longest, so that sums and ties come out the same every time.
func inOrder(uses map[trace.Use]float64) []trace.Use {
	return slices.SortedFunc(maps.Keys(uses), func(a, b trace.Use) int {
		return cmp.Or(cmp.Compare(uses[b], uses[a]), strings.Compare(a.File, b.File), strings.Compare(a.Name, b.Name))
	})
}

func parts(survey *trace.Survey, uses map[trace.Use]float64) (all []record.StartPart) {
	index := map[trace.Part]int{}
	partOf := func(p trace.Part) *record.StartPart {
		if _, known := index[p]; !known {
			index[p], all = len(all), append(all, record.StartPart{Name: p.Name, Kind: p.Kind})
		}
		return &all[index[p]]
	}
	for _, use := range inOrder(uses) {
		part, ms := partOf(use.Part), uses[use]
		part.MS += ms
		switch use.Step {
		case trace.Finding:
			part.FindingMS += ms
		case trace.Reading:
			part.ReadingMS += ms
		case trace.Compiling:
			part.CompilingMS += ms
		}
	}
	for _, byCall := range []bool{false, true} {
		for _, use := range inOrder(uses) {
			if part := partOf(use.Part); part.Via == "" && byCall == (use.Place != "") {
				part.Via = via(survey, use)
			}
		}
	}
	for _, file := range slices.Concat(survey.Files(), survey.BundledFiles()) {
		if i, timed := index[survey.Owner(file)]; timed {
			all[i].Files++
		}
	}
	slices.SortStableFunc(all, func(a, b record.StartPart) int { return cmp.Compare(b.MS, a.MS) })
	return all
}

// via is how the start came to a use. A part takes that of its longest import, or else of its longest call.
func via(survey *trace.Survey, use trace.Use) string {
	switch {
	case use.Kind == record.PartWaiting:
		return use.Place
	case use.Kind == record.PartPackage && use.Place != "":
		return use.Place + " > " + use.Name
	case use.Kind == record.PartPackage || use.Kind == record.PartOwn:
		return survey.Via(use.File)
	}
	return ""
}

func loadedPackages(survey *trace.Survey) (packages, files int) {
	names := map[string]bool{}
	for _, file := range survey.Files() {
		if owner := survey.Owner(file); owner.Kind == record.PartPackage {
			names[owner.Name] = true
			files++
		}
	}
	return len(names), files
}
