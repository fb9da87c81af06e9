// Package proc starts programs, and measures and ends their whole process trees.
package proc

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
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
	// Inherits, if set, chooses among this process's variables.
	Inherits func(name, value string) bool
	// AsItIs passes on the whole environment, as a program must that stands in for another.
	AsItIs bool
	Dir    string
	// Stderr, if set, is given to the program, and nothing of it is kept.
	Stderr *os.File
	// StdoutToStderr keeps the end of both as Stderr.
	StdoutToStderr bool
	// Sandbox, if set, confines the program.
	Sandbox Sandbox
	// OwnsContainer has the container of "docker run" labelled, and removed when the program is stopped.
	OwnsContainer bool

	// shellLine is set by Shell.
	shellLine string
}

// Shell runs a line, as it was typed, in the system's shell.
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
	// Container is set if the program runs one that it owns.
	Container *Container

	path      string
	argv      []string
	attr      os.ProcAttr
	childEnds []*os.File
	// root is the program, or its supervisor if it runs in a sandbox.
	root       *os.Process
	supervisor Supervisor
	mark       string        // in the environment of every descendant that inherits one
	known      map[int]int64 // when each process seen in the tree was born, by pid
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

// Prepare does all that can be done before the spawn, so that none of it is timed. Call Start next.
func Prepare(command Command) (*Process, error) {
	path, err := LookPath(command)
	if err != nil {
		return nil, err
	}
	p := &Process{path: path, argv: command.Argv, exited: make(chan struct{}), known: map[int]int64{}}
	reaper.Start()
	if container := ContainerOf(command); container != nil && command.OwnsContainer {
		p.Container, p.argv = container, slices.Concat(container.engine.Argv, container.labelled("run"))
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

// Start spawns the program. After a success, Stop must be called.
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
		return fmt.Errorf("cannot start %s: %w", p.argv[0], err)
	}
	reaper.Add(p.root.Pid, p.mark)
	return nil
}

// release ends the sandbox, if there is one, and tells the reaper that the tree is gone.
func (p *Process) release() {
	if p.isReleased.Swap(true) {
		return
	}
	reaper.Remove(p.mark)
	if p.supervisor != nil {
		p.supervisor.Close()
	}
}

// Exited is closed when the program itself has ended; its children may live on. The first call begins
// the watch, which takes a thread that would otherwise compete with the program as it starts.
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

// Status is "exit status 3" or "signal: killed", and empty while the program runs.
func (p *Process) Status() string {
	select {
	case <-p.Exited():
		return p.status
	default:
		return ""
	}
}

// State is how a program outside a sandbox ended. It may be called once Exited is closed.
func (p *Process) State() *os.ProcessState { return p.state }

// Signal sends a signal to the program itself. Where that cannot be done, as on Windows, it kills it.
func (p *Process) Signal(signal os.Signal) {
	if p.root.Signal(signal) != nil {
		_ = p.root.Kill()
	}
}

// Stderr is the end of what the tree has written there.
func (p *Process) Stderr() string { return p.stderr.String() }

// LookPath finds the program as the child would: on its own PATH, from its own directory.
func LookPath(command Command) (string, error) {
	name := command.Argv[0]
	if info, err := os.Stat(command.Dir); command.Dir != "" && (err != nil || !info.IsDir()) {
		return "", fmt.Errorf("the working directory %s does not exist", command.Dir)
	}
	folders := []string{""}
	advice := "check the path and that the file is executable"
	if filepath.Base(name) == name {
		folders = filepath.SplitList(Getenv(append(os.Environ(), command.Env...), "PATH"))
		advice = "it is not on PATH; install it or give its path"
		if info, err := os.Stat(filepath.Join(command.Dir, name)); err == nil && !info.IsDir() {
			advice = "it is not on PATH; for the file in this folder, write ./" + name
		}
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
	return "", fmt.Errorf("cannot run %s: %s", name, advice)
}

func isBatch(path string) bool {
	extension := strings.ToLower(filepath.Ext(path))
	return extension == ".cmd" || extension == ".bat"
}

// Windows hands a .cmd file's arguments to cmd.exe, which no quoting makes inert.
func checkBatchArguments(path string, args []string) error {
	if isBatch(path) && strings.ContainsAny(strings.Join(args, ""), "&|<>^%\"\r\n") {
		return fmt.Errorf("%s is run by cmd.exe, which would interpret its arguments; start the program that it wraps", path)
	}
	return nil
}

// Outcome is what a program that ran to its end did.
type Outcome struct {
	Stdout  string
	Started time.Time
	Elapsed time.Duration // from just before the spawn to the exit
}

// Run runs a program to its end, or until the context ends, and then ends whatever it left behind.
func Run(ctx context.Context, command Command) (Outcome, error) {
	p, err := Prepare(command)
	if err != nil {
		return Outcome{}, err
	}
	var stdout bytes.Buffer
	var copying sync.WaitGroup
	copying.Go(func() { _, _ = io.Copy(&stdout, p.Stdout) })
	_ = p.Stdin.Close()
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

// RunError is a program that ended badly.
type RunError struct{ Program, Status, Output string }

func (e *RunError) Error() string { return e.Program + " failed" }

// AsRunError returns the status and output behind an error, if it has them.
func AsRunError(err error) (status, output string) {
	if failed, ok := errors.AsType[*RunError](err); ok {
		return failed.Status, failed.Output
	}
	return "", ""
}
