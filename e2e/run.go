// Package e2e has helpers that run the built command as a user would. The tests are in its subpackages, which run in parallel.
package e2e

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/shirou/gopsutil/v4/process"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/testenv"
)

// SavedRun runs a command that must succeed with --out, and returns the path of its record.
func SavedRun(t *testing.T, args ...string) string {
	t.Helper()
	dir := t.TempDir()
	Run(t, 0, append(args, "--out", dir)...)
	return filepath.Join(dir, "run.json")
}

// Shell runs a script that must succeed, and returns its output.
func Shell(t *testing.T, script string) string {
	t.Helper()
	command := exec.Command("sh", "-ec", script)
	command.Env = append(os.Environ(), "GIT_AUTHOR_NAME=t", "GIT_AUTHOR_EMAIL=t@invalid", "GIT_COMMITTER_NAME=t",
		"GIT_COMMITTER_EMAIL=t@invalid")
	output, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	return string(output)
}

// Result is the output of one mcpfine command.
type Result struct {
	T              *testing.T
	Stdout, Stderr string
}

// Run runs the built command, and stops the test if it exits with another status.
func Run(t *testing.T, wantStatus int, args ...string) Result {
	t.Helper()
	var stdout, stderr bytes.Buffer
	command := exec.Command(testenv.Binary(t, "cmd/mcpfine"), args...)
	command.Stdout, command.Stderr = &stdout, &stderr
	err := command.Run()
	if command.ProcessState.ExitCode() != wantStatus {
		t.Fatalf("mcpfine %q returned %v, want status %d\n%s%s", args, err, wantStatus, &stdout, &stderr)
	}
	return Result{T: t, Stdout: stdout.String(), Stderr: stderr.String()}
}

// Measured runs a command with --format json, and returns its record.
func Measured(t *testing.T, wantStatus int, command string, args ...string) *record.Run {
	t.Helper()
	output := Run(t, wantStatus, append([]string{command, "--format", "json"}, args...)...)
	return ReadRun(t, testenv.Write(t, t.TempDir(), "run.json", output.Stdout))
}

// ReadRun reads the record at the joined path.
func ReadRun(t *testing.T, elements ...string) *record.Run {
	t.Helper()
	run, err := record.Read(filepath.Join(elements...))
	testenv.Check(t, err)
	return run
}

// Shows checks that the output contains each text, however it is padded or wrapped.
func (r Result) Shows(texts ...string) Result {
	r.T.Helper()
	for _, text := range texts {
		if !strings.Contains(strings.Join(strings.Fields(r.Stdout+r.Stderr), " "), text) {
			r.T.Errorf("%q is not in:\n%s%s", text, r.Stdout, r.Stderr)
		}
	}
	return r
}

// Lacks checks that the output contains none of the texts, however it is padded or wrapped.
func (r Result) Lacks(texts ...string) Result {
	r.T.Helper()
	for _, text := range texts {
		if strings.Contains(strings.Join(strings.Fields(r.Stdout+r.Stderr), " "), text) {
			r.T.Errorf("%q is in:\n%s%s", text, r.Stdout, r.Stderr)
		}
	}
	return r
}

// Warned returns the ids of a target's warnings, separated by spaces.
func Warned(target *record.Target) string {
	var ids []string
	for _, warning := range target.Warnings {
		if warning.ID != "busy-machine" { // the machine is usually busy while tests run
			ids = append(ids, warning.ID)
		}
	}
	return strings.Join(ids, " ")
}

// NoneAlive checks that every process in a test server's launch log has exited.
func NoneAlive(t *testing.T, log string) {
	t.Helper()
	for line := range strings.Lines(testenv.Read(t, log)) {
		pid, _ := strconv.Atoi(strings.Fields(line)[0])
		if status, err := (&process.Process{Pid: int32(pid)}).Status(); err == nil && status[0] != process.Zombie {
			t.Errorf("process %d is still running: %v", pid, status)
		}
	}
}

// Eventually waits up to a minute for the condition to be true, and stops the test if it never is.
func Eventually(t *testing.T, what string, condition func() bool) {
	t.Helper()
	Within(t, time.Minute, what, condition)
}

// Within is like Eventually, with a custom timeout. Use it for something that would also happen by itself after a longer time.
func Within(t *testing.T, timeout time.Duration, what string, condition func() bool) {
	t.Helper()
	for deadline := time.Now().Add(timeout); !condition(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("timed out waiting for " + what)
		}
	}
}
