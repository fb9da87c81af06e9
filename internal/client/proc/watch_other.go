//go:build !linux

package proc

import "github.com/shirou/gopsutil/v4/process"

func allProcesses() (table []entry) {
	pids, _ := process.Pids()
	for _, pid := range pids {
		parent, _ := handle(int(pid)).Ppid()
		born, _ := handle(int(pid)).CreateTime()
		name, _ := handle(int(pid)).Name()
		table = append(table, entry{pid: int(pid), parent: int(parent), born: born, name: name})
	}
	return table
}

// Zombies are counted on Linux alone.
func Zombies([]int) int { return 0 }

// Allocated is the resident memory of a process, since these systems do not say how much of that is files.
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
