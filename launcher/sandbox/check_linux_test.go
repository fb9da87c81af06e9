package sandbox

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcpfine/mcpfine/internal/testenv"
	"github.com/mcpfine/mcpfine/launcher/sandbox/internal/supervisor"
)

// The Seccomp method blocks only the network. Used as a full sandbox, it leaks the way a faulty Seatbelt profile would.
func TestTheCheckRejectsASandboxThatLeaks(t *testing.T) {
	if err := (&Sandbox{method: supervisor.Seccomp, networkOnly: true}).check(t.Context()); err != nil {
		t.Skip(err)
	}
	leaky := &Sandbox{method: supervisor.Seccomp}
	if err := leaky.check(t.Context()); err == nil || !strings.Contains(err.Error(), "Unix socket was not blocked") {
		t.Errorf("with a socket to reach: %v", err)
	}
	tooLongForASocket := filepath.Join(t.TempDir(), strings.Repeat("x", 120))
	testenv.Check(t, os.Mkdir(tooLongForASocket, 0o700))
	t.Setenv("TMPDIR", tooLongForASocket)
	if err := leaky.check(t.Context()); err == nil || !strings.Contains(err.Error(), "changed a file outside the sandbox") {
		t.Errorf("with only a file to change: %v", err)
	}
}
