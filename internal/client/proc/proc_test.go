package proc

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/mcpfine/mcpfine/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// A passing test never reaches the patient timeout, and always reaches the brief one.
const patient, brief = 20 * time.Second, 50 * time.Millisecond

// started returns the test server once it has answered, and so has set up its faults.
func started(t *testing.T, faults ...string) *Process {
	t.Helper()
	p, err := Prepare(Command{Argv: testenv.Server(t, faults...)})
	testenv.Check(t, err)
	testenv.Check(t, p.Start())
	t.Cleanup(func() {
		p.Stop(Grace{})
		_ = p.Stdout.Close()
	})
	_, err = fmt.Fprintln(p.Stdin, `{"jsonrpc":"2.0","id":1,"method":"ping"}`)
	testenv.Check(t, err)
	_, err = bufio.NewReader(p.Stdout).ReadString('\n')
	testenv.Check(t, err)
	return p
}

// countRunning counts the processes in the test server's launch log that are still running.
func countRunning(t *testing.T, log string) (count int) {
	t.Helper()
	pids := strings.Fields(testenv.Read(t, log))
	for _, e := range youngerProcesses() {
		if slices.Contains(pids, strconv.Itoa(e.pid)) {
			count++
		}
	}
	return count
}

func TestStopUsesNoMoreForceThanItNeeds(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no SIGTERM")
	}
	for _, c := range []struct {
		faults string
		grace  Grace
		want   Ending
		status string
	}{
		{"", Grace{patient, patient}, Ending{OnEOF: true}, "exit status 0"},
		{"exits-on-eof", Grace{brief, patient}, Ending{Signalled: []string{"testserver"}}, "signal: terminated"},
		{"exits-on-eof ignore-term", Grace{brief, brief}, Ending{Signalled: []string{"testserver"}, Killed: true}, "signal: killed"},
	} {
		p := started(t, strings.Fields(c.faults)...)
		if status := p.Status(); status != "" {
			t.Errorf("%q: the status is %q while it runs", c.faults, status)
		}
		got := p.Stop(c.grace)
		if got.OnEOF != c.want.OnEOF || got.Killed != c.want.Killed || !slices.Equal(got.Signalled, c.want.Signalled) {
			t.Errorf("%q: got %+v, want %+v", c.faults, got, c.want)
		}
		if status := p.Status(); status != c.status {
			t.Errorf("%q: the status is %q, want %q", c.faults, status, c.status)
		}
	}
}

// The child has left the process group and cleared its environment, so only its ancestry shows that it is in the tree.
func TestADetachedChildIsMeasuredAndStopped(t *testing.T) {
	const held = 30_000_000
	log := filepath.Join(t.TempDir(), "launches")
	p := started(t, "child=30", "child-forgets", "log="+log)
	if count := countRunning(t, log); count != 2 {
		t.Fatalf("%d processes run, want the server and its child", count)
	}
	usage, err := p.Usage()
	testenv.Check(t, err)
	if usage.Resident < held || usage.Launcher != 0 {
		t.Errorf("got %+v, want at least the child's %d bytes and no launcher", usage, held)
	}
	if ending := p.Stop(Grace{patient, patient}); !ending.OnEOF || len(ending.Signalled) != 1 {
		t.Errorf("got %+v, want only the child to be signaled", ending)
	}
	if count := countRunning(t, log); count != 0 {
		t.Errorf("%d processes outlived Stop", count)
	}
	if _, err := p.Usage(); err == nil {
		t.Error("Usage succeeded for a tree that has exited")
	}
}

func TestRunReturnsStdout(t *testing.T) {
	outcome, err := Run(t.Context(), Command{Argv: testenv.Server(t, "stdout-clean", "goodbye"), Env: []string{"TEST_KEY=blue"}})
	testenv.Check(t, err)
	if want := "starting with blue\ngoodbye\n"; outcome.Stdout != want {
		t.Errorf("got %q, want %q", outcome.Stdout, want)
	}
}

