//go:build !linux && !darwin

package proc

import (
	"math"
	"time"

	"github.com/mcpfine/mcpfine/bench/record"
)

// cpuOf is the CPU time of a process alone. These systems do not add that of the children that have ended.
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

// Zombies is 0, because a process that has ended leaves only a handle on Windows, and Descriptors counts those.
func Zombies([]int) int { return 0 }

// DescriptorLimit is not a practical limit on Windows.
func DescriptorLimit(int) int { return math.MaxInt32 }
