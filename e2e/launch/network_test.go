package launch

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/mcpfine/mcpfine/e2e"
	"github.com/mcpfine/mcpfine/internal/testenv"
	"github.com/mcpfine/mcpfine/launcher/sandbox"
)

func TestNoNetworkAppliesToEveryLaunch(t *testing.T) {
	if _, err := sandbox.NetworkOnly(t.Context()); err != nil {
		e2e.Run(t, 2, "tokens", "--no-network", e2e.Server(t)).Shows("--no-network: ")
		t.Skip(err)
	}
	testenv.Need(t, "python3")
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	testenv.Check(t, err)
	defer listener.Close()
	var calls atomic.Int32
	go func() {
		for connection, err := listener.Accept(); err == nil; connection, err = listener.Accept() {
			calls.Add(1)
			_ = connection.Close()
		}
	}()
	script := testenv.Write(t, t.TempDir(), "server.py", fmt.Sprintf(`import socket
with socket.socket() as s:
    if s.connect_ex(("127.0.0.1", %d)) == 0: s.recv(1)
%s
serve()`, listener.Addr().(*net.TCPAddr).Port, testenv.PythonServer))
	everything := e2e.SuiteFile(t, "{runs: 2, targets: [{command: [python3, %q], measure: [tokens, why, footprint, session, check, load], "+
		"checks: [stdout-clean], calls: [{tool: ask}], load: {duration: 20ms}}]}", script)
	if run := e2e.Measured(t, 0, "suite", "--no-network", everything); calls.Load() != 0 || !run.NoNetwork || run.Targets[0].Why == nil {
		t.Errorf("%d launches reached the listener: %+v", calls.Load(), run)
	}
	e2e.Run(t, 0, "tokens", "python3 "+script)
	if calls.Load() == 0 {
		t.Error("the server did not reach the listener even without --no-network")
	}

	e2e.Run(t, 2, "bench", "--no-network", "--cold", "npx server").Shows("cannot be combined with --no-network")
	e2e.Run(t, 3, "tokens", "--no-network", "sh -c 'docker run -i image'").Shows("--network=none")
	e2e.Run(t, 3, "suite", "--no-network", e2e.SuiteFile(t, `targets: [{command: x, url: "http://127.0.0.1:{port}"}]`)).Shows("over HTTP")
}

func TestTheNetworkHintIsOnlyShownIfTheServerNamesNoOtherCause(t *testing.T) {
	if _, err := sandbox.NetworkOnly(t.Context()); err != nil {
		t.Skip(err)
	}
	const hint = "without a network, which it may need"
	e2e.Run(t, 3, "tokens", "--no-network", "false").Shows(hint)
	e2e.Run(t, 3, "tokens", "--no-network", e2e.Server(t, "crash")).Shows("fatal: the key").Lacks(hint)
	e2e.Run(t, 3, "tokens", "false").Lacks(hint)
}

func TestInstallOnlyStartsNothing(t *testing.T) {
	testenv.Installs(t)
	log := filepath.Join(t.TempDir(), "log")
	file := e2e.SuiteFile(t, "{budgets: {tokens: 1}, figures: [{file: a.md, table: tokens}], targets: [{server: go}, {command: %q}]}",
		e2e.Server(t, "log="+log))
	e2e.Run(t, 0, "suite", "--install-only", file).Shows("go/binary only installed", "nothing to install")
	if _, err := os.Stat(log); err == nil {
		t.Error("a server was started")
	}
}
