//go:build unix

package footprint

import (
	"io/fs"
	"syscall"
)

// inodeOf identifies a file that has more than one name. It returns nil for any other.
func inodeOf(info fs.FileInfo) any {
	if stat, isKnown := info.Sys().(*syscall.Stat_t); isKnown && stat.Nlink > 1 {
		return [2]any{stat.Dev, stat.Ino}
	}
	return nil
}
