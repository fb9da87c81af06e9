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

// Zombies counts the children of some processes that have ended, and that nobody has waited for.
func Zombies(parents []int) (count int) {
	eachProcess(func(_ int, _ string, fields procStat) {
		if fields.isDead() && slices.Contains(parents, int(fields.number(statParent))) {
			count++
		}
	})
	return count
}

// Allocated is the memory that a process has written, in RAM or in swap. The files that it has mapped are the system's to drop.
func Allocated(pid int) int64 {
	status := readProc(pid, "status")
	anonymous, _ := sizeIn(status, "RssAnon")
	swapped, _ := sizeIn(status, "VmSwap")
	if anonymous == 0 { // a sandbox's stand-in for the kernel may not tell them apart
		anonymous, _ = sizeIn(status, "VmRSS")
	}
	return anonymous + swapped
}

// Descriptors counts those of a process by what each is open on: a file's name, "socket" or "pipe".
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

// DescriptorLimit is the number of file descriptors that a process may have open.
func DescriptorLimit(pid int) int {
	var limit unix.Rlimit
	if unix.Prlimit(pid, unix.RLIMIT_NOFILE, nil, &limit) != nil {
		return math.MaxInt32
	}
	return int(min(limit.Cur, math.MaxInt32))
}

// InnerPID is the id by which a process knows itself. In a sandbox, that differs from the id that mcpfine sees.
func InnerPID(pid int) int {
	_, rest, _ := strings.Cut(string(readProc(pid, "status")), "\nNSpid:")
	line, _, _ := strings.Cut(rest, "\n")
	for _, id := range strings.Fields(line) {
		pid, _ = strconv.Atoi(id)
	}
	return pid
}
