//go:build unix

package machine

import (
	"syscall"
	"time"
)

// ownSeconds returns the CPU time of this process, and of the children that it has waited for.
func ownSeconds() (seconds float64, known bool) {
	for _, who := range []int{syscall.RUSAGE_SELF, syscall.RUSAGE_CHILDREN} {
		var usage syscall.Rusage
		if syscall.Getrusage(who, &usage) != nil {
			return 0, false
		}
		seconds += time.Duration(usage.Utime.Nano() + usage.Stime.Nano()).Seconds()
	}
	return seconds, true
}
