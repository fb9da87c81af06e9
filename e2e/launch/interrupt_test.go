package launch

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/mcpfine/mcpfine/e2e"
	"github.com/mcpfine/mcpfine/internal/testenv"
)

func TestInterruptStopsEveryChildAndSavesWhatWasMeasured(t *testing.T) {
	testenv.Slow(t)
	dir := t.TempDir()
	log := filepath.Join(dir, "log")
	command := exec.Command(testenv.Binary(t, "cmd/mcpfine"), "bench", "--runs", "100000", "--out", dir, e2e.Server(t, "child", "log="+log))
	testenv.Check(t, command.Start())
	e2e.Eventually(t, "ten launches", func() bool {
		lines, _ := os.ReadFile(log)
		return bytes.Count(lines, []byte("\n")) >= 10
	})
	testenv.Check(t, command.Process.Signal(os.Interrupt))
	_ = command.Wait()
	run := e2e.ReadRun(t, dir, "run.json")
	if target := run.Targets[0]; command.ProcessState.ExitCode() != 130 || !run.Interrupted || target.Error != nil ||
		target.Startup == nil || target.Tools.Count != 3 {
		t.Errorf("%v: %+v", command.ProcessState, target)
	}
	e2e.NoneAlive(t, log)
}
