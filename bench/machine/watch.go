// Package machine detects conditions that disturb timings: other processes, drift, battery power and throttling.
package machine

import (
	"fmt"
	"io/fs"
	"os"
	"runtime"
	"slices"
	"time"

	"github.com/shirou/gopsutil/v4/cpu"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/warning"
)

// Watch holds the machine's counters from the start of some timed work. It does nothing while that work runs.
type Watch struct {
	system  fs.FS
	started time.Time
	before  counters
}

// counters are cumulative. Times are in seconds.
type counters struct {
	known                        bool
	busy, stolen, own            float64
	cores                        int
	thermalThrottles, quotaStops float64
}

func read(system fs.FS) (c counters) {
	c.thermalThrottles, c.quotaStops = thermalThrottles(system), quotaStops(system)
	each, err := cpu.Times(true)
	c.own, c.known = ownSeconds()
	c.known = c.known && err == nil && len(each) > 0
	c.cores = len(each)
	for _, core := range each {
		c.busy += core.User + core.Nice + core.System
		c.stolen += core.Steal
	}
	return c
}

// Start reads the counters.
func Start() *Watch {
	system := os.DirFS("/")
	return &Watch{system: system, started: time.Now(), before: read(system)}
}

// Stop returns the conditions since Start, and adds a warning to each timed target if the machine was busy.
func (w *Watch) Stop(targets []*record.Target) *record.Conditions {
	var timed []*record.Target
	for _, t := range targets {
		if t.Startup != nil {
			timed = append(timed, t)
		}
	}
	return w.conclude(read(w.system), time.Since(w.started).Seconds(), timed)
}

// The OS counts CPU time in ticks of 10 ms, which is too coarse for a run shorter than this.
const shortestSeconds = 0.25

func (w *Watch) conclude(after counters, seconds float64, timed []*record.Target) *record.Conditions {
	c := &record.Conditions{OnBattery: onBattery(w.system), DriftPercent: drift(timed)}
	if after.thermalThrottles > w.before.thermalThrottles {
		c.Throttled = "heat"
	} else if after.quotaStops-w.before.quotaStops > 0.02*seconds {
		c.Throttled = "quota"
	}
	if !after.known || !w.before.known || seconds < shortestSeconds {
		return c
	}
	busy, stolen := after.busy-w.before.busy, after.stolen-w.before.stolen
	if runtime.GOOS == "linux" && busy > 0 {
		c.StolenPercent = new(100 * stolen / (busy + stolen))
	}
	if slices.ContainsFunc(timed, runsOutsideOurTree) {
		return c
	}
	others := max(0, busy-(after.own-w.before.own)-unreapedSeconds(timed)) / seconds
	c.OtherCores = &others
	if others >= max(0.4, float64(after.cores)/4) {
		for _, t := range timed {
			t.Warn(warning.BusyMachine, fmt.Sprintf("other processes kept %.1f of %d cores busy during the timings, "+
				"which makes the times longer and noisier; stop those processes and measure again", others, after.cores))
		}
	}
	return c
}

// runsOutsideOurTree reports whether mcpfine did not start the server, so that its CPU time would be mistaken for other work.
func runsOutsideOurTree(t *record.Target) bool { return t.Memory == nil }

// unreapedSeconds estimates the CPU time of process trees that had to be killed. No parent waited for them, so ownSeconds misses it.
func unreapedSeconds(timed []*record.Target) (seconds float64) {
	for _, t := range timed {
		wasSignalled := t.HasWarning(warning.IgnoresEOF) || t.HasWarning(warning.LeavesChildren)
		if t.CPU != nil && wasSignalled {
			seconds += t.CPU.MedianMS * float64(len(t.CPU.SamplesMS)+1) / 1000
		}
	}
	return seconds
}
