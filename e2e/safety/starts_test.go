package safety

import (
	"os"
	"testing"

	"github.com/mcpfine/mcpfine/e2e"
	"github.com/mcpfine/mcpfine/internal/testenv"
)

// A server that rewrites a file at startup loses its contents if two copies start at the same time.
func TestTwoCopiesOfAServerNeverStartAtTheSameTime(t *testing.T) {
	testenv.Slow(t)
	testenv.Need(t, "python3")
	e2e.Project(t, files{"serving.py": pythonServer, "server.py": `import os, serving, time
try:
    os.mkdir("starting")
except FileExistsError:
    open("overlapped", "w")
    raise
time.sleep(0.1)
os.rmdir("starting")
serving.serve(echo=str)`})
	const server = "python3 server.py"
	e2e.Run(t, 1, "check", server)
	e2e.Run(t, 0, "compare", "--measure=tools", server, server)
	if _, err := os.Stat("overlapped"); err == nil {
		t.Error("two copies started at the same time")
	}
}
