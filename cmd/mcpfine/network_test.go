package main

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/mcpfine/mcpfine/internal/client/proc"
	"github.com/mcpfine/mcpfine/internal/testenv"
)

func TestNoLaunchHasANetwork(t *testing.T) {
	if err := proc.CheckNoNetwork(t.Context()); err != nil {
		cli(t, 2, "tokens", "--no-network", server(t)).shows("--no-network: ")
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
	everything := suiteFile(t, "{runs: 2, targets: [{command: [python3, %q], measure: [tokens, why, footprint, session, check, load], "+
		"checks: [stdout-clean], calls: [{tool: ask}], load: {duration: 20ms}}]}", script)
	if run := measured(t, 0, "suite", "--no-network", everything); calls.Load() != 0 || !run.NoNetwork || run.Targets[0].Why == nil {
		t.Errorf("%d launches reached the listener: %+v", calls.Load(), run)
	}
	cli(t, 0, "tokens", "python3 "+script)
	if calls.Load() == 0 {
		t.Error("with a network too, the server reaches nothing")
	}

	cli(t, 2, "bench", "--no-network", "--cold", "npx server").shows("cannot go with --no-network")
	cli(t, 3, "tokens", "--no-network", "sh -c 'docker run -i image'").shows("--network=none")
	cli(t, 3, "suite", "--no-network", suiteFile(t, `targets: [{command: x, url: "http://127.0.0.1:{port}"}]`)).shows("over HTTP")
	cli(t, 3, "tokens", "--no-network", server(t, "crash")).shows("without a network, which it may need")
}

func TestInstallOnlyStartsNothing(t *testing.T) {
	testenv.Installs(t)
	log := filepath.Join(t.TempDir(), "log")
	file := suiteFile(t, "{budgets: {tokens: 1}, figures: [{file: a.md, table: tokens}], targets: [{server: go}, {command: %q}]}",
		server(t, "log="+log))
	cli(t, 0, "suite", "--install-only", file).shows("go/binary installed, and not started", "nothing to install")
	if _, err := os.Stat(log); err == nil {
		t.Error("a server was started")
	}
}
