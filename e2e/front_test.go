package e2e

import (
	"testing"

	"github.com/mcpfine/mcpfine/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// Many tests rely on the proxy to change only what they ask it to.
func TestTheProxyForwardsEverythingElseUnchanged(t *testing.T) {
	direct := Measured(t, 0, "tokens", Listening(t)).Targets[0].Tools
	renamed := Measured(t, 0, "tokens", Fronted(t, Replacing(`"echo"`, `"say"`))).Targets[0].Tools
	testenv.Equal(t, renamed.Items[0], direct.Items[0])
	testenv.Equal(t, renamed.Items[1].Name, "say")
}
