package soak

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/mcpfine/mcpfine/e2e"
	"github.com/mcpfine/mcpfine/internal/testenv"
)

const caches = "node testdata/caches.cjs "

// This test takes over two minutes with the default settings. Nearly all of that is waiting, so it runs in parallel with the other tests.
func TestTheDefaultsDistinguishACacheFromALeak(t *testing.T) {
	together(t, map[string]string{"lru-10000": "", "ttl": "", "worker": "leak-call:retained"}, func(t *testing.T, mode, want string) {
		run := e2e.Measured(t, statusFor(want), "compare", "--measure=kept", "--call=work", caches+"clean", caches+mode)
		testenv.Equal(t, found(run.Targets[1]), want)
	})
}

func TestALeakIsFoundInAnyThreadOrChild(t *testing.T) {
	together(t, map[string]bool{"blocked-worker": true, "late-child": true}, func(t *testing.T, mode string, _ bool) {
		run := e2e.Measured(t, 1, "soak", smallCaches, noTTL, "--duration=8s", "--call=work", caches+mode)
		testenv.Equal(t, found(run.Targets[0]), "leak-call:retained")
	})
}

func TestCallsTooSlowToFillACacheAreInconclusive(t *testing.T) {
	together(t, map[string][]string{
		"soak":    {"soak", caches + "leak"},
		"compare": {"compare", "--measure=kept", caches + "clean", caches + "leak"},
	}, func(t *testing.T, _ string, args []string) {
		e2e.Run(t, 3, append(args, "--call=work", "--duration=1s", "--cache-size=1000000", noTTL)...).
			Shows("a leak, or a cache of up to 1,000,000 entries", "retained by retained", "To find out which, run again with --duration")
	})
}

func TestAHeapThatBecomesUnreadableIsReported(t *testing.T) {
	t.Parallel()
	testenv.Slow(t)
	testenv.Need(t, "node")
	e2e.Run(t, 0, "soak", "--call=work", "--duration=4s", "--timeout=4s", caches+"broken-hook").Shows("heap could not be read")
}

// macOS starts programs with a limit of 256 open files.
func TestALeakOfFilesIsAFindingUnderALowLimit(t *testing.T) {
	t.Parallel()
	testenv.Slow(t)
	testenv.Need(t, "python3", "sh")
	if runtime.GOOS != "linux" {
		t.Skip("only Linux reports the limit of another process")
	}
	run := e2e.Measured(t, 1, "soak", "--duration=3s", "--call=work", `sh -c "ulimit -n 256; exec `+faulty("files")+`"`)
	testenv.Equal(t, found(run.Targets[0]), "leak-descriptors:faulty.py")
}

// A framework build of Python on macOS is named Python.
func TestPythonIsRecognizedByItsNameOnMacOS(t *testing.T) {
	t.Parallel()
	testenv.Slow(t)
	testenv.Need(t, "python3")
	python, err := exec.CommandContext(t.Context(), "python3", "-c", "import sys; print(sys.executable, end='')").Output()
	testenv.Check(t, err)
	renamed := filepath.Join(t.TempDir(), "Python")
	testenv.Check(t, os.Symlink(string(python), renamed))
	command := strings.Replace(faulty("large"), "python3", renamed, 1)
	r := e2e.Measured(t, 0, "soak", "--duration=1s", "--call=work", command).Targets[0].Soak.Repetitions[0]
	if smallest := r.Allocated.SmallestBytes * float64(r.Count); smallest > float64(r.Samples[0].AllocatedBytes) {
		t.Errorf("a growth of %.0f bytes would have gone unnoticed, in a server of %d", smallest, r.Samples[0].AllocatedBytes)
	}
}
