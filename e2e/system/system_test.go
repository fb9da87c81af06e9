// Package system tests behavior that differs between operating systems, through the built command. It only needs Go.
package system

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/shirou/gopsutil/v4/process"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/client/proc"
	"github.com/mcpfine/mcpfine/internal/testenv"
	"github.com/mcpfine/mcpfine/launcher"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// scratch is like t.TempDir, but does not fail if Go cannot remove the folder, which happens under Wine 8.
func scratch(t *testing.T) string {
	t.Helper()
	dir, err := os.MkdirTemp("", "mcpfine-system")
	testenv.Check(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	return dir
}

func mcpfine(t *testing.T, wantStatus int, args ...string) *record.Run {
	t.Helper()
	out := scratch(t)
	command := exec.Command(testenv.Binary(t, "cmd/mcpfine"), append([]string{args[0], "--out", out}, args[1:]...)...)
	var output bytes.Buffer
	command.Stdout, command.Stderr = &output, &output
	err := command.Run()
	if command.ProcessState.ExitCode() != wantStatus {
		t.Fatalf("mcpfine %q: %v, want status %d\n%s", args, err, wantStatus, &output)
	}
	run, err := record.Read(filepath.Join(out, "run.json"))
	testenv.Check(t, err)
	return run
}

func server(t *testing.T, faults ...string) string {
	return launcher.Join(testenv.Server(t, faults...))
}

func noneAlive(t *testing.T, log string) {
	t.Helper()
	for line := range strings.Lines(testenv.Read(t, log)) {
		pid, _ := strconv.Atoi(strings.Fields(line)[0])
		status, _ := (&process.Process{Pid: int32(pid)}).Status()
		if exists, _ := process.PidExists(int32(pid)); exists && strings.Join(status, "") != process.Zombie {
			t.Errorf("process %d is still running", pid)
		}
	}
}

func TestAServerOnTheGoSDK(t *testing.T) {
	incident := testenv.Binary(t, "servers/go/cmd/incident")
	target := mcpfine(t, 0, "bench", "--runs", "3", incident).Targets[0]
	if len(target.Startup.SamplesMS) != 3 || target.Memory == nil || target.Phases.Shutdown == nil || target.Tools.Tokens != 265 {
		t.Errorf("%+v", target)
	}
	if tools := mcpfine(t, 0, "tokens", "--", incident).Targets[0].Tools; tools.Tokens != 265 {
		t.Errorf("%+v", tools)
	}
	mcpfine(t, 0, "check", incident)
	mcpfine(t, 0, "footprint", incident)
	mcpfine(t, 0, "why", "--runs", "3", incident)
	if load := mcpfine(t, 0, "load", "--duration", "200ms", incident).Targets[0].Load; load.Errors > 0 || load.Requests == 0 {
		t.Errorf("%+v", load)
	}
}

func TestCompare(t *testing.T) {
	mcpfine(t, 0, "compare", "--measure", "tools", server(t), server(t))
	mcpfine(t, 1, "compare", "--measure", "tools", server(t), server(t, "describe="+strings.Repeat("long ", 50)))
	if head := mcpfine(t, 0, "compare", "--runs", "7", "--max-slowdown", "1000%", server(t), server(t)).Targets[1]; head.Startup == nil {
		t.Errorf("%+v", head)
	}
}

func TestAProcessTreeIsMeasuredAndStopped(t *testing.T) {
	log := filepath.ToSlash(filepath.Join(scratch(t), "log"))
	run := mcpfine(t, 0, "bench", "--runs", "2", server(t), server(t, "child=100", "exits-on-eof", "ignore-term", "log="+log))
	alone, tree := run.Targets[0].Memory.MedianBytes, run.Targets[1].Memory.MedianBytes
	if tree-alone < 90e6 {
		t.Errorf("%d bytes without a child, and %d with a child that uses 100 MB", alone, tree)
	}
	if left := mcpfine(t, 0, "tokens", server(t, "child=1", "log="+log)).Targets[0]; !left.HasWarning("leaves-children") {
		t.Errorf("%+v", left.Warnings)
	}
	noneAlive(t, log)
}

func TestALauncherThatIsAScript(t *testing.T) {
	dir, binary := filepath.Join(scratch(t), "with a space"), testenv.Server(t)[0]
	log := filepath.ToSlash(filepath.Join(scratch(t), "log"))
	name, script := "launch", "#!/bin/sh\n'"+binary+"' \"$@\"\nexit\n"
	if runtime.GOOS == "windows" {
		name, script = "launch.cmd", "@echo off\r\n\""+binary+"\" %*\r\n"
	}
	testenv.Check(t, os.Chmod(testenv.Write(t, dir, name, script), 0o755))
	path := "PATH=" + dir
	if runtime.GOOS == "windows" {
		path = "Path=" + dir
	}
	wellBehaved := mcpfine(t, 0, "tokens", "--", filepath.ToSlash(filepath.Join(dir, name)), "tag=a b").Targets[0]
	if len(wellBehaved.Warnings) > 0 {
		t.Errorf("%+v", wellBehaved.Warnings)
	}
	target := mcpfine(t, 0, "bench", "--runs", "2", "--env", path, "--", "launch", "exits-on-eof", "log="+log, "tag=two words").Targets[0]
	if target.Memory.LauncherBytes == 0 && runtime.GOOS != "linux" || !strings.Contains(testenv.Read(t, log), "two words") {
		t.Errorf("%+v, and the server logged %s", target.Memory, testenv.Read(t, log))
	}
	noneAlive(t, log)
}

func TestACrashIsReported(t *testing.T) {
	if failure := mcpfine(t, 3, "tokens", server(t, "crash")).Targets[0].Error; failure.Status != "exit status 3" ||
		!strings.Contains(failure.Stderr, "fatal") {
		t.Errorf("%+v", failure)
	}
}

func TestAServerOverHTTP(t *testing.T) {
	suite := "targets: [{command: [" + strconv.Quote(testenv.Server(t)[0]) + ", http], url: 'http://127.0.0.1:{port}/mcp', " +
		"measure: [startup, tokens, load], load: {duration: 200ms}}]"
	mcpfine(t, 0, "suite", "--runs", "3", testenv.Write(t, scratch(t), "suite.yaml", suite))
}

func TestAFastCallHasANonzeroLatency(t *testing.T) {
	for _, ms := range mcpfine(t, 0, "session", "--runs", "3", "--call", "count", "--repeat", "10", server(t)).Targets[0].Session.Steps {
		if ms.Latency.MinMS <= 0 {
			t.Fatalf("%+v", ms.Latency)
		}
	}
}

func TestAShellGetsItsLineAsTyped(t *testing.T) {
	dir := scratch(t)
	command := proc.Shell(`echo done > "two words.txt"`)
	command.Dir = dir
	_, err := proc.Run(t.Context(), command)
	testenv.Check(t, err)
	if got := testenv.Read(t, dir, "two words.txt"); !strings.HasPrefix(got, "done") {
		t.Error(got)
	}
}
