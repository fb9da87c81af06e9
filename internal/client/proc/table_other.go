//go:build !linux

package proc

import (
	"os"
	"strings"
	"sync"
	"time"

	"github.com/shirou/gopsutil/v4/process"
)

const startTimeUnit = time.Millisecond

func handle(pid int) *process.Process { return &process.Process{Pid: int32(pid)} }

var ownStartTime = sync.OnceValue(func() int64 {
	startTime, _ := handle(os.Getpid()).CreateTime()
	return startTime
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

// residentIn returns the sum over the processes, because these systems do not report which pages are shared.
func residentIn(pids []int) (bytes int64, counted string) {
	for _, pid := range pids {
		bytes += memoryOf(pid)
	}
	return bytes, memoryCounted
}

func preciseSleep(length time.Duration) { time.Sleep(length) }

// candidates returns the running processes that could be in a root's tree.
func candidates(int) []entry { return youngerProcesses() }

// bytesWritten returns 0, because these systems only count writes to disk.
func bytesWritten(int) int64 { return 0 }

// queuedFor returns 0, because these systems do not report time in the run queue.
func queuedFor(int) time.Duration { return 0 }

// idleState returns "", because these systems do not reveal what a thread is waiting for.
func idleState(int, time.Duration) string { return "" }

func mainThreadOf(int, time.Duration) *ThreadUsage { return nil }
