package e2e

import (
	"testing"

	"github.com/mcpfine/mcpfine/internal/testenv"
)

// ScratchRepository creates a git repository with two commits, and makes it the test's working directory.
// The second commit lengthens a tool's description.
func ScratchRepository(t *testing.T) {
	t.Helper()
	testenv.Need(t, "git")
	short, long, dir := Server(t), Server(t, Longer), t.TempDir()
	t.Chdir(dir)
	testenv.Write(t, dir, "source", "exec "+short)
	Shell(t, "git init -q && git add . && git commit -qm one")
	testenv.Write(t, dir, "source", "exec "+long)
	Shell(t, "git commit -qam two && touch untracked")
}

// Repository creates a git repository with the files in one commit on main, and makes it the test's working directory.
func Repository(t *testing.T, files map[string]string) (root string) {
	t.Helper()
	testenv.Need(t, "git")
	root = t.TempDir()
	for name, content := range files {
		testenv.Write(t, root, name, content)
	}
	t.Chdir(root)
	Shell(t, "git init -q -b main && git add . && git commit -qm one")
	return root
}