func TestRunReturnsTheStatusAndOutputOfAFailure(t *testing.T) {
	_, err := Run(t.Context(), Command{Argv: testenv.Server(t, "crash"), Env: []string{"TEST_KEY=blue"}})
	status, output := AsRunError(err)
	if status != "exit status 3" || !strings.HasPrefix(output, "fatal: the key blue was rejected") {
		t.Errorf("got %v, %q and %q", err, status, output)
	}
}

func TestRunEndsWithItsContext(t *testing.T) {
	command := Command{Argv: testenv.Server(t, "idle")}
	cause := errors.New("enough")
	ctx, cancel := context.WithTimeoutCause(t.Context(), brief, cause)
	defer cancel()
	if _, err := Run(ctx, command); !errors.Is(err, cause) {
		t.Errorf("got %v, want the context's cause", err)
	}
}

func TestAProgramIsFoundAsTheChildWouldFindIt(t *testing.T) {
	server := testenv.Server(t)[0]
	folder, name := filepath.Split(server)
	relative := "." + string(filepath.Separator) + name
	for _, command := range []Command{
		{Argv: []string{name}, Env: []string{"PATH=" + folder}},
		{Argv: []string{relative}, Dir: folder},
	} {
		if path, err := LookPath(command); path != server || err != nil {
			t.Errorf("%+v gave %q, %v", command, path, err)
		}
	}
	empty := t.TempDir()
	script := testenv.Write(t, t.TempDir(), "server.js", "")
	testenv.Check(t, os.Chmod(script, 0o644))
	for want, command := range map[string]Command{
		"it is not on PATH":          {Argv: []string{name}, Env: []string{"PATH=" + empty}},
		"write ./server.js":          {Argv: []string{"server.js"}, Dir: filepath.Dir(script), Env: []string{"PATH=" + empty}},
		"the file does not exist":    {Argv: []string{relative}, Dir: empty},
		"the file is not executable": {Argv: []string{script}},
		"it is a folder":             {Argv: []string{empty}},
		"the working directory":      {Argv: []string{server}, Dir: filepath.Join(empty, "absent")},
	} {
		if _, err := Prepare(command); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v gave %v, want %q", command, err, want)
		}
	}
}

func TestAScriptThatCannotStartGetsAdvice(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no #! lines")
	}
	for content, want := range map[string]string{"#!/absent/python\n": "the interpreter in its #! line", "print()\n": "add a #! line"} {
		script := testenv.Write(t, t.TempDir(), "server", content)
		testenv.Check(t, os.Chmod(script, 0o755))
		if _, err := Run(t.Context(), Command{Argv: []string{script}}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", content, err, want)
		}
	}
}

func TestLongOutputIsTruncatedToItsEnd(t *testing.T) {
	read, write, err := os.Pipe()
	testenv.Check(t, err)
	var kept tail
	kept.drain(read)
	end := strings.Repeat("z", tailBytes)
	_, err = write.WriteString(strings.Repeat("a", 10*tailBytes) + end)
	testenv.Check(t, err)
	testenv.Check(t, write.Close())
	<-kept.drained
	if text := kept.String(); !strings.HasSuffix(text, end) || len(text) > 2*tailBytes {
		t.Errorf("kept %d bytes, %d of them from the last %d", len(text), strings.Count(text, "z"), tailBytes)
	}
}

// On Windows an orphan keeps its parent's pid, which may since have been reused by a process in the tree.
func TestAProcessOlderThanItsParentIsNotInTheTree(t *testing.T) {
	table := []entry{{pid: 10, startTime: 500}, {pid: 11, parent: 10, startTime: 600}, {pid: 12, parent: 10, startTime: 100},
		{pid: 13, parent: 12, startTime: 700}}
	if found := withDescendants(table, func(e entry) bool { return e.pid == 10 }); !slices.Equal(found, table[:2]) {
		t.Error(found)
	}
}
