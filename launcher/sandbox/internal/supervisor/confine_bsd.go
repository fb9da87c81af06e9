//go:build unix && !linux

package supervisor

// confine has nothing to do on macOS, where the supervisor itself is started inside the sandbox.
func confine(Request) (attached []byte, err error) { return nil, nil }
