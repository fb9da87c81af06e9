package machine

import (
	"io/fs"
	"path"
	"strconv"
	"strings"
)

// This file reads Linux's /sys and /proc. On other systems the files do not exist, and nothing is reported.

func contentOf(system fs.FS, name string) string {
	text, _ := fs.ReadFile(system, name)
	return strings.TrimSpace(string(text))
}

func onBattery(system fs.FS) bool {
	statuses, _ := fs.Glob(system, "sys/class/power_supply/*/status")
	for _, status := range statuses {
		isAccessory := contentOf(system, path.Join(path.Dir(status), "scope")) == "Device" // such as a mouse
		if contentOf(system, status) == "Discharging" && !isAccessory {
			return true
		}
	}
	return false
}

func thermalThrottles(system fs.FS) (events float64) {
	counts, _ := fs.Glob(system, "sys/devices/system/cpu/cpu*/thermal_throttle/*_throttle_count")
	for _, name := range counts {
		count, _ := strconv.ParseFloat(contentOf(system, name), 64)
		events += count
	}
	return events
}

// quotaStops returns the seconds for which this process's cgroup, such as a container's, has been throttled by its CPU quota.
func quotaStops(system fs.FS) float64 {
	_, group, _ := strings.Cut(contentOf(system, "proc/self/cgroup"), "0::")
	for line := range strings.SplitSeq(contentOf(system, path.Join("sys/fs/cgroup", group, "cpu.stat")), "\n") {
		if text, found := strings.CutPrefix(line, "throttled_usec "); found {
			microseconds, _ := strconv.ParseFloat(text, 64)
			return microseconds / 1e6
		}
	}
	return 0
}
