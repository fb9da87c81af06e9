package main

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"github.com/mcpfine/mcpfine/e2e"
	"github.com/mcpfine/mcpfine/internal/testenv"
)

func TestAFlagWithNoEffectIsWarnedOf(t *testing.T) {
	saved := testenv.Write(t, t.TempDir(), "tools.json", `[{"name": "a"}]`)
	for want, args := range map[string][]string{
		"--runs has no effect: startup time is not measured": {
			"suite", "--duration=20ms", "--runs=3", e2e.SuiteFile(t, "targets: [{command: %q, measure: [load]}]", e2e.Server(t)),
		},
		"--header has no effect: no target is a URL":                           {"tokens", "--header=A: b", e2e.Server(t)},
		"--cold has no effect: no target starts through npx or uvx":            {"bench", "--runs=1", "--cold", e2e.Server(t)},
		"--era has no effect: no target is a live server":                      {"tokens", "--era=modern", saved},
		"--table has no effect: --format json has no tables":                   {"tokens", "--format=json", "--table=tools", saved},
		"--gate-saved has no effect: neither side is a saved run":              {"compare", "--gate-saved", saved, saved},
		"--theme has no effect: no chart is written without --chart or --out":  {"tokens", "--theme=dark", saved},
		"--width has no effect: no chart file or LaTeX is written":             {"tokens", "--width=8cm", saved},
		"--title has no effect: it needs --chart, a single --table, or a page": {"tokens", "--title=Mine", saved},
		"--encoding has no effect: the tokens of a saved run have already been counted": {
			"report", "--encoding=cl100k_base", "testdata/released/compare-1.json",
		},
	} {
		if output := e2e.Run(t, 0, args...).Shows(want); strings.Count(output.Stderr, "no effect") != 1 {
			t.Errorf("%v: %s", args, output.Stderr)
		}
	}
}

func TestFlagsThatWorkAreNotWarnedOf(t *testing.T) {
	output := e2e.Run(t, 0, "bench", "--runs=1", "--warmup=0", "--seed=1", "--env=A=b", "--era=modern", "--only=add", "--price=1",
		"--detail",
		e2e.Server(t))
	if strings.Contains(output.Stderr, "has no effect") {
		t.Error(output.Stderr)
	}
}

func TestShortHelpFitsFiftyLinesAndPointsToTheRest(t *testing.T) {
	e2e.Run(t, 0, "compare", "--help").Shows("--base-ref", `"mcpfine help compare"`).Lacks("--cache-ttl")
	e2e.Run(t, 0, "help").Shows("Exit codes:", "A TARGET is", "completion")
	invocations := [][]string{{"--help"}, {}}
	for _, command := range new(app).rootCommand().Commands() {
		invocations = append(invocations, []string{command.Name(), "--help"})
	}
	for _, args := range invocations {
		help := e2e.Run(t, 0, args...).Shows("Examples:").Stdout
		if lines := strings.Count(help, "\n"); lines > 50 {
			t.Errorf("%v has %d lines", args, lines)
		}
	}
}

func TestFullHelpLeadsWithTheCommonFlagsAndListsEachOnce(t *testing.T) {
	for _, command := range new(app).rootCommand().Commands() {
		_, help, _ := strings.Cut(e2e.Run(t, 0, "help", command.Name()).Stdout, "\nExamples:")
		command.Flags().VisitAll(func(flag *pflag.Flag) {
			line := regexp.MustCompile(`\n  (-\w, |    )--` + flag.Name + " ")
			if listed := len(line.FindAllString(help, -1)); listed != 1 {
				t.Errorf("%s lists --%s %d times", command.Name(), flag.Name, listed)
			}
		})
		hasOneGroup := slices.Contains([]string{"init", "tap", "login", "logout"}, command.Name())
		if first := strings.Split(help, "\n\n")[1]; !hasOneGroup && !strings.HasPrefix(first, "Common flags:") {
			t.Errorf("%s starts with %s", command.Name(), first)
		}
	}
}

func TestMeasureNarrowsASuiteToAPartOfTokens(t *testing.T) {
	target := e2e.Measured(t, 0, "suite", "--measure", "tools", e2e.SuiteFile(t, "targets: [{command: %q}]", e2e.Server(t))).Targets[0]
	if target.Tools.Count != 3 || target.Startup != nil || target.Payloads != nil {
		t.Errorf("%+v", target)
	}
}

func TestACommandRejectsTheFlagsOfOtherCommands(t *testing.T) {
	e2e.Run(t, 2, "tokens", "--runs=3", e2e.Server(t)).Shows("unknown flag: --runs; see 'mcpfine tokens --help'")
}
