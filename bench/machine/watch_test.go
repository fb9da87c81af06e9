package machine

import (
	"testing"
	"testing/fstest"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/warning"
)

func timed(pace func(round int) float64) *record.Target {
	var samples []float64
	for round := range 25 {
		samples = append(samples, pace(round)+float64(round*7%5))
	}
	return &record.Target{Startup: record.NewTiming(samples), CPU: record.NewTiming(samples), Memory: &record.Memory{}}
}

func steady(int) float64 { return 400 }

func TestOnlyOtherProcessesMakeAMachineBusy(t *testing.T) {
	signalled, elsewhere := timed(steady), timed(steady)
	signalled.Warn(warning.IgnoresEOF, "")
	elsewhere.Memory = nil
	for name, c := range map[string]struct {
		target             *record.Target
		busy, own, seconds float64
		cores              int
		want               bool
	}{
		"quiet":                          {timed(steady), 15, 14.5, 10, 2, false},
		"one of two cores is busy":       {timed(steady), 20, 10, 10, 2, true},
		"one of sixteen cores is busy":   {timed(steady), 20, 10, 10, 16, false},
		"too short to evaluate":          {timed(steady), 0.2, 0.1, 0.1, 2, false},
		"the server had to be killed":    {signalled, 11, 1, 10, 2, false},
		"the server was already running": {elsewhere, 11, 1, 10, 2, false},
	} {
		before := len(c.target.Warnings)
		w := &Watch{system: fstest.MapFS{}, before: counters{known: true}}
		w.conclude(counters{known: true, busy: c.busy, own: c.own, cores: c.cores}, c.seconds, []*record.Target{c.target})
		if warned := len(c.target.Warnings) > before; warned != c.want {
			t.Errorf("%s: %v", name, c.target.Warnings)
		}
	}
}

func TestDriftIsNotedOnlyWhenItIsLarge(t *testing.T) {
	for perRound, want := range map[float64]bool{0: false, 1: false, 8: true, -8: true} {
		got := drift([]*record.Target{timed(func(round int) float64 { return 400 + perRound*float64(round) })})
		if (got != nil) != want || want && *got*perRound < 0 {
			t.Errorf("%g ms per round: %v", perRound, got)
		}
	}
}

func TestBatteryAndThrottlingAreReadFromLinux(t *testing.T) {
	file := func(text string) *fstest.MapFile { return &fstest.MapFile{Data: []byte(text + "\n")} }
	system := fstest.MapFS{
		"sys/class/power_supply/mouse/status": file("Discharging"),
		"sys/class/power_supply/mouse/scope":  file("Device"),
		"sys/class/power_supply/BAT0/status":  file("Charging"),
		"proc/self/cgroup":                    file("0::/job"),
		"sys/fs/cgroup/job/cpu.stat":          file("nr_throttled 1\nthrottled_usec 1000"),
	}
	w := &Watch{system: system, before: read(system)}
	if c := w.conclude(read(system), 10, nil); c.OnBattery || c.Throttled != "" {
		t.Errorf("%+v", c)
	}
	system["sys/class/power_supply/BAT0/status"] = file("Discharging")
	system["sys/fs/cgroup/job/cpu.stat"] = file("nr_throttled 90\nthrottled_usec 3000000")
	if c := w.conclude(read(system), 10, nil); !c.OnBattery || c.Throttled != "quota" {
		t.Errorf("%+v", c)
	}
	system["sys/devices/system/cpu/cpu1/thermal_throttle/core_throttle_count"] = file("3")
	if c := w.conclude(read(system), 10, nil); c.Throttled != "heat" {
		t.Errorf("%+v", c)
	}
}
