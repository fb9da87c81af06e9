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

// youngerProcesses lists the living processes that are not older than this one.
func youngerProcesses() (table []entry) {
	pids, _ := process.Pids()
	for _, id := range pids {
		pid := int(id)
		p := handle(pid)
		born, err := p.CreateTime()
		if err != nil || born < ownBirth() || pid == os.Getpid() {
			continue
		}
		parent, _ := p.Ppid()
		name, _ := p.Name()
		if argv, err := p.CmdlineSlice(); err == nil && len(argv) > 0 && strings.HasPrefix(argv[0], "npm") {
			name = argv[0] // npm is a node process that renames itself
		}
		table = append(table, entry{pid: pid, parent: int(parent), group: groupOf(pid), born: born, name: name})
	}
	return table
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
