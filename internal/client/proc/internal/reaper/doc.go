// Package reaper kills the process trees that mcpfine started, if mcpfine itself is killed with SIGKILL.
//
// The kernel can kill a direct child when its parent dies, but not that child's children. So on Linux, mcpfine starts a second copy
// of its own executable, which sleeps until mcpfine exits.
package reaper
