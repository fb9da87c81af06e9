// Package proc starts programs, and measures and stops their whole process trees.
package proc

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mcpfine/mcpfine/internal/client/proc/internal/reaper"
	"github.com/mcpfine/mcpfine/internal/clock"
)

// Command is a program to run, without a shell.
type Command struct {
	Argv []string
	Env  []string // K=V, added to this process's environment
	// Inherits, if set, selects which of this process's variables the program inherits.
	Inherits func(name, value string) bool
	// AsItIs passes on the whole environment unfiltered. It is for when mcpfine acts as a transparent wrapper around the program.
	AsItIs bool
	Dir    string
	// Input is what Run writes to the program's stdin.
	Input string
	// Stderr, if set, becomes the program's stderr, and Process.Stderr stays empty.
	Stderr *os.File
	// StdoutToStderr redirects stdout to stderr, so that Process.Stderr returns the end of both.
	StdoutToStderr bool
	// Sandbox, if set, confines the program.
	Sandbox Sandbox
	// OwnsContainer labels the container that "docker run" starts, and removes it when the program is stopped.
	OwnsContainer bool

	// shellLine is set by Shell.
	shellLine string
}

// Shell returns a command that runs a line verbatim in the system's shell.
func Shell(line string) Command {
	if runtime.GOOS == "windows" {
		return Command{Argv: []string{"cmd.exe"}, shellLine: line}
	}
	return Command{Argv: []string{"sh", "-c", line}}
}

// Process is a program with pipes on its three streams.
type Process struct {
	Stdin, Stdout *os.File
	// Started is the moment just before the spawn.
	Started time.Time
	// Container is set if the program runs a container and Command.OwnsContainer is true.
	Container *Container

	path      string
	argv      []string
	attr      os.ProcAttr
	childEnds []*os.File
	// root is the program, or its supervisor if it runs in a sandbox.
	root       *os.Process
	supervisor Supervisor
	mark       string        // an environment variable that identifies the program's descendants
	known      map[int]int64 // the start time of each process seen in the tree, by pid
	knownLock  sync.Mutex
	stderr     tail
	watch      sync.Once
	exited     chan struct{}
	exitedAt   time.Time
	state      *os.ProcessState
	status     string
	succeeded  bool
	isReleased atomic.Bool
}

// Prepare does all the setup that can be done before the spawn, so that none of it is timed. Call Start next.
func Prepare(command Command) (*Process, error) {
	path, err := LookPath(command)
	if err != nil {
		return nil, err
	}
	p := &Process{path: path, argv: command.Argv, exited: make(chan struct{}), known: map[int]int64{}}
	reaper.Start()
	if container := ContainerOf(command); container != nil && command.OwnsContainer {
		p.Container, p.argv = container, slices.Concat(container.engine.Argv, container.labeled("run"))
	}
	p.mark = "MCPFINE_LAUNCH_" + rand.Text()[:12] + "=1"
	reaper.Add(0, p.mark)
	inherit := exec.Cmd{Dir: command.Dir}
	inherit.Env = slices.Concat(command.inherited(inherit.Environ()), command.Env, []string{p.mark})
	var pipes [3]struct{ read, write *os.File }
	for i := range pipes {
		pipes[i].read, pipes[i].write, err = os.Pipe()
		if err != nil {
			for _, made := range pipes[:i] {
				_, _ = made.read.Close(), made.write.Close()
			}
			return nil, err
		}
	}
	stdin, stdout, stderr := pipes[0], pipes[1], pipes[2]
	p.Stdin, p.Stdout = stdin.write, stdout.read
	p.attr = os.ProcAttr{
		Dir:   command.Dir,
		Env:   inherit.Environ(),
		Sys:   sysProcAttr(),
		Files: []*os.File{stdin.read, stdout.write, stderr.write},
	}
	p.throughInterpreter(command.shellLine)
	p.childEnds = slices.Clone(p.attr.Files)
	if command.Stderr != nil {
		p.attr.Files[2] = command.Stderr
	}
	if command.StdoutToStderr {
		p.attr.Files[1] = p.attr.Files[2]
	}
	for _, file := range p.childEnds {
		file.Fd() // returns the child's ends to blocking mode now, not during the spawn
	}
	p.stderr.drain(stderr.read)
	if command.Sandbox == nil {
		return p, nil
	}
	p.supervisor, err = command.Sandbox.Prepare(p.path, p.argv, &p.attr)
	if err != nil {
		closeAll(append(p.childEnds, p.Stdin, p.Stdout)...)
		closesWithin(p.stderr.drained, pipeWait)
		return nil, fmt.Errorf("%w%s", err, strings.TrimRight(": "+p.Stderr(), ": \n"))
	}
	return p, nil
}

