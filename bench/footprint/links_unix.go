//go:build unix

package footprint

import (
	"io/fs"
	"syscall"
)

// inodeOf returns a key that identifies a file with several hard links. It returns nil for any other file.
func inodeOf(info fs.FileInfo) any {
	if stat, isKnown := info.Sys().(*syscall.Stat_t); isKnown && stat.Nlink > 1 {
		return [2]any{stat.Dev, stat.Ino}
	}
	return nil
}
