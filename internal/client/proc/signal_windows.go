package proc

import (
	"os"
	"syscall"
)

func sysProcAttr() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}

// groupOf returns -1, because Windows does not report a process's group.
func groupOf(int) int { return -1 }

// terminate kills the process, because Windows has no SIGTERM.
func terminate(e entry) { kill(e) }

// kill opens a handle first, which keeps the pid from being reused, and then checks that it is still the same process.
func kill(e entry) {
	process, err := os.FindProcess(e.pid)
	if err != nil {
		return
	}
	defer process.Release()
	if startTime, err := handle(e.pid).CreateTime(); err == nil && startTime == e.startTime {
		_ = process.Kill()
	}
}
