package proc

import (
	"bytes"
	"os"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"fmt"

	"golang.org/x/sys/unix"
)

// sysProcAttr sets a parent-death signal, so that the child also dies when mcpfine gets SIGKILL and cannot clean up.
func sysProcAttr() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}

// Positions in /proc/PID/stat, counted from the field after the name.
const (
	statState     = 0
	statParent    = 1
	statGroup     = 2
	statChildUser = 13
	statChildSys  = 14
	statThreads   = 17
	statStartTime = 19
)

// startTimeUnit is one clock tick, the unit of the times in /proc.
const startTimeUnit = 10 * time.Millisecond

type procStat []string

func (s procStat) number(field int) int64 {
	value, _ := strconv.ParseInt(s[field], 10, 64)
	return value
}

// isDead reports whether the process has exited. A zombie with other threads is still running: only its main thread has exited.
func (s procStat) isDead() bool { return s[statState] == "Z" && s.number(statThreads) <= 1 }

func readProc(pid int, name string) []byte {
	data, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/" + name) // empty once the process is gone
	return data
}

func readStat(pid int) (name string, fields procStat) {
	line := readProc(pid, "stat")
	open, closing := bytes.IndexByte(line, '('), bytes.LastIndexByte(line, ')')
	fields = strings.Fields(string(line[closing+1:]))
	if open < 0 || len(fields) <= statStartTime {
		return "", nil
	}
	return string(line[open+1 : closing]), fields
}

var ownStartTime = sync.OnceValue(func() int64 {
	if _, fields := readStat(os.Getpid()); fields != nil {
		return fields.number(statStartTime)
	}
	return 0
})

// olderProcesses caches the pids of processes that are older than this one, so that reading the process table between launches is
// cheap and does not disturb the next launch. The cache expires quickly, because pids are reused.
var olderProcesses struct {
	sync.Mutex
	pids  map[int]bool
	since time.Time
}

// candidates returns the running processes that could be in a root's tree. If the kernel has assigned no pid since the root's, the
// root is the only one. That avoids listing /proc, which takes long enough to slow the next launch of a very fast server.
func candidates(root int) []entry {
	if last, _ := os.ReadFile("/proc/sys/kernel/ns_last_pid"); strings.TrimSpace(string(last)) != strconv.Itoa(root) {
		return youngerProcesses()
	}
	if name, fields := readStat(root); fields != nil && !fields.isDead() {
		return []entry{entryOf(root, name, fields)}
	}
	return nil
}

// youngerProcesses returns the running processes that are not older than this one.
func youngerProcesses() (table []entry) {
	olderProcesses.Lock()
	defer olderProcesses.Unlock()
	if time.Since(olderProcesses.since) > time.Second {
		olderProcesses.pids = map[int]bool{os.Getpid(): true}
		olderProcesses.since = time.Now()
	}
	for _, pid := range listedPIDs() {
		if olderProcesses.pids[pid] {
			continue
		}
		name, fields := readStat(pid)
		switch {
		case fields == nil || fields.isDead():
		case fields.number(statStartTime) < ownStartTime():
			olderProcesses.pids[pid] = true
		default:
			table = append(table, entryOf(pid, name, fields))
		}
	}
	return table
}

func environment(pid int) []string { return strings.Split(string(readProc(pid, "environ")), "\x00") }

// cpuOf returns the CPU time of a process and of the children that it has waited for. It reads the process's CPU clock, because
// the times in stat are in 10 ms ticks. The children's time is only available in ticks.
func cpuOf(pid int) time.Duration {
	var clock unix.Timespec
	_ = unix.ClockGettime(cpuClockOf(pid), &clock)
	cpu := time.Duration(clock.Nano())
	if _, fields := readStat(pid); fields != nil {
		cpu += startTimeUnit * time.Duration(fields.number(statChildUser)+fields.number(statChildSys))
	}
	return cpu
}

// cpuClockOf builds the id that clock_getcpuclockid(3) would return.
func cpuClockOf(pid int) int32 {
	const schedulerClock = 2
	return int32(^pid<<3 | schedulerClock)
}

func preciseSleep(length time.Duration) {
	_ = unix.Nanosleep(new(unix.NsecToTimespec(int64(length))), nil)
}

func listedPIDs() (pids []int) {
	folder, _ := os.Open("/proc")
	defer folder.Close()
	names, _ := folder.Readdirnames(0)
	for _, name := range names {
		if pid, err := strconv.Atoi(name); err == nil {
			pids = append(pids, pid)
		}
	}
	return pids
}

func entryOf(pid int, name string, fields procStat) entry {
	return entry{
		pid:       pid,
		parent:    int(fields.number(statParent)),
		group:     int(fields.number(statGroup)),
		startTime: fields.number(statStartTime),
		name:      name,
	}
}

// bytesWritten returns the bytes that a process has passed to write and similar calls, or 0 if the kernel does not count them.
func bytesWritten(pid int) (written int64) {
	_, counts, _ := bytes.Cut(readProc(pid, "io"), []byte("wchar:"))
	_, _ = fmt.Sscan(string(counts), &written)
	return written
}

// queuedFor sums the time that a process's threads have spent in the run queue.
func queuedFor(pid int) (total time.Duration) {
	threads, _ := os.ReadDir("/proc/" + strconv.Itoa(pid) + "/task")
	for _, thread := range threads {
		var running, queued time.Duration
		_, _ = fmt.Sscan(string(readProc(pid, "task/"+thread.Name()+"/schedstat")), &running, &queued)
		total += queued
	}
	return total
}

// mainThreadOf reads the usage of a process's main thread. The contended time is its run-queue time, without the part that its own tree
// could have caused by occupying every core. treeCPU is the CPU time of that tree.
func mainThreadOf(pid int, treeCPU time.Duration) *ThreadUsage {
	var running, queued time.Duration
	if _, err := fmt.Sscan(string(readProc(pid, "schedstat")), &running, &queued); err != nil {
		return nil
	}
	return &ThreadUsage{CPU: running, Contended: max(0, queued-max(0, treeCPU-running)/time.Duration(runtime.NumCPU()))}
}
