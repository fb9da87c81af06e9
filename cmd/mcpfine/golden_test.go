package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mcpfine/mcpfine/e2e"
	"github.com/mcpfine/mcpfine/internal/testenv"
)

// A chart's bytes depend on the machine's fonts, so the page is pinned without them.
var embeddedChart = regexp.MustCompile(`base64,[^"]+`)

// joinedTables is every table that --out wrote in one format, each under its file's name.
func joinedTables(t *testing.T, dir, extension string) string {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join(dir, "tables", "*."+extension))
	var joined strings.Builder
	for _, path := range paths {
		joined.WriteString("== " + filepath.Base(path) + "\n" + testenv.Read(t, path))
	}
	return joined.String()
}

func TestReleasedRecordsDrawAsTheGoldenFiles(t *testing.T) {
	for _, sample := range []string{
		"compare-1.json", "registry-1.json", "suite-run-1.json", "tap-report-1.json", "tap-1.jsonl",
		"compare-2.json", "history-2.json", "suite-run-2.json",
	} {
		t.Run(sample, func(t *testing.T) {
			path, dir := filepath.Join("testdata", "released", sample), t.TempDir()
			drawn := map[string]string{
				"brief.txt":     e2e.Run(t, 0, "report", path).Stdout,
				"detail.txt":    e2e.Run(t, 0, "report", path, "--detail", "--out", dir).Stdout,
				"report.md":     testenv.Read(t, dir, "report.md"),
				"report.html":   embeddedChart.ReplaceAllString(testenv.Read(t, dir, "report.html"), "base64,"),
				"junit.xml":     testenv.Read(t, dir, "junit.xml"),
				"benchstat.txt": testenv.Read(t, dir, "benchstat.txt"),
				"tables.csv":    joinedTables(t, dir, "csv"),
				"tables.tex":    joinedTables(t, dir, "tex"),
			}
			golden := filepath.Join("testdata", "golden", strings.TrimSuffix(sample, filepath.Ext(sample)))
			for name, got := range drawn {
				if *update {
					testenv.Write(t, golden, name, got)
				}
				if diff := cmp.Diff(testenv.Read(t, golden, name), got); diff != "" {
					t.Errorf("%s differs; if that is meant, run: go test ./cmd/mcpfine -run Golden -update\n%s", name, diff)
				}
			}
		})
	}
}

// flags.tsv has the command, name and type of every flag in the help of the last release.
func TestEveryReleasedFlagStillParses(t *testing.T) {
	values := map[string]string{
		"string": "1/2", "stringArray": "a=b,c", "stringSlice": "a,b", "bool": "true", "int": "2", "uint32": "4000000000",
		"float64": "2.5", "duration": "1m30s", "size": "80MB", "percent": "0.5%",
	}
	flags, err := os.ReadFile("testdata/flags.tsv")
	testenv.Check(t, err)
	for line := range strings.Lines(string(flags)) {
		fields := strings.Fields(line)
		command, _, err := new(app).rootCommand().Find(fields[:1])
		testenv.Check(t, err)
		name, kind := fields[1], fields[2]
		value := values[kind]
		if name == "label" || name == "max-model-tokens" {
			value = "a=2"
		}
		if err := command.ParseFlags([]string{"--" + name + "=" + value}); err != nil {
			t.Errorf("%s: %v", fields[0], err)
		} else if now := command.Flags().Lookup(name).Value.Type(); now != kind {
			t.Errorf("%s --%s was a %s and is a %s", fields[0], name, kind, now)
		}
	}
}
