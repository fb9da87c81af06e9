package targets

import (
	"fmt"
	"maps"
	"os/exec"
	"slices"
	"strings"
	"testing"

	library "github.com/mcpfine/mcpfine"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/testenv"
	"github.com/mcpfine/mcpfine/launcher"
)

// stepsIn creates a repository in which each commit starts the test server with the given faults. It returns the commits where
// history finds a change, and the number of commits that it built.
func stepsIn(b *testing.B, commits int, faults func(commit int) []string) (named map[int]bool, builds int) {
	b.Helper()
	var script strings.Builder
	for i := range commits {
		line := launcher.Join([]string{"exec " + launcher.Join(testenv.Server(b, faults(i)...))})
		fmt.Fprintf(&script, "echo %s >server; git add .; git -c user.name=t -c user.email=t@example.com commit -q --allow-empty -m %d\n",
			line, i)
	}
	b.Chdir(b.TempDir())
	testenv.Check(b, exec.Command("sh", "-ec", "git init -q\n"+script.String()).Run())
	run, err := library.HistoryOfCommits(b.Context(), library.Options{}, fmt.Sprintf("HEAD~%d..", commits-1),
		library.Command("sh", "server"))
	testenv.Check(b, err)
	named = map[int]bool{}
	for _, p := range run.History.Points {
		if slices.ContainsFunc(run.History.Steps, func(step record.HistoryStep) bool { return step.Ref == p.Ref }) {
			named[p.Index] = true
		}
	}
	return named, len(run.History.Points)
}

func from(first, commit int, fault string) string {
	if commit < first {
		return "none"
	}
	return fault
}

// BenchmarkHistory checks that history finds planted changes of 40 ms and of 60 tokens, and finds nothing when nothing changed.
func BenchmarkHistory(b *testing.B) {
	exactly := func(named map[int]bool, want ...int) float64 {
		if slices.Equal(slices.Sorted(maps.Keys(named)), want) {
			return 1
		}
		return 0
	}
	named, _ := stepsIn(b, 12, func(i int) []string { return []string{"delay=20", from(4, i, "delay=60"), from(9, i, "many=2")} })
	report(b, exactly(named, 4, 9), "two-named-exactly", 1, 1)

	named, builds := stepsIn(b, 200, func(i int) []string { return []string{"delay=20", from(137, i, "delay=60")} })
	report(b, exactly(named, 137), "one-in-200-named-exactly", 1, 1)
	report(b, float64(builds), "builds", 0, 20)

	quiet := 0.0
	for range 10 {
		named, _ := stepsIn(b, 12, func(int) []string { return []string{"delay=5"} })
		quiet += exactly(named)
	}
	report(b, quiet, "quiet-in-10", 10, 10)
}
