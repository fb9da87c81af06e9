// Package reaper kills the process trees that mcpfine has started, if mcpfine itself is killed with SIGKILL.
//
// The kernel can end a direct child with its parent, but not that child's children. So on Linux mcpfine starts its own executable
// once more, as a process that sleeps until mcpfine has ended.
package reaper
