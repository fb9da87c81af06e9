package proc

import (
	"testing"
	"time"

	"github.com/mcpfine/mcpfine/internal/testenv"
)

func TestAProcessIsOnlyIdleIfNothingCanWakeItInTime(t *testing.T) {
	testenv.Need(t, "node", "python3")
	const patience = 40 * time.Second
	const node, python = "process.stdin.resume(); console.log(); ", "import asyncio, signal, sys, threading, time; print(flush=True); "
	for _, c := range []struct {
		argv   []string
		isIdle bool
	}{
		{[]string{"node", "-e", node}, true},
		{[]string{"node", "-e", node + "setTimeout(() => {}, 600_000)"}, true},
		{[]string{"python3", "-c", python + "sys.stdin.read()"}, true},
		{[]string{"node", "-e", node + "setTimeout(() => {}, 30_000).unref()"}, false},
		{[]string{"node", "-e", node + "net.createServer().listen(0, '127.0.0.1')"}, false},
		{[]string{"node", "-e", node + "child_process.spawn('sleep', ['30'], { stdio: 'ignore' })"}, false},
		{[]string{"python3", "-c", python + "threading.Timer(30, print).start(); sys.stdin.read()"}, false},
		{[]string{"python3", "-c", python + "signal.signal(signal.SIGALRM, print); signal.alarm(30); sys.stdin.read()"}, false},
		{[]string{"python3", "-c", python + "asyncio.run(asyncio.sleep(30))"}, false},
	} {
		p, err := Prepare(Command{Argv: c.argv})
		testenv.Check(t, err)
		testenv.Check(t, p.Start())
		_, _ = p.Stdout.Read(make([]byte, 1))
		isIdle := false
		for attempt := 0; !isIdle && (attempt < 10 || c.isIdle && attempt < 1000); attempt++ {
			time.Sleep(20 * time.Millisecond)
			isIdle = p.idleState(patience) != ""
		}
		p.Stop(Grace{})
		if isIdle != c.isIdle {
			t.Errorf("%s: idle is %v", c.argv[2], isIdle)
		}
	}
}
