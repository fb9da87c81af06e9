// Package dist tests the packages that "make dist" builds, by installing them as a user without Go would.
package dist

import (
	"bufio"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/e2e"
	"github.com/mcpfine/mcpfine/internal/testenv"
	"github.com/mcpfine/mcpfine/launcher"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestEachWayToInstallWorksOfflineAndWithoutGo(t *testing.T) {
	testenv.Slow(t)
	testenv.Need(t, "npm", "python3", "tar")
	dir, server := t.TempDir(), e2e.Server(t)
	t.Setenv("VERSION", "v1.0.0-beta.1")
	e2e.Shell(t, "go -C "+launcher.Join([]string{testenv.Root})+" run ./cmd/dist -out "+dir+" -platform "+runtime.GOOS+"/"+runtime.GOARCH)
	e2e.Shell(t, "cd "+dir+` && npm install --global --offline --prefix npm ./*.tgz &&
		python3 -m venv pip && pip/bin/pip install --no-index ./*.whl && mkdir -p tar/bin &&
			tar -xzf ./*.tar.gz -C tar/bin --strip-components 1`)
	node := strings.TrimSpace(e2e.Shell(t, "node -p process.execPath"))
	testenv.Check(t, errors.Join(os.Mkdir(filepath.Join(dir, "path"), 0o755), os.Symlink(node, filepath.Join(dir, "path", "node"))))
	t.Run("PyPI's rules", func(t *testing.T) { checkWheel(t, dir) })
	t.Run("publishing to npm", func(t *testing.T) { checkPublishing(t, dir) })
	for _, way := range []string{"npm", "pip", "tar"} {
		t.Run(way, func(t *testing.T) {
			program := filepath.Join(dir, way, "bin", "mcpfine")
			mcpfine := func(args ...string) *exec.Cmd {
				command := exec.CommandContext(t.Context(), program, args...)
				command.Dir, command.Env = dir, append(os.Environ(), "PATH="+filepath.Join(dir, "path"))
				return command
			}
			checkLicenses(t, filepath.Join(dir, way))
			if text, err := mcpfine("review", "--settle", "0", server).Output(); err != nil || !strings.Contains(string(text), "Next:") {
				t.Errorf("%v: %s", err, text)
			}
			overBudget := mcpfine("tokens", "--settle", "0", "--max-tokens", "1", server)
			_ = overBudget.Run()
			if overBudget.ProcessState.ExitCode() != 1 {
				t.Errorf("an exceeded budget ended with %v", overBudget.ProcessState)
			}
			checkSignalIsForwarded(t, mcpfine)
			tapped := launcher.Join([]string{program, "tap", "--log", filepath.Join(dir, way+".log"), "--"}) + " " + server
			both := e2e.Measured(t, 0, "bench", "--runs", "1", server, tapped).Targets
			own := func(m *record.Memory) int64 { return m.MedianBytes - m.LauncherBytes }
			if own(both[1].Memory) > 2*own(both[0].Memory) {
				t.Errorf("the wrapper's memory was counted as the server's: %+v, and %+v without it", both[1].Memory, both[0].Memory)
			}
		})
	}
}

func checkLicenses(t *testing.T, dir string) {
	t.Helper()
	text := e2e.Shell(t, "find "+dir+` -name THIRD_PARTY_LICENSES -execdir cat LICENSE {} \;`)
	for _, wanted := range []string{"MIT License", "The Go Authors", "SIL OPEN FONT LICENSE", "tiktoken-go", "fasthttp"} {
		if !strings.Contains(text, wanted) {
			t.Errorf("the license files do not contain %q", wanted)
		}
	}
}

// checkSignalIsForwarded sends SIGTERM once the server has started, and checks that mcpfine shuts down cleanly.
func checkSignalIsForwarded(t *testing.T, mcpfine func(...string) *exec.Cmd) {
	t.Helper()
	log := filepath.Join(t.TempDir(), "log")
	command := mcpfine("load", "--duration", "1h", "--rate", "10", e2e.Server(t, "log="+log))
	stdout, _ := command.StdoutPipe()
	testenv.Check(t, command.Start())
	e2e.Eventually(t, "the server starts", func() bool {
		_, err := os.Stat(log)
		return err == nil
	})
	testenv.Check(t, command.Process.Signal(syscall.SIGTERM))
	first, _ := bufio.NewReader(stdout).ReadString('\n')
	_ = command.Wait()
	if command.ProcessState.ExitCode() != 130 || !strings.HasPrefix(first, "Interrupted") {
		t.Errorf("%v, after %q", command.ProcessState, first)
	}
	e2e.NoneAlive(t, log)
}
