package proc

import (
	"bytes"
	"os"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"fmt"

	"golang.org/x/sys/unix"
)

// The parent-death signal covers the one ending that mcpfine cannot handle, its own SIGKILL.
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
	statBorn      = 19
)

// birthUnit is a clock tick, in which /proc gives its times.
const birthUnit = 10 * time.Millisecond

type procStat []string

func (s procStat) number(field int) int64 {
	value, _ := strconv.ParseInt(s[field], 10, 64)
	return value
}

// A zombie with other threads still runs: only its main thread has ended.
func (s procStat) isDead() bool { return s[statState] == "Z" && s.number(statThreads) <= 1 }

func readProc(pid int, name string) []byte {
	data, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/" + name) // empty once the process is gone
	return data
}

func readStat(pid int) (name string, fields procStat) {
	line := readProc(pid, "stat")
	open, closing := bytes.IndexByte(line, '('), bytes.LastIndexByte(line, ')')
	fields = strings.Fields(string(line[closing+1:]))
	if open < 0 || len(fields) <= statBorn {
		return "", nil
	}
	return string(line[open+1 : closing]), fields
}

var ownBirth = sync.OnceValue(func() int64 {
	if _, fields := readStat(os.Getpid()); fields != nil {
		return fields.number(statBorn)
	}
	return 0
})

// elders remembers the processes that are older than this one, so that the table can be read between
// launches without disturbing the next. They are soon forgotten, because ids are reused.
var elders struct {
	sync.Mutex
	pids  map[int]bool
	since time.Time
}

// candidates lists the living processes that could be in the tree of a root. While the kernel has given out no id since the
// root's, that is the root alone. Listing /proc takes long enough to slow the next start of a very quick server.
func candidates(root int) []entry {
	if last, _ := os.ReadFile("/proc/sys/kernel/ns_last_pid"); strings.TrimSpace(string(last)) != strconv.Itoa(root) {
		return youngerProcesses()
	}
	if name, fields := readStat(root); fields != nil && !fields.isDead() {
		return []entry{entryOf(root, name, fields)}
	}
	return nil
}

// youngerProcesses lists the living processes that are not older than this one.
func youngerProcesses() (table []entry) {
	elders.Lock()
	defer elders.Unlock()
	if time.Since(elders.since) > time.Second {
		elders.pids = map[int]bool{os.Getpid(): true}
		elders.since = time.Now()
	}
	for _, pid := range listedPIDs() {
		if elders.pids[pid] {
			continue
		}
		name, fields := readStat(pid)
		switch {
		case fields == nil || fields.isDead():
		case fields.number(statBorn) < ownBirth():
			elders.pids[pid] = true
		default:
			table = append(table, entryOf(pid, name, fields))
		}
	}
	return table
}

func environment(pid int) []string { return strings.Split(string(readProc(pid, "environ")), "\x00") }

// cpuOf reads the process's CPU clock, because the times in stat come in 10 ms ticks. Children that have been waited
// for are known only in ticks.
func cpuOf(pid int) time.Duration {
	var clock unix.Timespec
	_ = unix.ClockGettime(cpuClockOf(pid), &clock)
	cpu := time.Duration(clock.Nano())
	if _, fields := readStat(pid); fields != nil {
		cpu += birthUnit * time.Duration(fields.number(statChildUser)+fields.number(statChildSys))
	}
	return cpu
}

// cpuClockOf builds the id that clock_getcpuclockid(3) would return.
func cpuClockOf(pid int) int32 {
	const schedulerClock = 2
	return int32(^pid<<3 | schedulerClock)
}

func nap(length time.Duration) { _ = unix.Nanosleep(new(unix.NsecToTimespec(int64(length))), nil) }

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
		pid: pid, parent: int(fields.number(statParent)), group: int(fields.number(statGroup)), born: fields.number(statBorn), name: name,
	}
}

// bytesWritten is what a process has passed to write and its relatives. It is 0 if the kernel does not count that.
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
