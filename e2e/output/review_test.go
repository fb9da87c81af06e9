package output

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcpfine/mcpfine/e2e"
	"github.com/mcpfine/mcpfine/internal/testenv"
	"github.com/mcpfine/mcpfine/launcher"
)

func TestAReviewCallsNoToolAndItsCommandsRun(t *testing.T) {
	testenv.Slow(t)
	log := filepath.Join(t.TempDir(), "launches")
	// Its second call would end it, and the first is check's, of a tool that does not exist.
	target := e2e.Measured(t, 0, "review", "--env", "MODE=a", e2e.Server(t, "many=400", "name=a.b", "die-at=3", "log="+log)).Targets[0]
	if target.Why == nil || target.Memory == nil || target.Footprint == nil || len(target.Checks) == 0 {
		t.Fatalf("%+v", target)
	}
	if launches := strings.Count(testenv.Read(t, log), "\n"); launches > 45 {
		t.Errorf("it took %d launches", launches)
	}
	if len(target.Actions) != 3 || target.Actions[0].ID != "refused" || target.Actions[2].ID != "heavy-catalogue" {
		t.Fatalf("%+v", target.Actions)
	}
	words, err := launcher.Split(target.Actions[0].Command)
	testenv.Check(t, err)
	e2e.Run(t, 0, words[1:]...).Shows("a.b")
}

func TestAReviewRanksASetUp(t *testing.T) {
	testenv.Slow(t)
	server := testenv.Server(t)[0]
	config := testenv.Write(t, t.TempDir(), "mcp.json", fmt.Sprintf(`{"mcpServers": {"light": {"command": %q},
		"heavy": {"command": %[1]q, "args": ["many=400"], "env": {"API_KEY": "a-secret-of-the-users"}}, "remote": {"url": %q}}}`,
		server, e2e.Listening(t, "many=20")))
	text := e2e.Run(t, 0, "review", "--runs", "2", "--config", config).Shows("--server heavy", "heavier than").Stdout
	heavy, remote, light := strings.Index(text, "\nheavy "), strings.Index(text, "\nremote "), strings.Index(text, "\nlight ")
	if heavy < 0 || heavy > remote || remote > light || strings.Contains(text, "a-secret") {
		t.Error(text)
	}
}
