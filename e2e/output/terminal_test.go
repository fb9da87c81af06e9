package output

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/e2e"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/internal/testenv"
	"github.com/mcpfine/mcpfine/internal/warning"
)

// screenLines is the most lines that a command prints about one server by default.
const screenLines = 45

// savedRecord writes a record to a file, and returns its path.
func savedRecord(t *testing.T, run *record.Run) string {
	t.Helper()
	var text strings.Builder
	testenv.Check(t, run.Write(&text))
	return testenv.Write(t, t.TempDir(), "run.json", text.String())
}

// characters counts the characters of a text, apart from spaces.
func characters(text string) map[string]int {
	counts := map[string]int{}
	for _, r := range strings.Join(strings.Fields(text), "") {
		counts[string(r)]++
	}
	return counts
}

// digitRuns returns the distinct runs of digits in a text, sorted.
func digitRuns(text string) []string {
	runs := strings.FieldsFunc(text, func(r rune) bool { return r < '0' || r > '9' })
	return slices.Compact(slices.Sorted(slices.Values(runs)))
}

func TestEveryCommandFitsANarrowTerminalAndLosesNothing(t *testing.T) {
	testenv.Slow(t)
	large, call := e2e.Server(t, "many=300"), `echo={"text":"hello"}`
	records := map[string]string{"suite": referenceRun}
	// These commands are slow or need the network, so their saved records are shown instead.
	for _, name := range []string{"history-2", "hosts-3", "registry-1", "soak-3", "tap-report-1"} {
		records[name] = filepath.Join(testenv.Root, e2e.Released, name+".json")
	}
	for name, c := range map[string]struct {
		status int
		args   []string
	}{
		"review":    {0, []string{"--runs", "2", large}},
		"bench":     {0, []string{"--runs", "6", large}},
		"why":       {0, []string{"--runs", "2", large}},
		"tokens":    {0, []string{"--price", "3", "--call", call, large}},
		"session":   {0, []string{"--runs", "2", "--call", call, large}},
		"footprint": {0, []string{large}},
		"check":     {1, []string{e2e.Server(t, "bad-cursor", "unknown-tool", "ping", "id-echoed")}},
		"load":      {0, []string{"--duration", "50ms", large}},
		"compare":   {1, []string{"--measure", "tools", e2e.Server(t), large}},
	} {
		t.Setenv("COLUMNS", "60")
		dir := t.TempDir()
		wantWidth(t, name, e2e.Run(t, c.status, slices.Concat([]string{name, "--out", dir}, c.args)...).Stdout, 60)
		records[name] = filepath.Join(dir, "run.json")
	}
	for name, path := range records {
		textAt := func(columns string) string {
			t.Setenv("COLUMNS", columns)
			return e2e.Run(t, 0, "report", path).Stdout
		}
		narrow, wide := textAt("60"), textAt("100")
		wantWidth(t, name, narrow, 60)
		// Wrapping reorders the words of a row, and a split table repeats its first column. But a row that is dropped loses
		// characters, and a row that is added brings new figures.
		inNarrow, inWide := characters(narrow), characters(wide)
		isLost := func(character string) bool { return inNarrow[character] < inWide[character] }
		if slices.ContainsFunc(slices.Collect(maps.Keys(inWide)), isLost) || !slices.Equal(digitRuns(narrow), digitRuns(wide)) {
			t.Errorf("%s shows different content at 60 and 100 columns:\n%s\n%s", name, narrow, wide)
		}
	}
}

// wantWidth checks that every line fits the width, except for commands, which are never wrapped so that they can be copied.
func wantWidth(t *testing.T, name, text string, width int) {
	t.Helper()
	for line := range strings.SplitSeq(text, "\n") {
		if ansi.StringWidth(line) > width && !strings.HasPrefix(line, "    mcpfine ") {
			t.Errorf("%s has a line that is wider than %d columns: %s", name, width, line)
		}
	}
}

func TestTheBusyMachineCaveatIsNeverCut(t *testing.T) {
	run := e2e.Measured(t, 0, "bench", "--runs", "2", e2e.Server(t, "many=300"))
	run.Targets[0].Warn(warning.BusyMachine, "other processes kept 2.0 of 2 cores busy")
	// The reasons come before the caveat, and are long enough to fill the screen by themselves.
	run.Verdict = &record.Verdict{Outcome: record.Fail, Headline: "Failed: 20 budgets"}
	for i := range 20 {
		run.Verdict.Reasons = append(run.Verdict.Reasons, fmt.Sprint("Reason ", i, strings.Repeat(" is long", 60)))
	}
	output := e2e.Run(t, 0, "report", savedRecord(t, run)).Shows("Reason 0", "The machine was busy with other work").Lacks("Reason 19")
	if lines := strings.Count(output.Stdout, "\n"); lines > screenLines {
		t.Errorf("%d lines:\n%s", lines, output.Stdout)
	}
}

func TestTokensAndFootprintOpenWithTheirFigure(t *testing.T) {
	firstLine := func(path string) string {
		line, _, _ := strings.Cut(e2e.Run(t, 0, "report", path).Stdout, "\n")
		return line
	}
	server := e2e.Server(t, "many=1")
	tokens, footprint := e2e.SavedRun(t, "tokens", server), e2e.SavedRun(t, "footprint", server)
	testenv.Equal(t, firstLine(footprint),
		fmt.Sprintf("testserver takes %s on disk.", show.Bytes(e2e.ReadRun(t, footprint).Targets[0].Footprint.Bytes)))
	want := fmt.Sprintf("testserver sends %d tokens to the model for its 4 tools", e2e.ReadRun(t, tokens).Targets[0].Tools.ModelTokens)
	if got := firstLine(tokens); !strings.HasPrefix(got, want) {
		t.Errorf("the first line is %q, want it to start with %q", got, want)
	}
}
