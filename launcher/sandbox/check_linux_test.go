package sandbox

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcpfine/mcpfine/internal/testenv"
	"github.com/mcpfine/mcpfine/launcher/sandbox/internal/supervisor"
)

// The method Seccomp only takes the network away, so as a full sandbox it has the leaks that a wrong Seatbelt profile would have.
func TestTheCheckRejectsASandboxThatLeaks(t *testing.T) {
	if err := (&Sandbox{method: supervisor.Seccomp, networkOnly: true}).check(t.Context()); err != nil {
		t.Skip(err)
	}
	leaky := &Sandbox{method: supervisor.Seccomp}
	if err := leaky.check(t.Context()); err == nil || !strings.Contains(err.Error(), "reached a Unix socket") {
		t.Errorf("with a socket to reach: %v", err)
	}
	tooLongForASocket := filepath.Join(t.TempDir(), strings.Repeat("x", 120))
	testenv.Check(t, os.Mkdir(tooLongForASocket, 0o700))
	t.Setenv("TMPDIR", tooLongForASocket)
	if err := leaky.check(t.Context()); err == nil || !strings.Contains(err.Error(), "a test write got out") {
		t.Errorf("with only a file to change: %v", err)
	}
}
