package tap

import (
	"os"
	"syscall"
)

const brokenPipe = syscall.SIGPIPE

var relayedSignals = []os.Signal{os.Interrupt, syscall.SIGTERM}

// ExitLike returns the server's exit code.
func ExitLike(state *os.ProcessState) int { return state.ExitCode() }
