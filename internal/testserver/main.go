// Testserver is an MCP server for tests. It conforms to both the legacy and the modern protocol, except for the faults that
// its arguments name, as NAME or NAME=VALUE. It shares no code with the client that it tests.
package main

import (
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"time"
)

type object = map[string]any

var faults = map[string]string{}

func has(fault string) bool {
	_, given := faults[fault]
	return given
}

func amount(fault string) int {
	n, _ := strconv.Atoi(faults[fault])
	return n
}

func pause(fault string) { time.Sleep(time.Duration(amount(fault)) * time.Millisecond) }

// linger is how long a process that deliberately hangs waits before it exits.
const linger = time.Minute

func main() {
	for _, arg := range os.Args[1:] {
		name, value, _ := strings.Cut(arg, "=")
		faults[name] = value
	}
	launches := logLaunch()
	pause("delay")
	defer runtime.KeepAlive(strings.Repeat("x", amount("hold")*1_000_000))
	switch {
	case has("idle"):
		fmt.Println("ready")
		time.Sleep(linger)
		return
	case has("crash") || has("crash-every") && launches%amount("crash-every") == 0:
		fmt.Fprintln(os.Stderr, "fatal: the key", os.Getenv("TEST_KEY"), "was rejected; started with", os.Args[1:])
		os.Exit(3)
	case has("child"):
		startChild()
	}
	if has("escape") {
		faults["describe"] = escape()
	}
	if has("spins") {
		go spin()
	}
	if has("ignore-term") {
		signal.Ignore(syscall.SIGTERM)
	}
	if has("http") {
		panic(serveHTTP())
	}
	serveStdio()
	if has("exits-on-eof") {
		time.Sleep(linger)
	}
}

// spin uses about half a core forever.
func spin() {
	for {
		for start := time.Now(); time.Since(start) < 5*time.Millisecond; {
		}
		time.Sleep(5 * time.Millisecond)
	}
}

// logLaunch appends this process's id to the file that log= names, and returns the number of lines there.
func logLaunch() int {
	file, err := os.OpenFile(faults["log"], os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o644)
	if err != nil {
		return 0
	}
	defer file.Close()
	_, _ = fmt.Fprintln(file, os.Getpid(), faults["tag"])
	lines, _ := os.ReadFile(faults["log"])
	return strings.Count(string(lines), "\n")
}

// startChild starts a detached process that allocates child= megabytes and keeps this process's stderr open.
func startChild() {
	child := exec.Command(os.Args[0], "idle", "hold="+faults["child"], "log="+faults["log"])
	child.Stderr, child.SysProcAttr = os.Stderr, detached
	if has("child-forgets") {
		child.Env = []string{}
	}
	ready, _ := child.StdoutPipe()
	if err := child.Start(); err != nil {
		panic(err)
	}
	_, _ = ready.Read(make([]byte, 1))
}
