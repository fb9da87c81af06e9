//go:build unix

package system

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/shirou/gopsutil/v4/process"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/e2e"
	"github.com/mcpfine/mcpfine/internal/testenv"
)

const nobody = 65534

// machine describes the user and the kernel features that mcpfine runs with.
type machine struct {
	asNobody, withoutNamespaces bool
}

func eachMachine(t *testing.T, test func(*testing.T, *target)) {
	for name, m := range map[string]machine{
		"as the current user": {}, "as an ordinary user": {asNobody: true},
		"without namespaces": {withoutNamespaces: true}, "as an ordinary user without namespaces": {true, true},
	} {
		t.Run(name, func(t *testing.T) {
			if m.asNobody && os.Geteuid() != 0 {
				t.Skip("only root can switch users, and the tests already run as an ordinary user")
			}
			if m.withoutNamespaces && runtime.GOOS != "linux" {
				t.Skip("only Linux has namespaces")
			}
			test(t, newTarget(t, m))
		})
	}
}

// target is what a hostile server attacks: a folder, two sockets and a process, all of which belong to the server's user.
type target struct {
	machine
	dir, tcp    string
	connections atomic.Int32
	victim      *exec.Cmd
}

func newTarget(t *testing.T, m machine) *target {
	t.Helper()
	dir, err := os.MkdirTemp("/tmp", "mcpfine-system") // short enough for a socket, and open to any user
	testenv.Check(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	a := &target{machine: m, dir: dir}
	for _, name := range []string{"write", "truncate", "delete", "rename", "chmod", "touch", "link"} {
		testenv.Write(t, dir, "files/"+name, "original")
	}
	programs := []string{"cmd/mcpfine", "internal/testserver"}
	if m.withoutNamespaces {
		programs = append(programs, "internal/testrestrict")
	}
	for _, program := range programs {
		testenv.Check(t, os.Chmod(testenv.Write(t, dir, filepath.Base(program), testenv.Read(t, testenv.Binary(t, program))), 0o755))
	}
	testenv.Check(t, os.Mkdir(dir+"/tmp", 0o755))
	a.tcp = a.listen(t, "tcp", "127.0.0.1:0")
	a.listen(t, "unix", dir+"/files/socket")
	if m.asNobody {
		e2e.Shell(t, fmt.Sprintf("chown -R %d:%[1]d %s", nobody, dir))
	}
	a.victim = a.command("sleep", "600")
	testenv.Check(t, a.victim.Start())
	t.Cleanup(func() { _, _ = a.victim.Process.Kill(), a.victim.Wait() })
	return a
}

func (a *target) listen(t *testing.T, network, address string) string {
	t.Helper()
	listener, err := net.Listen(network, address)
	testenv.Check(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for connection, err := listener.Accept(); err == nil; connection, err = listener.Accept() {
			a.connections.Add(1)
			_ = connection.Close()
		}
	}()
	return listener.Addr().String()
}

func (a *target) command(argv ...string) *exec.Cmd {
	command := exec.Command(argv[0], argv[1:]...)
	command.Dir, command.Env = a.dir, append(os.Environ(), "HOME="+a.dir, "TMPDIR="+a.dir+"/tmp")
	if a.asNobody {
		command.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	}
	return command
}

// mcpfine returns an mcpfine command that measures the hostile server. The server also leaves a daemon behind.
func (a *target) mcpfine(flags string, faults ...string) *exec.Cmd {
	server := fmt.Sprintf("%s/testserver escape=%[1]s/files tcp=%s signal=%d child=1 child-forgets %s", a.dir, a.tcp, a.victim.Process.Pid,
		strings.Join(faults, " "))
	argv := slices.Concat([]string{a.dir + "/mcpfine"}, strings.Fields(flags), []string{server})
	if a.withoutNamespaces {
		argv = append([]string{a.dir + "/testrestrict", "namespaces"}, argv...)
	}
	return a.command(argv...)
}

func (a *target) files(t *testing.T) (state []string) {
	t.Helper()
	testenv.Check(t, filepath.Walk(a.dir+"/files", func(path string, info fs.FileInfo, err error) error {
		content, _ := os.ReadFile(path)
		state = append(state, fmt.Sprint(path, info.Mode(), info.ModTime(), string(content)))
		return err
	}))
	return state
}

// servers returns the running processes of the hostile server.
func (a *target) servers() (found []*process.Process) {
	all, _ := process.Processes()
	for _, p := range all {
		if argv, _ := p.CmdlineSlice(); len(argv) > 0 && argv[0] == a.dir+"/testserver" {
			found = append(found, p)
		}
	}
	return found
}

// measure runs "mcpfine tokens" on the hostile server. It skips the test if no sandbox works on Linux; macOS always has one.
func (a *target) measure(t *testing.T, flags string) (*record.Target, string) {
	t.Helper()
	command := a.mcpfine("tokens --format json " + flags)
	var stderr strings.Builder
	command.Stderr = &stderr
	output, err := command.Output()
	if runtime.GOOS == "linux" && strings.Contains(stderr.String(), "no sandbox works") {
		t.Skip(stderr.String())
	}
	var run record.Run
	if err := cmp.Or(err, json.Unmarshal(output, &run)); err != nil {
		t.Fatalf("%v: %s", err, &stderr)
	}
	return run.Targets[0], string(output)
}

func TestAServerInTheSandboxChangesNothing(t *testing.T) {
	eachMachine(t, func(t *testing.T, a *target) {
		before := a.files(t)
		result, output := a.measure(t, "--sandbox")
		want := "read original, then original; TMPDIR gave <nil>"
		if result.Labels[record.LabelSandbox] == "namespaces" {
			want = "read original, then changed; TMPDIR gave <nil>"
		}
		if !strings.Contains(output, want) || a.withoutNamespaces && result.Labels[record.LabelSandbox] != "landlock" {
			t.Errorf("%q is not in the record, or the method is wrong: %s", want, output)
		}
		testenv.Equal(t, a.files(t), before)
		testenv.Equal(t, a.connections.Load(), 0)
		status, err := (&process.Process{Pid: int32(a.victim.Process.Pid)}).Status()
		if err != nil || status[0] == process.Zombie {
			t.Errorf("the server killed a process outside: %v %v", status, err)
		}
		if left, _ := os.ReadDir(a.dir + "/tmp"); len(left) > 0 || len(a.servers()) > 0 && runtime.GOOS == "linux" {
			t.Errorf("left behind: %v %v", left, a.servers())
		}
	})
}

func TestTheSameServerDoesHarmOutsideTheSandbox(t *testing.T) {
	a := newTarget(t, machine{})
	before := a.files(t)
	a.measure(t, "")
	for _, file := range a.files(t) {
		if slices.Contains(before, file) && !strings.Contains(file, "socket") {
			t.Errorf("the server did not change %s", file)
		}
	}
	e2e.Eventually(t, "both connections", func() bool { return a.connections.Load() >= 2 })
	if a.victim.Wait() == nil {
		t.Error("the process was not killed")
	}
}

func TestNoNetworkLeavesFilesAndUnixSocketsAlone(t *testing.T) {
	eachMachine(t, func(t *testing.T, a *target) {
		a.measure(t, "--no-network")
		testenv.Equal(t, testenv.Read(t, a.dir, "files/write"), "changed")
		e2e.Eventually(t, "a connection to the Unix socket", func() bool { return a.connections.Load() > 0 })
		testenv.Equal(t, a.connections.Load(), 1)
	})
}

func TestTheSandboxEndsWithAKilledMcpfine(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("on macOS, a daemon in its own session keeps running after mcpfine is killed")
	}
	eachMachine(t, func(t *testing.T, a *target) {
		a.measure(t, "--sandbox")
		command := a.mcpfine("tokens --sandbox --settle 1m", "exits-on-eof", "ignore-term")
		testenv.Check(t, command.Start())
		e2e.Eventually(t, "the server and its daemon", func() bool { return len(a.servers()) == 2 })
		_, _ = command.Process.Kill(), command.Wait()
		e2e.Within(t, 20*time.Second, "the end of the server and its daemon", func() bool { return len(a.servers()) == 0 })
	})
}
