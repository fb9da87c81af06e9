package e2e

import (
	"testing"

	"github.com/mcpfine/mcpfine/launcher/sandbox"
)

// NeedPrivateNetwork skips a test if this machine's sandbox cannot have a backend.
func NeedPrivateNetwork(t testing.TB) {
	t.Helper()
	box, _ := sandbox.New(t.Context())
	if _, err := box.WithGateway(nil); err != nil {
		t.Skip(err)
	}
}
