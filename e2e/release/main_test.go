// Package release tries the gate on the changes that a release really brings.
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

// source is that of a Node server with a build, such as {leaks: true}.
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

// project is a package with the server in dist, and gives its folder.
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

// verdicts are those of the first comparison, by metric.
func verdicts(run *record.Run) map[string]string {
	byMetric := map[string]string{}
	for _, change := range run.Gate.Comparisons[0].Changes {
		byMetric[change.Metric] = cmp.Or(change.Note, change.Verdict)
	}
	return byMetric
}
