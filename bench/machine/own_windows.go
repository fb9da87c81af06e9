package machine

// ownSeconds is unknown on Windows, which keeps no total for a process's children.
func ownSeconds() (seconds float64, known bool) { return 0, false }
