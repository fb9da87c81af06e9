package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcpfine/mcpfine/internal/testenv"
	"github.com/mcpfine/mcpfine/launcher"
	"github.com/mcpfine/mcpfine/launcher/connection"
)

// Longer is a fault of the test server that adds some tokens to its tool list.
const Longer = "describe=Return the text that was given, exactly as it was given, with nothing added and nothing taken away."

// Listening starts the test server on HTTP and returns its URL.
func Listening(t *testing.T, faults ...string) string {
	t.Helper()
	connector := connection.NewConnector(&launcher.Target{Argv: testenv.Server(t, append(faults, "http")...),
		URL: "http://127.0.0.1:{port}/mcp"})
	testenv.Check(t, connector.Serve(t.Context()))
	t.Cleanup(connector.Stop)
	return connector.URL
}

// SuiteFile formats a suite, writes it to a file, and returns its path.
func SuiteFile(t *testing.T, format string, args ...any) string {
	t.Helper()
	return testenv.Write(t, t.TempDir(), "suite.yaml", fmt.Sprintf(format, args...))
}

// Server returns a target that starts the test server with the faults.
func Server(t *testing.T, faults ...string) string {
	t.Helper()
	return launcher.Join(testenv.Server(t, faults...))
}

// InstalledIncident installs one of the built-in suite's incident servers, and returns its folder.
func InstalledIncident(t *testing.T, name string) string {
	t.Helper()
	testenv.Installs(t)
	target := Measured(t, 0, "suite", SuiteFile(t, "targets: [{server: %s, measure: [tools]}]", name)).Targets[0]
	_, inCache, _ := strings.Cut(target.Command, "$MCPFINE_CACHE/")
	return filepath.Join(os.Getenv("MCPFINE_CACHE"), strings.Split(inCache, "/")[0])
}
