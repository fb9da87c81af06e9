package proc

import (
	"context"
	"math"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/ebitengine/purego"
	"golang.org/x/sys/unix"

	"github.com/mcpfine/mcpfine/bench/record"
)

// rusage is struct rusage_info_v1 of sys/resource.h. Its times are in ticks of the system's clock.
type rusage struct {
	_                      [16]byte
	user, system           uint64
	_                      [4]uint64
	resident, footprint    uint64
	_                      [2]uint64
	childUser, childSystem uint64
	_                      [4]uint64
}

// procPIDRusage is called directly, because gopsutil leaves out the CPU time of children that have ended.
var procPIDRusage = sync.OnceValue(func() (call func(pid, version int32, into *rusage) int32) {
	purego.RegisterLibFunc(&call, purego.RTLD_DEFAULT, "proc_pid_rusage")
	return call
})

// rusageOf returns zeros if the process cannot be read.
func rusageOf(pid int) (usage rusage) {
	procPIDRusage()(int32(pid), 1, &usage)
	return usage
}

// cpuOf returns the CPU time of a process and of the children that it has waited for.
func cpuOf(pid int) time.Duration {
	ticksPerSecond, err := unix.SysctlUint64("hw.tbfrequency")
	if err != nil {
		return 0
	}
	u := rusageOf(pid)
	return time.Duration(float64(u.user+u.system+u.childUser+u.childSystem) / float64(ticksPerSecond) * float64(time.Second))
}

const memoryCounted = record.CountedFootprint

// memoryOf returns the figure that Activity Monitor shows. Unlike the resident size, it includes pages that macOS has compressed.
func memoryOf(pid int) int64 { return int64(rusageOf(pid).footprint) }

// DescriptorLimit returns the limit on open files that a server inherits, because macOS does not report another process's limit.
func DescriptorLimit(int) int { return inheritedLimit() }

// inheritedLimit asks a child process, because Go raises its own limit but restores the original for children.
var inheritedLimit = sync.OnceValue(func() int {
	output, _ := exec.CommandContext(context.Background(), "/bin/sh", "-c", "ulimit -n").Output()
	if limit, err := strconv.Atoi(strings.TrimSpace(string(output))); err == nil {
		return limit
	}
	return math.MaxInt32
})
