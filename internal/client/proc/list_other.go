//go:build !linux && !darwin

package proc

import (
	"os"

	"github.com/shirou/gopsutil/v4/process"
)

// youngerProcesses returns the running processes that are not older than this one.
func youngerProcesses() (table []entry) {
	pids, _ := process.Pids()
	for _, id := range pids {
		pid := int(id)
		startTime, err := handle(pid).CreateTime()
		if err != nil || startTime < ownStartTime() || pid == os.Getpid() {
			continue
		}
		parent, _ := handle(pid).Ppid()
		table = append(table, entry{pid: pid, parent: int(parent), group: groupOf(pid), startTime: startTime, name: nameOf(pid)})
	}
	return table
}
