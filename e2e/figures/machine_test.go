package figures

import (
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"testing"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/e2e"
	"github.com/mcpfine/mcpfine/internal/testenv"
)

// As on macOS, where TMPDIR is below /var, a link to /private/var.
func TestACommitEqualsItselfWhenTheTemporaryFolderIsBehindALink(t *testing.T) {
	testenv.Need(t, "node", "git")
	link := filepath.Join(t.TempDir(), "link")
	testenv.Check(t, os.Symlink(t.TempDir(), link))
	e2e.Repository(t, files{"s.cjs": `require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
		const { id } = JSON.parse(line), result = { protocolVersion: "2025-06-18", capabilities: { tools: {}, resources: {} },
			serverInfo: { name: "s", version: "1" }, tools: [{ name: "work", inputSchema: { type: "object" } }], resourceTemplates: [],
			resources: [{ name: "notes", uri: "file://" + __dirname + "/notes.txt" }] };
		if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result }));
	});`})
	testenv.Binary(t, "cmd/mcpfine")
	t.Setenv("TMPDIR", link)
	e2e.Run(t, 0, "compare", "--base-ref=HEAD", "--measure=tools", "--fail-on-breaking", "node s.cjs")
}

func TestTimeInTheRunQueueIsNotReportedAsWaiting(t *testing.T) {
	testenv.Slow(t)
	testenv.Need(t, "taskset", "go")
	if runtime.GOOS != "linux" {
		t.Skip("only Linux reports that time")
	}
	source := testenv.Read(t, "..", "shapes", "testdata", "go", "main.go")
	e2e.Project(t, files{"main.go": source, "work.go": `package main
		var sum int
		func init() { for i := range 100_000_000 { sum += i % 7 } }`})
	// Two busy loops compete for the server's core for as long as mcpfine runs.
	script := `go build -o server main.go work.go
		core=$(taskset -cp $$ | sed 's/.*[ ,-]//')
		for i in 1 2; do taskset -c $core sh -c 'while :; do :; done' & loops="$loops $!"; done
		trap 'kill $loops' EXIT
		` + strconv.Quote(testenv.Binary(t, "cmd/mcpfine")) + ` why --runs=3 --no-remedies --out=o "taskset -c $core ./server"`
	e2e.Shell(t, script)
	target := e2e.ReadRun(t, "o", "run.json").Targets[0]
	for _, part := range target.Why.Parts {
		if part.Kind == record.PartWaiting && part.MS > target.Startup.MedianMS/3 {
			t.Errorf("%v ms of %v are reported as waiting", part.MS, target.Startup.MedianMS)
		}
	}
}
