//go:build !linux && !darwin

package proc

import (
	"math"
	"time"

	"github.com/mcpfine/mcpfine/bench/record"
)

// cpuOf returns the CPU time of the process only. These systems do not report the time of children that have exited.
func cpuOf(pid int) time.Duration {
	times, err := handle(pid).Times()
	if err != nil {
		return 0
	}
	return time.Duration((times.User + times.System) * float64(time.Second))
}

const memoryCounted = record.CountedSum

func memoryOf(pid int) int64 {
	memory, err := handle(pid).MemoryInfo()
	if err != nil {
		return 0
	}
	return int64(memory.RSS)
}

// Zombies returns 0, because on Windows a process that has exited only leaves a handle, which Descriptors counts.
func Zombies([]int) int { return 0 }

// DescriptorLimit returns a very large number, because Windows has no practical limit on handles.
func DescriptorLimit(int) int { return math.MaxInt32 }
