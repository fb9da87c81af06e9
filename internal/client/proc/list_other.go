//go:build !linux && !darwin

package proc

import (
	"os"

	"github.com/shirou/gopsutil/v4/process"
)

// youngerProcesses lists the living processes that are not older than this one.
func youngerProcesses() (table []entry) {
	pids, _ := process.Pids()
	for _, id := range pids {
		pid := int(id)
		born, err := handle(pid).CreateTime()
		if err != nil || born < ownBirth() || pid == os.Getpid() {
			continue
		}
		parent, _ := handle(pid).Ppid()
		table = append(table, entry{pid: pid, parent: int(parent), group: groupOf(pid), born: born, name: nameOf(pid)})
	}
	return table
}
