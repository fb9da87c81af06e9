package proc

import (
	"encoding/binary"
	"fmt"
	"os"
	"runtime"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// idleState describes a process whose threads are all blocked, with no timeout that ends within patience. The description changes
// whenever a thread runs. It is "" if a thread is running, or if a timer or a socket could wake the process.
func idleState(pid int, patience time.Duration) (state string) {
	open, err := Descriptors(pid)
	if err != nil || open["socket"]+open["[timerfd]"] > 0 || mayGetATimerSignal(pid) {
		return ""
	}
	threads, _ := os.ReadDir("/proc/" + strconv.Itoa(pid) + "/task")
	for _, thread := range threads {
		folder := "task/" + thread.Name() + "/"
		scheduling := string(readProc(pid, folder+"schedstat"))
		if scheduling == "" || !isBlockedFor(pid, string(readProc(pid, folder+"syscall")), patience) {
			return ""
		}
		state += scheduling
	}
	return state
}

// mayGetATimerSignal reports whether a process has a POSIX timer, or a handler for the signal of alarm and setitimer. Go's runtime
// handles every signal without using those timers, and is recognized by its handler for SIGURG.
func mayGetATimerSignal(pid int) bool {
	var handled uint64
	_, mask, _ := strings.Cut(string(readProc(pid, "status")), "SigCgt:")
	_, _ = fmt.Sscanf(mask, " %x", &handled)
	handles := func(signal unix.Signal) bool { return handled>>(signal-1)&1 == 1 }
	return len(readProc(pid, "timers")) > 0 || handles(unix.SIGALRM) && !handles(unix.SIGURG)
}

// isBlockedFor reports whether a thread's current system call, as /proc shows it, waits for input or for another thread for that long.
func isBlockedFor(pid int, systemCall string, patience time.Duration) bool {
	const epollWaitOnAMD64 = 232
	var number int
	var arguments [4]uint64
	if _, err := fmt.Sscan(systemCall, &number, &arguments[0], &arguments[1], &arguments[2], &arguments[3]); err != nil {
		return false
	}
	switch {
	case number == unix.SYS_EPOLL_PWAIT || number == epollWaitOnAMD64 && runtime.GOARCH == "amd64":
		timeout := time.Duration(int32(arguments[3])) * time.Millisecond
		return timeout < 0 || timeout > patience
	case number == unix.SYS_FUTEX:
		const privateFlag = 128
		hasRelativeTimeout := arguments[1]&^privateFlag == 0 // FUTEX_WAIT, which Go's runtime uses
		return arguments[3] == 0 || hasRelativeTimeout && readTimeout(pid, arguments[3]) > patience
	case number == unix.SYS_READ:
		return arguments[0] == 0
	}
	return number == unix.SYS_WAIT4 || number == unix.SYS_WAITID
}

// readTimeout returns the whole seconds of a timespec in a process's memory, or 0 if it cannot be read.
func readTimeout(pid int, address uint64) time.Duration {
	var seconds [8]byte
	memory, err := os.Open("/proc/" + strconv.Itoa(pid) + "/mem")
	if err != nil {
		return 0
	}
	defer memory.Close()
	_, _ = memory.ReadAt(seconds[:], int64(address))
	return time.Duration(binary.LittleEndian.Uint64(seconds[:])) * time.Second
}
