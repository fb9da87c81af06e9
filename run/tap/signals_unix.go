//go:build unix

package tap

import (
	"fmt"
	"os"
	"syscall"
)

// SIGPIPE is caught so that writing to a host that has exited returns an error instead of killing tap.
const brokenPipe = syscall.SIGPIPE

var relayedSignals = []os.Signal{
	syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT, syscall.SIGUSR1, syscall.SIGUSR2, brokenPipe,
}

// ExitLike kills this process with the signal that killed the server, if any. Otherwise it returns the server's exit code.
func ExitLike(state *os.ProcessState) int {
	status, _ := state.Sys().(syscall.WaitStatus)
	if !status.Signaled() {
		return state.ExitCode()
	}
	// The Go runtime keeps its own handlers for some signals, so replace this process with a shell that raises the signal.
	_ = syscall.Exec("/bin/sh", []string{"sh", "-c", fmt.Sprintf("ulimit -c 0; kill -%d $$", status.Signal())}, nil)
	return 128 + int(status.Signal())
}
