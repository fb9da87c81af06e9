//go:build !linux

package reaper

// Start does nothing, because only Linux has a reaper.
func Start() {}

// AwaitIdle does nothing.
func AwaitIdle() {}

// Stop does nothing.
func Stop() {}

// Add does nothing.
func Add(int, string) {}

// Remove does nothing.
func Remove(string) {}

// IsReaper returns false, because only Linux has a reaper.
func IsReaper([]string) bool { return false }
