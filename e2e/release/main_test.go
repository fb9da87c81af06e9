// Package release tests the gate on the kinds of change that real releases contain.
package release

import (
	"cmp"
	"testing"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/testenv"
	"github.com/mcpfine/mcpfine/launcher"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// source returns the code of a Node server with the given build options, such as {leaks: true}.
func source(t *testing.T, build string) string {
	t.Helper()
	testenv.Slow(t)
	testenv.Need(t, "node")
	return "const BUILD = " + build + ";\n" + testenv.Read(t, testenv.Root, "e2e", "release", "testdata", "server.cjs")
}

func server(t *testing.T, build string) string {
	t.Helper()
	return launcher.Join([]string{"node", testenv.Write(t, t.TempDir(), "server.cjs", source(t, build))})
}

// project creates an npm package with the server in dist, and returns its directory.
func project(t *testing.T, build string, more map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range bench.Layered(map[string]string{
		"package.json":  `{"name": "archive-mcp", "version": "1.0.0", "files": ["dist"], "bin": "dist/index.js"}`,
		"dist/index.js": "#!/usr/bin/env node\n" + source(t, build),
	}, more) {
		testenv.Write(t, dir, name, text)
	}
	return dir
}

// verdicts returns the verdicts of the first comparison, by metric. A change's note replaces its verdict.
func verdicts(run *record.Run) map[string]string {
	byMetric := map[string]string{}
	for _, change := range run.Gate.Comparisons[0].Changes {
		byMetric[change.Metric] = cmp.Or(change.Note, change.Verdict)
	}
	return byMetric
}
