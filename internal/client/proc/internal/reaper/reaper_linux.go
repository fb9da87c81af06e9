package reaper

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"

	"time"

	"golang.org/x/sys/unix"
)

const roleVariable = "MCPFINE_REAPER"

// journalDescriptor is the file descriptor after stderr.
const journalDescriptor = 3

// init takes over the process if it was started as the reaper. The package has few imports, so this runs before slower packages load.
func init() {
	if os.Getenv(roleVariable) == "" {
		return
	}
	_ = os.Stdout.Close()
	_, _ = io.Copy(io.Discard, os.Stdin) // returns when mcpfine exits
	journal, _ := io.ReadAll(io.NewSectionReader(os.NewFile(journalDescriptor, "journal"), 0, 1<<62))
	killAll(unfinished(string(journal)))
	os.Exit(0)
}

// connection is mcpfine's side of the reaper. Each field is nil if the reaper could not be started.
type connection struct {
	process *os.Process
	// journal has a line for each tree that starts or ends. It is an in-memory file, so writing to it does not wake the reaper.
	journal *os.File
	// mcpfine holds the reaper's stdin open, and the reaper closes its stdout when it is ready.
	stdin, stdout *os.File
}

var (
	starting sync.Once
	reaper   connection
)

// Start starts the reaper on the first call. If that fails, only the root of each tree dies when mcpfine is killed.
func Start() {
	starting.Do(func() {
		descriptor, err := unix.MemfdCreate("mcpfine-journal", unix.MFD_CLOEXEC)
		if err != nil {
			return
		}
		journal := os.NewFile(uintptr(descriptor), "journal")
		theirStdin, stdin, _ := os.Pipe()
		stdout, theirStdout, _ := os.Pipe()
		defer theirStdin.Close()
		defer theirStdout.Close()
		process, err := os.StartProcess("/proc/self/exe", []string{"mcpfine-reaper"}, &os.ProcAttr{
			Dir:   "/",
			Env:   []string{roleVariable + "=1", "GOMAXPROCS=1"},
			Files: []*os.File{theirStdin, theirStdout, nil, journal},
			Sys:   &syscall.SysProcAttr{Setsid: true}, // a signal to mcpfine's process group must not reach it
		})
		if err == nil {
			reaper = connection{process, journal, stdin, stdout}
		}
	})
}

// AwaitIdle returns once the reaper has started and uses no more CPU.
func AwaitIdle() {
	Start()
	_, _ = reaper.stdout.Read(make([]byte, 1))
}

// Stop stops the reaper, if it was started, and waits for it to exit.
func Stop() {
	starting.Do(func() {})
	if reaper.stdin.Close() == nil {
		_, _ = reaper.process.Wait()
	}
}

// Add registers a tree by its process group and by the environment variable that marks its members. Call it with group 0 before the
// spawn and again afterward, because mcpfine may be killed right after the spawn. Start must have been called.
func Add(group int, mark string) { _, _ = fmt.Fprintln(reaper.journal, mark, group) }

// Remove records that a tree has exited.
func Remove(mark string) { _, _ = fmt.Fprintln(reaper.journal, mark) }

// unfinished returns the process group of each tree that is still registered, keyed by its mark.
func unfinished(journal string) map[string]int {
	groups := map[string]int{}
	for line := range strings.Lines(journal) {
		mark, number, started := strings.Cut(strings.TrimSpace(line), " ")
		delete(groups, mark)
		if started {
			groups[mark], _ = strconv.Atoi(number)
		}
	}
	return groups
}

// killAll kills the trees' process groups, and the group of any marked process that has left its original group.
func killAll(trees map[string]int) {
	var marks []string
	for mark, group := range trees {
		if group > 1 {
			_ = syscall.Kill(-group, syscall.SIGKILL)
		}
		marks = append(marks, mark)
	}
	killMarked(marks)
	if len(marks) > 0 { // try again, because a process in the middle of an exec shows no environment
		time.Sleep(time.Second / 2)
		killMarked(marks)
	}
}

func killMarked(marks []string) {
	// A process can start another before it is killed, so look again until none is found.
	const maxPasses = 100
	for pass, foundAny := 0, len(marks) > 0; foundAny && pass < maxPasses; pass++ {
		foundAny = false
		entries, _ := os.ReadDir("/proc")
		for _, entry := range entries {
			pid, _ := strconv.Atoi(entry.Name())
			environment, _ := os.ReadFile("/proc/" + entry.Name() + "/environ")
			if pid == 0 || !slices.ContainsFunc(marks, func(mark string) bool { return bytes.Contains(environment, []byte(mark)) }) {
				continue
			}
			if group, err := syscall.Getpgid(pid); err == nil && group > 1 {
				foundAny = syscall.Kill(-group, syscall.SIGKILL) == nil || foundAny
			}
		}
	}
}

// IsReaper reports whether a process with this environment is a reaper.
func IsReaper(environment []string) bool { return slices.Contains(environment, roleVariable+"=1") }
