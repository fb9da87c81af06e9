package output

import (
	"encoding/json"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/mcpfine/mcpfine/e2e"
	"github.com/mcpfine/mcpfine/internal/testenv"
)

// serverReporting writes a Node server that reports the given name into the working directory, and returns its command.
func serverReporting(t *testing.T, name, file string) string {
	t.Helper()
	testenv.Need(t, "node")
	testenv.Write(t, ".", file, strings.Replace(testenv.NodeServer, `name: "s"`, "name: "+strconv.Quote(name), 1)+"serve();")
	return "node " + file
}

func TestAServerIsShownByItsReportedNameIfThatIdentifiesIt(t *testing.T) {
	t.Chdir(t.TempDir())
	const longFlag = " --a-flag-that-is-too-long-for-a-row"
	notes, twin, mail := serverReporting(t, "notes", "a.js"), serverReporting(t, "notes", "b.js"), serverReporting(t, "mail", "c.js")
	for name, c := range map[string]struct{ args, shows, lacks []string }{
		"one server":       {[]string{notes}, []string{"notes 1 "}, []string{"a.js"}},
		"long commands":    {[]string{notes + longFlag, mail + longFlag}, []string{"notes 1 ", "mail 1 "}, []string{"a.js", "c.js"}},
		"short commands":   {[]string{notes, mail}, []string{"node a.js 1 ", "node c.js 1 "}, []string{"notes", "mail"}},
		"a duplicate name": {[]string{notes + longFlag, twin + longFlag}, []string{"a.js", "b.js"}, []string{"notes"}},
		"--name":           {[]string{"--name", "my server", notes}, []string{"my server 1 "}, []string{"notes"}},
	} {
		t.Run(name, func(t *testing.T) {
			e2e.Run(t, 0, append([]string{"tokens", "--table", "tokens"}, c.args...)...).Shows(c.shows...).Lacks(c.lacks...)
		})
	}
	saved := e2e.SavedRun(t, "tokens", notes)
	testenv.Equal(t, e2e.ReadRun(t, saved).Targets[0].Name, notes)
	e2e.Run(t, 0, "report", saved, "--table", "tokens", "--format", "csv").Shows(notes + ",1,").Lacks("notes")
}

func TestAHostileReportedNameIsEscaped(t *testing.T) {
	t.Chdir(t.TempDir())
	// Each name is short enough to be used as a label.
	for _, name := range []string{"=cmd <script>alert(1)</script>", "cmd | \\input{x} [a](b) @all", "cmd \x1b[31m\u202e\n# [a](b)"} {
		dir := t.TempDir()
		output := e2e.Run(t, 0, "bench", "--runs", "1", "--detail", "--out", dir, serverReporting(t, name, "a.js"))
		wantInert(t, output, dir, ".txt", ".md", ".tex", ".html", ".svg")
	}
}

// github-action-benchmark tracks each series by its name, so a new name would lose the user's history.
func TestGitHubBenchmarkNamesAreStable(t *testing.T) {
	namesOf := func(args ...string) (names []string) {
		var results []struct{ Name string }
		testenv.Check(t, json.Unmarshal([]byte(e2e.Run(t, 0, append(args, "--format", "github-benchmark")...).Stdout), &results))
		for _, result := range results {
			names = append(names, result.Name)
		}
		return names
	}
	var want []string
	for metric := range strings.SplitSeq("start-up,memory,tokens,model tokens,tokens with instructions,tools,tokens of one tool", ",") {
		want = append(want, "sh serve: "+metric)
	}
	testenv.Equal(t, namesOf("report", filepath.Join(testenv.Root, e2e.Released, "compare-2.json")), want)

	testenv.Need(t, "sh")
	e2e.Project(t, map[string]string{"serve": "exec " + e2e.Server(t)})
	testenv.Equal(t, namesOf("bench", "--runs", "1", "sh serve")[0], "sh serve: start-up") // not the name that the server reports
	e2e.Result{T: t, Stdout: strings.Join(namesOf("report", referenceRun), ";") + ";"}.Shows(": cold start;", ": error rate;",
		": install size;", ": p50 latency;", ": p99 latency;", ": packages;", ": tokens for gpt-oss;", ": tokens of one result;")
}