func closeAll(files ...*os.File) {
	for _, file := range files {
		_ = file.Close()
	}
}

// Start spawns the program. If it succeeds, the caller must call Stop.
func (p *Process) Start() (err error) {
	p.Started = clock.Now()
	if p.supervisor != nil {
		p.root, err = p.supervisor.Process(), p.supervisor.Start()
	} else {
		p.root, err = os.StartProcess(p.path, p.argv, &p.attr)
	}
	closeAll(p.childEnds...)
	if err != nil {
		closeAll(p.Stdin, p.Stdout)
		p.release()
		return fmt.Errorf("cannot start %s: %w%s", p.argv[0], err, adviceOnStart(err))
	}
	reaper.Add(p.root.Pid, p.mark)
	return nil
}

// adviceOnStart returns the next step for a file that exists and is executable but could not be started, or "".
// It matches the error's text, because that is all that a sandbox's supervisor passes on.
func adviceOnStart(err error) string {
	switch text := err.Error(); {
	case strings.Contains(text, "no such file or directory"):
		return "; the file exists, so check that the interpreter in its #! line is installed"
	case strings.Contains(text, "exec format error"):
		return "; if it is a script, add a #! line or put its interpreter first, as in 'node server.js'"
	}
	return ""
}

// release closes the sandbox, if there is one, and tells the reaper that the tree is gone.
func (p *Process) release() {
	if p.isReleased.Swap(true) {
		return
	}
	reaper.Remove(p.mark)
	if p.supervisor != nil {
		p.supervisor.Close()
	}
}

// Exited returns a channel that is closed when the program itself exits; its children may still be running. The wait only begins
// on the first call, because it takes a thread that would otherwise compete with the program during startup.
func (p *Process) Exited() <-chan struct{} {
	p.watch.Do(func() {
		go func() {
			if p.supervisor != nil {
				p.status, p.succeeded = p.supervisor.Wait()
			} else {
				p.state, _ = p.root.Wait()
				p.status, p.succeeded = p.state.String(), p.state != nil && p.state.Success()
			}
			p.exitedAt = clock.Now()
			close(p.exited)
		}()
	})
	return p.exited
}

// Status returns how the program exited, such as "exit status 3" or "signal: killed", or "" while it is running.
func (p *Process) Status() string {
	select {
	case <-p.Exited():
		return p.status
	default:
		return ""
	}
}

// State returns the exit state of a program that ran outside a sandbox. Call it only after Exited is closed.
func (p *Process) State() *os.ProcessState { return p.state }

// Signal sends a signal to the program itself. If that fails, as it does on Windows, it kills the program.
func (p *Process) Signal(signal os.Signal) {
	if p.root.Signal(signal) != nil {
		_ = p.root.Kill()
	}
}

// Stderr returns the end of what the process tree has written to stderr.
func (p *Process) Stderr() string { return p.stderr.String() }

