package footprint

import "io/fs"

// inodeOf returns nil, because a folder listing on Windows does not show hard links. Each link is counted as a separate file.
func inodeOf(fs.FileInfo) any { return nil }
