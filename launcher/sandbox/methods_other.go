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
	return "macOS cannot start one sandbox inside another, so run mcpfine from an ordinary terminal"
}
