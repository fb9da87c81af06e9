package proc

import (
	"os"

	"slices"

	"golang.org/x/sys/unix"
)

const zombie = 5 // SZOMB in sys/proc.h

// youngerProcesses lists the living processes that are not older than this one. One call gives the whole table,
// where gopsutil would make several for each process, and would count the dead that have not been waited for.
func youngerProcesses() (table []entry) {
	all, _ := unix.SysctlKinfoProcSlice("kern.proc.all")
	for _, each := range all {
		pid, born := int(each.Proc.P_pid), each.Proc.P_starttime.Nano()/int64(birthUnit)
		if born >= ownBirth() && pid != os.Getpid() && each.Proc.P_stat != zombie {
			table = append(table, entry{pid: pid, parent: int(each.Eproc.Ppid), group: int(each.Eproc.Pgid), born: born, name: nameOf(pid)})
		}
	}
	return table
}

// Zombies counts the children of some processes that have ended, and that nobody has waited for.
func Zombies(parents []int) (count int) {
	all, _ := unix.SysctlKinfoProcSlice("kern.proc.all")
	for _, each := range all {
		if each.Proc.P_stat == zombie && slices.Contains(parents, int(each.Eproc.Ppid)) {
			count++
		}
	}
	return count
}
