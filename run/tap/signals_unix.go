//go:build unix

package tap

import (
	"fmt"
	"os"
	"syscall"
)

// SIGPIPE is caught so that a host which has gone gives an error and does not end the tap first.
const brokenPipe = syscall.SIGPIPE

var relayedSignals = []os.Signal{
	syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT, syscall.SIGUSR1, syscall.SIGUSR2, brokenPipe,
}

// ExitLike ends this process by the signal that ended the server, if one did, and otherwise returns its status.
func ExitLike(state *os.ProcessState) int {
	status, _ := state.Sys().(syscall.WaitStatus)
	if !status.Signaled() {
		return state.ExitCode()
	}
	// Go's runtime keeps its own handlers for some signals, so a shell takes over and raises it.
	_ = syscall.Exec("/bin/sh", []string{"sh", "-c", fmt.Sprintf("ulimit -c 0; kill -%d $$", status.Signal())}, nil)
	return 128 + int(status.Signal())
}
