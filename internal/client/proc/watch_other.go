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
		born, _ := handle(int(pid)).CreateTime()
		name, _ := handle(int(pid)).Name()
		table = append(table, entry{pid: int(pid), parent: int(parent), born: born, name: name})
	}
	return table
}

// Allocated is the memory of a process, as residentIn counts it.
func Allocated(pid int) int64 {
	bytes, _ := residentIn([]int{pid})
	return bytes
}

// Descriptors counts those of a process, or on Windows its handles. What they are open on is not known.
func Descriptors(pid int) (map[string]int, error) {
	count, err := handle(pid).NumFDs()
	return map[string]int{"": int(count)}, err
}

// InnerPID is the id by which a process knows itself. Only on Linux can that differ from the id that mcpfine sees.
func InnerPID(pid int) int { return pid }
