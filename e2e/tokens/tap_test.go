package tokens

import (
	"bufio"
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"pgregory.net/rapid"

	"github.com/mcpfine/mcpfine/e2e"
	"github.com/mcpfine/mcpfine/internal/testenv"
	"github.com/mcpfine/mcpfine/launcher"
)

func tapped(t *testing.T, log string, argv ...string) *exec.Cmd {
	t.Helper()
	return exec.Command(testenv.Binary(t, "cmd/mcpfine"), append([]string{"tap", "--log", log, "--"}, argv...)...)
}

func TestTapForwardsAnyBytesUnchanged(t *testing.T) {
	testenv.Slow(t)
	dir := t.TempDir()
	rapid.Check(t, func(r *rapid.T) {
		pieces := rapid.SliceOf(rapid.OneOf(rapid.SliceOf(rapid.Byte()),
			rapid.Just([]byte("{ \"jsonrpc\": \"2.0\", \"method\": \"\\u0061\" }\r\n"))))
		sent := bytes.Repeat(bytes.Join(pieces.Draw(r, "pieces"), nil), rapid.SampledFrom([]int{1, 1, 1, 1000}).Draw(r, "repeat"))
		command := tapped(t, rapid.SampledFrom([]string{dir + "/log", dir + "/absent/log", "/dev/full"}).Draw(r, "log"), "cat")
		command.Stdin = bytes.NewReader(sent)
		if got, err := command.Output(); err != nil || !bytes.Equal(got, sent) {
			r.Fatalf("sent %d bytes and got %d: %v", len(sent), len(got), err)
		}
	})
}

func TestTapForwardsStderrSignalsAndExitStatus(t *testing.T) {
	testenv.Slow(t)
	log := filepath.Join(t.TempDir(), "log")
	for script, want := range map[string]string{
		`trap 'echo bye >&2; exit 7' TERM; echo up; while :; do sleep 0.05; done`: "exit status 7 bye\n",
		"echo up; exec sleep 60": "signal: terminated ",
	} {
		var stderr strings.Builder
		command := tapped(t, log, "sh", "-c", script)
		command.Stderr = &stderr
		stdout, _ := command.StdoutPipe()
		testenv.Check(t, command.Start())
		_, _ = bufio.NewReader(stdout).ReadString('\n')
		testenv.Check(t, command.Process.Signal(syscall.SIGTERM))
		if got := command.Wait().Error() + " " + stderr.String(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestSeveralTapsShareALogWithTruncatedLines(t *testing.T) {
	testenv.Slow(t)
	log := testenv.Write(t, t.TempDir(), "log", `{"session":"earlier","tap":1,"mess`)
	target := launcher.Join(tapped(t, log, testenv.Server(t, "paged", "--api-key", "s3cr3t-value")...).Args)
	t.Setenv("SORT_KEY", "echo")
	var hosts sync.WaitGroup
	for _, era := range []string{"legacy", "legacy", "modern"} {
		hosts.Go(func() {
			e2e.Run(t, 0, "tokens", "--era", era, "--call", `echo={"text":"hello world","password":"hunter2"}`, target)
		})
	}
	hosts.Wait()
	text := testenv.Read(t, log)
	testenv.Check(t, os.Truncate(log, int64(len(text)-10)))
	output := e2e.Run(t, 0, "report", log).Shows("mcpfine 1 legacy 2025-11-25 2", "mcpfine 1 modern 2026-07-28 1",
		"Never called: 2 of 3 tools",
		"2 lines of the log")
	echo := e2e.Measured(t, 0, "report", log).Targets[0].Tap.Tools[0]
	if info, _ := os.Stat(log); info.Mode().Perm() != 0o600 || strings.Contains(text, "s3cr3t") ||
		strings.Contains(output.Stdout, "hunter2") ||
		echo.Name != "echo" || echo.Calls != 3 || echo.TokensOut != 6 || len(echo.Latency.SamplesMS) != 3 {
		t.Errorf("%v %+v", info.Mode(), echo)
	}
}
