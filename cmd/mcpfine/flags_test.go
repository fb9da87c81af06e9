package main

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"github.com/mcpfine/mcpfine/internal/testenv"
)

func TestAFlagWithNoEffectIsWarnedOf(t *testing.T) {
	saved := testenv.Write(t, t.TempDir(), "tools.json", `[{"name": "a"}]`)
	for want, args := range map[string][]string{
		"--runs has no effect: no start-up is timed, and a load goes by --duration": {
			"suite", "--duration=20ms", "--runs=3", suiteFile(t, "targets: [{command: %q, measure: [load]}]", server(t)),
		},
		"--header has no effect: no target is a URL":                           {"tokens", "--header=A: b", server(t)},
		"--cold has no effect: no target starts through npx or uvx":            {"bench", "--runs=1", "--cold", server(t)},
		"--era has no effect: no server is started or reached":                 {"tokens", "--era=modern", saved},
		"--table has no effect: --format json has no tables":                   {"tokens", "--format=json", "--table=tools", saved},
		"--gate-saved has no effect: neither side is a saved run":              {"compare", "--gate-saved", saved, saved},
		"--theme has no effect: neither --chart nor --out writes a chart":      {"tokens", "--theme=dark", saved},
		"--width has no effect: no chart file or LaTeX is written":             {"tokens", "--width=8cm", saved},
		"--title has no effect: it heads one --chart, one --table or the page": {"tokens", "--title=Mine", saved},
		"--encoding has no effect: the tokens of a saved run are counted already": {
			"report", "--encoding=cl100k_base", "testdata/released/compare-1.json",
		},
	} {
		if output := cli(t, 0, args...).shows(want); strings.Count(output.stderr, "no effect") != 1 {
			t.Errorf("%v: %s", args, output.stderr)
		}
	}
}

func TestFlagsThatWorkAreNotWarnedOf(t *testing.T) {
	output := cli(t, 0, "bench", "--runs=1", "--warmup=0", "--seed=1", "--env=A=b", "--era=modern", "--only=add", "--price=1", "--detail",
		server(t))
	if strings.Contains(output.stderr, "has no effect") {
		t.Error(output.stderr)
	}
}

func TestHelpLeadsWithTheCommonFlagsAndListsEachOnce(t *testing.T) {
	for _, command := range new(app).rootCommand().Commands() {
		_, help, _ := strings.Cut(cli(t, 0, command.Name(), "--help").stdout, "\nExamples:")
		command.Flags().VisitAll(func(flag *pflag.Flag) {
			line := regexp.MustCompile(`\n  (-\w, |    )--` + flag.Name + " ")
			if listed := len(line.FindAllString(help, -1)); listed != 1 {
				t.Errorf("%s lists --%s %d times", command.Name(), flag.Name, listed)
			}
		})
		hasOneGroup := slices.Contains([]string{"tap", "login", "logout"}, command.Name())
		if first := strings.Split(help, "\n\n")[1]; !hasOneGroup && !strings.HasPrefix(first, "Common flags:") {
			t.Errorf("%s starts with %s", command.Name(), first)
		}
	}
}

func TestMeasureNarrowsASuiteToAPartOfTokens(t *testing.T) {
	target := measured(t, 0, "suite", "--measure", "tools", suiteFile(t, "targets: [{command: %q}]", server(t))).Targets[0]
	if target.Tools.Count != 3 || target.Startup != nil || target.Payloads != nil {
		t.Errorf("%+v", target)
	}
}

func TestACommandRefusesAnothersFlag(t *testing.T) {
	cli(t, 2, "tokens", "--runs=3", server(t)).shows("unknown flag: --runs; see 'mcpfine tokens --help'")
}
