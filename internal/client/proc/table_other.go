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

// residentIn can only add up the processes, since these systems do not say which pages are shared within a tree.
func residentIn(pids []int) (bytes int64, counted string) {
	for _, pid := range pids {
		bytes += memoryOf(pid)
	}
	return bytes, memoryCounted
}

func nap(length time.Duration) { time.Sleep(length) }

// candidates lists the living processes that could be in the tree of a root.
func candidates(int) []entry { return youngerProcesses() }

// bytesWritten is 0, because these systems count only what reaches a disk.
func bytesWritten(int) int64 { return 0 }

// queuedFor is 0, because these systems do not report time in the run queue.
func queuedFor(int) time.Duration { return 0 }
