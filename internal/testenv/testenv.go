// Package testenv provides the programs and data that tests need from outside the Go module, and skips a test if they are missing.
package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"testing"
)

// Shared returns a path inside the folder of external test data that MCPFINE_TESTDATA names.
func Shared(t testing.TB, elements ...string) string {
	t.Helper()
	root := os.Getenv("MCPFINE_TESTDATA")
	if root == "" {
		t.Skip("MCPFINE_TESTDATA is not set")
	}
	return filepath.Join(root, filepath.Join(elements...))
}

// Need skips the test unless the programs are on PATH.
func Need(t testing.TB, programs ...string) {
	t.Helper()
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil {
			t.Skipf("%s is not on PATH", program)
		}
	}
}

// Installs skips a test that downloads packages when -short is given.
func Installs(t testing.TB) {
	t.Helper()
	if testing.Short() {
		t.Skip("installs packages")
	}
}

// Write creates a file, and its folders, and returns its path.
func Write(t testing.TB, dir, name, content string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	Check(t, os.MkdirAll(filepath.Dir(path), 0o755))
	Check(t, os.WriteFile(path, []byte(content), 0o644))
	return path
}

// Read returns a file's text.
func Read(t testing.TB, elements ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(elements...))
	Check(t, err)
	return string(data)
}

// Check fails and stops the test if err is not nil.
func Check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Offline returns a command prefix that disables the network, or nil if this machine does not allow that.
func Offline() []string {
	if exec.Command("unshare", "-n", "true").Run() != nil {
		return nil
	}
	return []string{"unshare", "-n"}
}

// Equal reports an error, without stopping the test, unless two values are deeply equal.
func Equal[T any](t testing.TB, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got\n%+v\nwant\n%+v", got, want)
	}
}
