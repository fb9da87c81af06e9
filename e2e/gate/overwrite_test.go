package gate

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/mcpfine/mcpfine/e2e"
	"github.com/mcpfine/mcpfine/internal/testenv"
)

func TestABaselineIsNotOverwritten(t *testing.T) {
	base := e2e.SavedRun(t, "tokens", e2e.Server(t))
	before, link := testenv.Read(t, base), filepath.Join(t.TempDir(), "link")
	testenv.Check(t, os.Symlink(filepath.Dir(base), link))
	for _, out := range []string{filepath.Dir(base), link} {
		e2e.Run(t, 2, "compare", base, e2e.Server(t, e2e.Longer), "--out", out).Shows("would overwrite")
	}
	e2e.Run(t, 0, "report", base, "--out", link)
	if _, err := os.Stat(filepath.Join(link, "run.previous.json")); err == nil || testenv.Read(t, base) != before {
		t.Error("the baseline changed, or reporting on it made a backup copy")
	}
}

func TestAnOverwrittenRecordIsBackedUp(t *testing.T) {
	path := e2e.SavedRun(t, "tokens", e2e.Server(t))
	first := testenv.Read(t, path)
	e2e.Run(t, 0, "tokens", e2e.Server(t, e2e.Longer), "--out", filepath.Dir(path))
	if testenv.Read(t, filepath.Dir(path), "run.previous.json") != first || testenv.Read(t, path) == first {
		t.Error("run.previous.json is not the first record")
	}
}

// A file size limit simulates a full disk, because a real full disk would need a mount.
func TestAFullDiskLeavesEarlierFilesIntact(t *testing.T) {
	testenv.Need(t, "sh")
	record := e2e.SavedRun(t, "tokens", e2e.Server(t))
	dir := filepath.Dir(record)
	slim := testenv.Write(t, dir, "slim.json", "earlier")
	for path, flags := range map[string][]string{record: {"--out", dir}, slim: {"--slim", slim}} {
		before := testenv.Read(t, path)
		args := []string{"-c", `trap '' XFSZ; ulimit -f 1; exec "$@"`, "sh", testenv.Binary(t, "cmd/mcpfine"), "tokens",
			e2e.Server(t, "many=50")}
		output, err := exec.Command("sh", append(args, flags...)...).CombinedOutput()
		if err == nil || testenv.Read(t, path) != before {
			t.Errorf("%s changed, or the failure was not reported: %v\n%s", path, err, output)
		}
	}
}

func TestBadOutputFlagsAreRejectedBeforeMeasuring(t *testing.T) {
	dir := t.TempDir()
	log, file := filepath.Join(dir, "log"), testenv.Write(t, dir, "file", "")
	for want, flags := range map[string][]string{
		"--out":    {"--out", filepath.Join(file, "below")},
		"--slim":   {"--slim", filepath.Join(file, "below.json")},
		"--table":  {"--table", "no-such-table"},
		"--select": {"--select", "no-such-server"},
	} {
		e2e.Run(t, 2, append([]string{"tokens", e2e.Server(t, "log="+log)}, flags...)...).Shows(want)
	}
	if _, err := os.Stat(log); err == nil {
		t.Error("the server was started")
	}
}
