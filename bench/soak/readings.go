package soak

import (
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/internal/hook"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/client/proc"
	"github.com/mcpfine/mcpfine/launcher/server"
)

// reading is one figure through a repetition, with the rule that it is held to.
type reading struct {
	curve
	growth
	rule
	// gaveBack is true if most of the growth went once the server was left alone.
	gaveBack bool
}

func (r *reading) leaks() bool { return r != nil && r.isLeak(r.growth) && !r.gaveBack }

// read is nil unless there are enough samples, and each has the figure.
func (r *repetition) read(figure func(record.SoakSample) *float64, by rule) *reading {
	var c curve
	for _, sample := range r.Samples {
		held := figure(sample)
		if held == nil {
			return nil
		}
		c.counts, c.held = append(c.counts, float64(sample.Count)), append(c.held, *held)
	}
	if len(c.counts) < fewestSamples {
		return nil
	}
	by.cycle = r.cycle
	read := &reading{curve: c, growth: c.growth(), rule: by}
	if r.rested != nil && figure(*r.rested) != nil {
		read.gaveBack = r.expired || c.held[len(c.held)-1]-*figure(*r.rested) > read.total()/2
	}
	return read
}

func number[N int | int64](n *N) *float64 {
	if n == nil {
		return nil
	}
	return new(float64(*n))
}

// leastInAHeap is above the 5 to 12 bytes a call that V8 keeps for itself as it warms up.
const leastInAHeap = 32

func (r *repetition) heap() *reading {
	return r.read(func(s record.SoakSample) *float64 { return number(s.HeapBytes) }, rule{leastRate: leastInAHeap, leastTotal: 256e3})
}

// beyondDoubt is the least growth that nothing has to confirm.
const beyondDoubt = 8e6

// allocated is the memory as the system sees it, which includes garbage.
func (r *repetition) allocated() *reading {
	const arena = 1 << 20
	slack := float64(beyondDoubt)
	for _, process := range r.first {
		slack = max(slack, r.garbageAllowed(process, float64(r.Samples[0].AllocatedBytes)))
	}
	return r.read(func(s record.SoakSample) *float64 { return number(&s.AllocatedBytes) },
		rule{leastRate: leastInAHeap, leastTotal: slack, step: arena})
}

// garbageAllowed is how much a process may lawfully gain before its collector runs, if the server started with so much.
func (r *repetition) garbageAllowed(process proc.Watched, start float64) float64 {
	isOurs := r.gauge != nil
	javaCollectsEarly := strings.HasPrefix(hook.Variable(r.connector.Target, "JAVA_TOOL_OPTIONS"), forJava)
	switch name := strings.TrimSuffix(process.Name, ".exe"); {
	case server.RuntimeOf(name).Name() == "python": // which frees most things at once, and the rest after a quarter more
		return start / 4
	case isOurs && (name == "java" && javaCollectsEarly || r.Runtime != "" &&
		r.gauge.Sees(process.PID)): // their collectors are made to run
		return max(48e6, start)
	case name == "java" || name == "dotnet": // which size their heaps by the machine
		return max(4e9, start)
	case slices.Contains([]string{"node", "MainThread", "bun", "deno"}, name):
		return max(400e6, 4*start)
	}
	return start // Go's heap doubles
}

func (r *repetition) descriptors() *reading {
	return r.read(func(s record.SoakSample) *float64 { return number(s.Descriptors) }, rule{leastTotal: 6, step: 1})
}

func (r *repetition) processes() *reading {
	return r.read(func(s record.SoakSample) *float64 { return number(&s.Processes) }, rule{leastTotal: 4, step: 1})
}

func (r *repetition) readings() []*reading {
	return []*reading{r.heap(), r.allocated(), r.descriptors(), r.processes()}
}

func (r *repetition) growsAnywhere() bool { return slices.ContainsFunc(r.readings(), (*reading).leaks) }

// isInDoubt is true of growth that is no leak yet, and that more work may show to be one.
func (r *repetition) isInDoubt() bool {
	return !r.growsAnywhere() && slices.ContainsFunc(r.readings(), func(read *reading) bool {
		return read != nil && read.rate() >= read.leastRate && read.total() >= read.leastTotal/4
	})
}

func (r *reading) kept(isLeak bool) *record.Kept {
	if r == nil {
		return nil
	}
	kept := &record.Kept{Bytes: r.rate(), IntervalBytes: r.interval(), IsLeak: isLeak}
	if !isLeak {
		kept.SmallestBytes = r.smallestLeak(r.curve)
	}
	return kept
}
