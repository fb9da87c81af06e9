package proc

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

func allProcesses() (table []entry) {
	eachProcess(func(pid int, name string, fields procStat) {
		if !fields.isDead() {
			table = append(table, entryOf(pid, name, fields))
		}
	})
	return table
}

func eachProcess(visit func(pid int, name string, fields procStat)) {
	for _, pid := range listedPIDs() {
		if name, fields := readStat(pid); fields != nil {
			visit(pid, name, fields)
		}
	}
}

// Zombies counts the children of the given processes that have exited but have not been waited for.
func Zombies(parents []int) (count int) {
	eachProcess(func(_ int, _ string, fields procStat) {
		if fields.isDead() && slices.Contains(parents, int(fields.number(statParent))) {
			count++
		}
	})
	return count
}

// Allocated returns a process's anonymous memory, in RAM or in swap. It excludes mapped files, which the kernel can evict.
func Allocated(pid int) int64 {
	status := readProc(pid, "status")
	anonymous, _ := sizeIn(status, "RssAnon")
	swapped, _ := sizeIn(status, "VmSwap")
	if anonymous == 0 { // a sandbox that emulates the kernel may not report RssAnon
		anonymous, _ = sizeIn(status, "VmRSS")
	}
	return anonymous + swapped
}

// Descriptors counts a process's file descriptors by what they refer to: a file name, "socket" or "pipe".
func Descriptors(pid int) (map[string]int, error) {
	folder := "/proc/" + strconv.Itoa(pid) + "/fd/"
	entries, err := os.ReadDir(folder)
	open := map[string]int{}
	for _, descriptor := range entries {
		if target, err := os.Readlink(folder + descriptor.Name()); err == nil {
			kind, _, _ := strings.Cut(strings.TrimPrefix(target, "anon_inode:"), ":[")
			open[filepath.Base(kind)]++
		}
	}
	return open, err
}

// DescriptorLimit returns the number of file descriptors that a process may have open.
func DescriptorLimit(pid int) int {
	var limit unix.Rlimit
	if unix.Prlimit(pid, unix.RLIMIT_NOFILE, nil, &limit) != nil {
		return math.MaxInt32
	}
	return int(min(limit.Cur, math.MaxInt32))
}

// InnerPID returns a process's pid in its own namespace. In a sandbox, that differs from the pid that mcpfine sees.
func InnerPID(pid int) int {
	_, rest, _ := strings.Cut(string(readProc(pid, "status")), "\nNSpid:")
	line, _, _ := strings.Cut(rest, "\n")
	for _, id := range strings.Fields(line) {
		pid, _ = strconv.Atoi(id)
	}
	return pid
}
