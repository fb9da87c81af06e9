// Package soak runs mcpfine soak on servers with planted faults, and on correct servers that behave similarly.
package soak

import (
	"fmt"
	"net"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/e2e"
	"github.com/mcpfine/mcpfine/internal/testenv"
	"github.com/mcpfine/mcpfine/launcher"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// These flags declare that a server has only small caches, so that a leak is confirmed immediately instead of after two minutes.
const smallCaches, noTTL = "--cache-size=300", "--cache-ttl=0s"

// together runs the cases in parallel, since they mostly wait.
func together[C any](t *testing.T, cases map[string]C, check func(*testing.T, string, C)) {
	t.Parallel()
	testenv.Slow(t)
	testenv.Need(t, "node", "python3")
	var running errgroup.Group
	running.SetLimit(4)
	for name, c := range cases {
		running.Go(func() error {
			t.Run(name, func(t *testing.T) { check(t, name, c) })
			return nil
		})
	}
	_ = running.Wait()
}

// found formats each finding as its id and, after a colon, what retains the memory or causes the problem.
func found(target *record.Target) string {
	var findings []string
	for _, f := range target.Soak.Findings {
		findings = append(findings, strings.TrimSuffix(f.ID+":"+f.Holder, ":"))
	}
	return strings.Join(findings, " ")
}

func statusFor(findings string) int { return min(len(findings), 1) }

func faulty(mode string) string {
	return launcher.Join([]string{"python3", filepath.Join(testenv.Root, "e2e", "soak", "testdata", "faulty.py"), mode})
}

func TestANodeLeaksRetainerIsNamedAndNoKeyOrSnapshotIsSaved(t *testing.T) {
	together(t, map[string]string{
		"map": "leak-call:visitsByToken", "array": "leak-call:Journal.entries", "object": "leak-call:Journal.byId",
		"listener": "leak-call:bus._events.change", "exported": "leak-call:exportedLog", "buffer": "leak-call:Journal.entries",
		"clean": "", "cache": "",
	}, func(t *testing.T, mode, want string) {
		out := t.TempDir()
		e2e.Run(t, statusFor(want), "soak", smallCaches, noTTL, "--duration", "4s", "--memory-cap", "400MB", "--call", "work", "--out", out,
			"node testdata/leaky.mjs "+mode)
		testenv.Equal(t, found(e2e.ReadRun(t, out, "run.json").Targets[0]), want)
		for name, text := range e2e.FilesIn(t, out) {
			if strings.Contains(text, "secret-token") {
				t.Errorf("%s contains one of the server's keys", name)
			}
		}
	})
}

func TestEachFaultGetsItsFindingAndNoOther(t *testing.T) {
	together(t, map[string]struct{ call, want string }{
		"list":           {"work", "leak-call:archive"},
		"bounded":        {"work", ""},
		"files":          {"work", "leak-descriptors:faulty.py"},
		"pool":           {"work", ""},
		"children":       {"work", "leak-children:sleep"},
		"busy-when-idle": {"work", "idle-cpu"},
		"lingers":        {"work", "outlives-host:python3"},
		"blocking":       {"think", "blocks:think"},
		"ignores-cancel": {"think", "ignores-cancel:think"},
		"honors-cancel":  {"think", ""},
	}, func(t *testing.T, mode string, c struct{ call, want string }) {
		run := e2e.Measured(t, statusFor(c.want), "soak", smallCaches, noTTL, "--duration", "1s", "--call", c.call, "--call", "work",
			faulty(mode))
		testenv.Equal(t, found(run.Targets[0]), c.want)
		if mode != "list" {
			return
		}
		retained, leak := run.Targets[0].Soak.Repetitions[0].Heap, run.Targets[0].Soak.Findings[0]
		if retained.Bytes < 3000 || retained.Bytes > 3200 || !strings.HasPrefix(leak.Site, "faulty.py:") {
			t.Errorf("a leak of 3,000 bytes per call was measured as %+v, from %s", retained, leak.Site)
		}
	})
}

func TestLeaksFromSessionsAndRejectedRequestsAreDistinguished(t *testing.T) {
	together(t, map[string]string{
		"ended":     "leak-session:Desk.tickets",
		"abandoned": "leak-abandoned:Desk.tickets",
		"rejected":  "leak-rejected:archive",
	}, func(t *testing.T, mode, want string) {
		suite := e2e.SuiteFile(t, `{measure: [soak], soak: {duration: 2s, cache_ttl: 0s}, targets: [{command: %q, url: %q}]}`,
			faulty(mode)+" {port}", "http://127.0.0.1:{port}/mcp")
		testenv.Equal(t, found(e2e.Measured(t, 1, "suite", smallCaches, suite).Targets[0]), want)
	})
}

func TestARunningServerIsWatchedFromOutsideAndLeftRunning(t *testing.T) {
	testenv.Slow(t)
	testenv.Need(t, "python3")
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	testenv.Check(t, err)
	address := listener.Addr().(*net.TCPAddr)
	testenv.Check(t, listener.Close())
	server := exec.CommandContext(t.Context(), "python3", "testdata/faulty.py", "fast-leak", fmt.Sprint(address.Port))
	testenv.Check(t, server.Start())
	t.Cleanup(func() { _ = server.Wait() })
	listens := func() bool {
		connection, err := net.Dial("tcp", address.String())
		return err == nil && connection.Close() == nil
	}
	e2e.Eventually(t, "the server listens", listens)
	e2e.Run(t, 1, "soak", noTTL, "--memory-cap", "200MB", "--call", "work", "http://"+address.String()+"/mcp").
		Shows("leaks 1.00 MB per call", "only in Node and Python servers that it launches itself", "at the memory cap of 200 MB")
	if !listens() {
		t.Error("mcpfine stopped a server that it did not start")
	}
}

func TestMeasurementsAreSavedWhenTheServerFails(t *testing.T) {
	together(t, map[string]string{"dies": "exit status 7", "hangs": "timeout"}, func(t *testing.T, mode, cause string) {
		target := e2e.Measured(t, 3, "soak", "--timeout", "5s", "--call", "work", faulty(mode)).Targets[0]
		if !strings.Contains(target.Error.Error(), cause) || target.Soak.Repetitions[0].Count != 397 {
			t.Errorf("the error is %q", target.Error)
		}
		testenv.Equal(t, found(target), "") // there are too few calls to distinguish a leak from a cache
		testenv.Equal(t, target.Soak.Inconclusive[0].Holder, "archive")
	})
}

func TestAllowAcceptsAFindingAndStillShowsIt(t *testing.T) {
	testenv.Slow(t)
	testenv.Need(t, "python3")
	e2e.Run(t, 0, "soak", noTTL, "--memory-cap", "150MB", "--allow", "leak-call", "--call", "work", faulty("fast-leak")).
		Shows("leak-call failed (allowed) The server leaks 1.00 MB per call", "1 GB after 1,000 calls")
}

func TestAnInvalidSoakTestIsRejectedWithItsCause(t *testing.T) {
	testenv.Need(t, "python3")
	e2e.Run(t, 2, "soak", "https://example.invalid/mcp").Shows("--allow-remote")
	e2e.Run(t, 2, "soak", "--allow", "leak", faulty("")).Shows("leak-call")
	e2e.Run(t, 2, "soak", "--memory-cap", "500", faulty("")).Shows("use a number with a unit")
	e2e.Run(t, 3, "soak", "--call", "broken", faulty("clean")).Shows("the call to broken failed")
}