// LookPath finds the program as the child would: on the child's PATH, and relative to the child's working directory.
func LookPath(command Command) (string, error) {
	name := command.Argv[0]
	if info, err := os.Stat(command.Dir); command.Dir != "" && (err != nil || !info.IsDir()) {
		return "", fmt.Errorf("the working directory %s does not exist", command.Dir)
	}
	folders := []string{""}
	if filepath.Base(name) == name {
		folders = filepath.SplitList(Getenv(append(os.Environ(), command.Env...), "PATH"))
	}
	for _, folder := range folders {
		candidate := filepath.Join(folder, name)
		if !filepath.IsAbs(candidate) {
			candidate, _ = filepath.Abs(filepath.Join(command.Dir, candidate))
		}
		if path, err := exec.LookPath(candidate); err == nil {
			return path, checkBatchArguments(path, command.Argv[1:])
		}
	}
	return "", fmt.Errorf("cannot run %s: %s", name, whyNotRunnable(name, command.Dir))
}

// whyNotRunnable explains why LookPath found no executable for a name, and what to do about it.
func whyNotRunnable(name, dir string) string {
	path := name
	if !filepath.IsAbs(path) {
		path = filepath.Join(dir, name)
	}
	info, err := os.Stat(path)
	isBareName := filepath.Base(name) == name
	switch {
	case isBareName && err == nil && !info.IsDir():
		return "it is not on PATH; to run the file in this folder, write ./" + name + " or put its interpreter first"
	case isBareName:
		return "it is not on PATH; check the spelling, install it, or give its full path"
	case errors.Is(err, fs.ErrNotExist):
		return "the file does not exist; check the path, and build the server if it needs a build"
	case err != nil:
		return err.Error()
	case info.IsDir():
		return "it is a folder; give the command that starts the server"
	case runtime.GOOS == "windows":
		return "the file is not executable; put its interpreter first, as in 'node server.js'"
	}
	return "the file is not executable; put its interpreter first, as in 'node server.js', or run 'chmod +x' on it"
}

func isBatch(path string) bool {
	extension := strings.ToLower(filepath.Ext(path))
	return extension == ".cmd" || extension == ".bat"
}

// checkBatchArguments rejects special characters in the arguments of a batch file. They go to cmd.exe, where no quoting is safe.
func checkBatchArguments(path string, args []string) error {
	if isBatch(path) && strings.ContainsAny(strings.Join(args, ""), "&|<>^%\"\r\n") {
		return fmt.Errorf("%s is a batch file, so cmd.exe would interpret the special characters in its arguments; "+
			"run the program that the batch file starts instead", path)
	}
	return nil
}

// Outcome is the output and timing of a program that exited successfully.
type Outcome struct {
	Stdout  string
	Started time.Time
	Elapsed time.Duration // from just before the spawn to the exit
}

// Run runs a program until it exits or the context is canceled, and then stops any processes that it left behind.
func Run(ctx context.Context, command Command) (Outcome, error) {
	p, err := Prepare(command)
	if err != nil {
		return Outcome{}, err
	}
	var stdout bytes.Buffer
	var copying sync.WaitGroup
	copying.Go(func() { _, _ = io.Copy(&stdout, p.Stdout) })
	go func() {
		_, _ = p.Stdin.Write([]byte(command.Input))
		_ = p.Stdin.Close()
	}()
	if err := p.Start(); err != nil {
		return Outcome{}, err
	}
	select {
	case <-p.Exited():
	case <-ctx.Done():
	}
	p.Stop(Grace{Term: DefaultGrace.Term})
	copying.Wait()
	_ = p.Stdout.Close()
	if ctx.Err() != nil {
		return Outcome{}, context.Cause(ctx)
	}
	if p.Status() == "" || !p.succeeded {
		return Outcome{}, &RunError{Program: filepath.Base(command.Argv[0]), Status: p.Status(), Output: stdout.String() + p.Stderr()}
	}
	return Outcome{Stdout: stdout.String(), Started: p.Started, Elapsed: p.exitedAt.Sub(p.Started)}, nil
}

// RunError reports a program that exited unsuccessfully.
type RunError struct{ Program, Status, Output string }

func (e *RunError) Error() string { return e.Program + " failed" }

// AsRunError returns the exit status and output of a RunError, or empty strings for any other error.
func AsRunError(err error) (status, output string) {
	if failed, ok := errors.AsType[*RunError](err); ok {
		return failed.Status, failed.Output
	}
	return "", ""
}
