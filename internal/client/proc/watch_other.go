//go:build !linux

package proc

import "github.com/shirou/gopsutil/v4/process"

func allProcesses() (table []entry) {
	pids, _ := process.Pids()
	for _, pid := range pids {
		if memoryOf(int(pid)) == 0 { // a zombie, or another user's process
			continue
		}
		parent, _ := handle(int(pid)).Ppid()
		startTime, _ := handle(int(pid)).CreateTime()
		name, _ := handle(int(pid)).Name()
		table = append(table, entry{pid: int(pid), parent: int(parent), startTime: startTime, name: name})
	}
	return table
}

// Allocated returns the memory of a process, as residentIn counts it.
func Allocated(pid int) int64 {
	bytes, _ := residentIn([]int{pid})
	return bytes
}

// Descriptors counts a process's file descriptors, or its handles on Windows. It does not know what they refer to.
func Descriptors(pid int) (map[string]int, error) {
	count, err := handle(pid).NumFDs()
	return map[string]int{"": int(count)}, err
}

// InnerPID returns the pid unchanged, because only Linux has pid namespaces.
func InnerPID(pid int) int { return pid }
