package proc

import (
	"runtime"
	"strings"
)

// Getenv looks up a variable in a list of NAME=VALUE pairs, as a process would: the last pair counts, and Windows ignores case.
func Getenv(env []string, name string) (value string) {
	for _, pair := range env {
		key, given, _ := strings.Cut(pair, "=")
		if key == name || runtime.GOOS == "windows" && strings.EqualFold(key, name) {
			value = given
		}
	}
	return value
}
