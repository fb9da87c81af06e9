//go:build !linux

package sandbox

import (
	"os"
	"runtime"

	"github.com/mcpfine/mcpfine/launcher/sandbox/internal/supervisor"
)

func methods(bool) []string {
	if runtime.GOOS == "darwin" {
		return []string{supervisor.Seatbelt}
	}
	return nil
}

func ownExecutable() (string, error) { return os.Executable() }

func howToEnable() string {
	return "macOS cannot nest sandboxes, so run mcpfine from a terminal that is not sandboxed"
}
