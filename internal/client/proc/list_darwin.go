package proc

import (
	"os"

	"slices"

	"golang.org/x/sys/unix"
)

const zombie = 5 // SZOMB in sys/proc.h

// youngerProcesses returns the running processes that are not older than this one. A single sysctl returns the whole table.
// gopsutil would make several calls per process, and would include zombies.
func youngerProcesses() (table []entry) {
	all, _ := unix.SysctlKinfoProcSlice("kern.proc.all")
	for _, each := range all {
		pid, startTime := int(each.Proc.P_pid), each.Proc.P_starttime.Nano()/int64(startTimeUnit)
		if startTime >= ownStartTime() && pid != os.Getpid() && each.Proc.P_stat != zombie {
			table = append(table, entry{
				pid: pid, parent: int(each.Eproc.Ppid), group: int(each.Eproc.Pgid), startTime: startTime, name: nameOf(pid),
			})
		}
	}
	return table
}

// Zombies counts the children of the given processes that have exited but have not been waited for.
func Zombies(parents []int) (count int) {
	all, _ := unix.SysctlKinfoProcSlice("kern.proc.all")
	for _, each := range all {
		if each.Proc.P_stat == zombie && slices.Contains(parents, int(each.Eproc.Ppid)) {
			count++
		}
	}
	return count
}
