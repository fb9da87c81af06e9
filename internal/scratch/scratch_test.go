package scratch

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/mcpfine/mcpfine/internal/testenv"
)

func TestOnlyTheFoldersOfDeadRunsAreSwept(t *testing.T) {
	parent := t.TempDir()
	t.Setenv("TMPDIR", parent)
	killed, killedErr := New("test")
	live, liveErr := New("test")
	testenv.Check(t, errors.Join(killedErr, liveErr, killed.lock.Close())) // the OS releases the lock when a process dies
	defer live.Remove()
	testenv.Check(t, os.Chmod(filepath.Dir(testenv.Write(t, killed.Path(), "modules/file", "")), 0o500))
	unrelated := testenv.Write(t, parent, "mcpfine-results/run.json", "")
	sweep(parent)
	for path, stays := range map[string]bool{killed.Path(): false, live.Path(): true, unrelated: true} {
		if _, err := os.Stat(path); (err == nil) != stays {
			t.Errorf("%s: %v", path, err)
		}
	}
	if live.Clear("..") == nil || live.Clear("") == nil {
		t.Error("a path outside the folder was cleared")
	}
}
