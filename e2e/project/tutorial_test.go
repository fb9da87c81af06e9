package project

import (
	"strings"
	"testing"

	"github.com/mcpfine/mcpfine/e2e"
	"github.com/mcpfine/mcpfine/internal/testenv"
	"github.com/mcpfine/mcpfine/launcher"
)

// The tutorial's commands run as they stand, but with few rounds, and with the server kept off the network where that can be done.
func TestTheTutorial(t *testing.T) {
	testenv.Installs(t)
	testenv.Need(t, "npm", "bash", "git")
	e2e.Run(t, 0, "footprint", "--timeout", "1s", "npm:esbuild@0.28.2") // so that why finds it without a network
	mcpfine := launcher.Join(append(testenv.Offline(), testenv.Binary(t, "cmd/mcpfine")))
	script := `set -e; mcpfine() { case $1 in why) set -- "$@" --runs 2 --warmup 0 ;;
compare) set -- "$@" --runs 7 --warmup 0 --max-slowdown 1000% ;; esac; npm_config_offline=true ` + mcpfine + ` "$@"; }` + "\n" +
		strings.Join(e2e.Blocks(testenv.Read(t, testenv.Root, "docs", "tutorial.md"), "sh tutorial"), "")
	dir := e2e.Project(t, map[string]string{"tutorial.sh": script})
	said := e2e.Result{T: t, Stdout: e2e.Shell(t, "bash tutorial.sh 2>&1")}
	said.Shows("What to fix first", "Wrote .github/workflows/mcpfine.yml", "limit is now required", "The check failed",
		"Startup time breakdown", "Bundle the server")
	if !strings.Contains(testenv.Read(t, dir, "notes", "startup.svg"), "zod") {
		t.Error("the chart lacks its row")
	}
}
