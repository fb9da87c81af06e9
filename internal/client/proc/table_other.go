//go:build !linux

package proc

import (
	"os"
	"strings"
	"sync"
	"time"

	"github.com/shirou/gopsutil/v4/process"
)

const birthUnit = time.Millisecond

func handle(pid int) *process.Process { return &process.Process{Pid: int32(pid)} }

var ownBirth = sync.OnceValue(func() int64 {
	born, _ := handle(os.Getpid()).CreateTime()
	return born
})

func nameOf(pid int) string {
	if argv, err := handle(pid).CmdlineSlice(); err == nil && len(argv) > 0 && strings.HasPrefix(argv[0], "npm") {
		return argv[0] // npm is a node process that renames itself
	}
	name, _ := handle(pid).Name()
	return name
}

func environment(pid int) []string {
	variables, _ := handle(pid).Environ()
	return variables
}

func usageOf(pid int) (resident int64, cpu time.Duration) {
	if memory, err := handle(pid).MemoryInfo(); err == nil {
		resident = int64(memory.RSS)
	}
	if times, err := handle(pid).Times(); err == nil {
		cpu = time.Duration((times.User + times.System) * float64(time.Second))
	}
	return resident, cpu
}

func nap(length time.Duration) { time.Sleep(length) }
