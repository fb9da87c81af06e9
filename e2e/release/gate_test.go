package release

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/e2e"
	"github.com/mcpfine/mcpfine/internal/testenv"
	"github.com/mcpfine/mcpfine/launcher"
	"github.com/mcpfine/mcpfine/launcher/install"
)

func TestABreakingChangeIsInTheHeadlineAndIsNotAnImprovement(t *testing.T) {
	base, head := server(t, "{}"), server(t, `{tools: ["search", "fetch"], argument: "text"}`)
	run := e2e.Measured(t, 0, "compare", "--measure=tools", base, head)
	testenv.Equal(t, run.Verdict.Headline, "Needs review: 5 breaking changes (no threshold exceeded)")
	testenv.Equal(t, verdicts(run)["tokens"], "lower because of a breaking change")
	testenv.Equal(t, run.Gate.Comparisons[0].Breaking[2], record.Breaking{Tool: "purge", Kind: "removed", Detail: "was removed"})
	e2e.Run(t, 1, "compare", "--measure=tools", "--fail-on-breaking", base, head).Shows("fetch: text is now required")
	e2e.Run(t, 0, "compare", "--measure=tools", "--fail-on-breaking", "--max-token-growth=90%", server(t, `{tools: ["search"]}`),
		server(t, `{tools: ["search"]}`))
	e2e.Run(t, 3, "compare", "--measure=footprint", "--fail-on-breaking", project(t, "{}", nil), project(t, "{}", nil)).
		Shows("cannot check for breaking changes")
}

func TestToolsThatComeLateAreCounted(t *testing.T) {
	t.Parallel()
	late := server(t, "{lateTools: true}") // it sends no list_changed notification
	e2e.Run(t, 1, "compare", "--measure=tools", server(t, "{}"), late).Shows("tools 3 203")
	e2e.Run(t, 1, "tokens", "--max-tokens=1000", late).Shows("for its 203 tools")
	e2e.Run(t, 0, "tokens", late).Shows("If the server adds tools after startup", "--settle")
}

func TestMemoryAllocatedAfterStartupStillCounts(t *testing.T) {
	t.Parallel()
	none, eager, later := server(t, "{}"), server(t, `{load: "at once"}`), server(t, `{load: "later"}`)
	e2e.Run(t, 1, "compare", "--runs=9", "--max-slowdown=100%", none, later).Shows("memory after a few seconds went from")
	e2e.Run(t, 1, "compare", "--runs=9", "--max-memory=120MB", eager, later).
		Shows("only deferred until after", "a few seconds after startup against a budget of 120 MB")
}

func TestEveryCostOfANamedCallIsGated(t *testing.T) {
	compare := func(base, head string) *record.Run {
		return e2e.Measured(t, 1, "compare", "--call=search", "--runs=12", "--duration=1s", "--cache-size=0", "--cache-ttl=0s",
			server(t, base), server(t, head))
	}
	run := compare("{firstMS: 20}", "{rows: 20, leaks: true, firstMS: 300}")
	for _, metric := range []string{"step:1:search", "kept_bytes", "first_call:search"} {
		if got := verdicts(run)[metric]; got != record.Regression {
			t.Errorf("%s is %q", metric, got)
		}
	}
	if reasons := strings.Join(run.Verdict.Reasons, " "); !strings.Contains(reasons, "retained by held") ||
		!strings.Contains(reasons, "rows[]") {
		t.Error(reasons)
	}
}

func TestALeakThatBaseAlsoHasIsNotARegression(t *testing.T) {
	leaky := server(t, "{leaks: true}")
	run := e2e.Measured(t, 0, "compare", "--call=search", "--measure=kept", "--duration=1s", "--cache-size=0", "--cache-ttl=0s",
		"--memory-cap=200MB", leaky, leaky)
	testenv.Equal(t, run.Targets[1].Soak.Findings[0].Old, true)
}

func TestVariablesAreExpandedInACallAndAFailureQuotesTheToolsError(t *testing.T) {
	target := server(t, "{}")
	e2e.Project(t, map[string]string{"notes.txt": ""})
	t.Setenv("NOTES", "notes.txt")
	e2e.Run(t, 0, "session", "--runs=1", "--max-result-tokens=500", `--call=search={"file":"${PWD}/${NOTES}"}`, target)
	const missing = `--call=search={"file":"${PWD}/${NOT_SET}"}`
	e2e.Run(t, 3, "load", "--duration=50ms", missing, target).Shows(`the error was "no such file"`)
	e2e.Run(t, 3, "compare", "--measure=session", "--runs=9", missing, target, target).Shows(`the error was "no such file"`)
}

func TestOnlyANewProblemFails(t *testing.T) {
	old, worse := server(t, "{unknown: 1}"), server(t, "{unknown: 1, badPing: true}")
	checks := []string{"compare", "--measure=check", "--checks=unknown-method,ping", "--era=legacy"}
	run := e2e.Measured(t, 0, checks[0], append(checks[1:], old, old)...)
	if !slices.ContainsFunc(run.Targets[1].Checks, func(c record.Check) bool { return c.ID == "unknown-method" && c.Old }) {
		t.Errorf("%+v", run.Targets[1].Checks)
	}
	e2e.Run(t, 1, append(checks, old, worse)...).Shows("failed 1 check: ping")

	noisy, noisier := server(t, `{noise: ["ready"]}`), server(t, `{noise: ["ready", "debug"]}`)
	e2e.Run(t, 0, "compare", "--measure=tools", noisy, server(t, `{noise: ["started"]}`))
	e2e.Run(t, 1, "compare", "--measure=tools", noisy, noisier).Shows(`a new non-MCP line to stdout ("debug`)
	e2e.Run(t, 0, "compare", "--measure=tools", "--allow=stdout-clean", noisy, noisier)
}

func TestTheCommentFitsFortyLinesHoweverMuchHasChanged(t *testing.T) {
	suite := func(target string) string {
		var entries []string
		for i := range 12 {
			entries = append(entries, fmt.Sprintf("{name: s%d, command: %q}", i, target))
		}
		return e2e.SuiteFile(t, "{measure: [tools], targets: [%s]}", strings.Join(entries, ","))
	}
	head := server(t, `{tools: [...Array(50).keys()].map(String), noise: ["<b>hi</b>"]}`)
	out := t.TempDir()
	comment := e2e.Run(t, 1, "compare", "--format=markdown", "--out", out, suite(server(t, "{}")), suite(head)).
		Shows("36 breaking changes", "| regression |", "What to do", "Run mcpfine tokens", "report.html").Stdout
	if lines := strings.Count(comment, "\n"); lines > 40 || strings.Count(testenv.Read(t, out, "report.md"), "\n") < 100 {
		t.Errorf("%d lines:\n%s", lines, comment)
	}
}

func TestTheTwoTreesMayBeStartedByDifferentCommands(t *testing.T) {
	e2e.Repository(t, map[string]string{"old.cjs": source(t, "{}")})
	e2e.Shell(t, "git mv old.cjs new.cjs")
	e2e.Run(t, 0, "compare", "--measure=tools", "--base-ref=main", "node old.cjs", "node new.cjs")
}

func TestASourceMapAttributesARegressionToItsPackage(t *testing.T) {
	testenv.Installs(t)
	testenv.Need(t, "npm")
	installer := install.New()
	esbuild := installer.Target(t.Context(), &install.Package{Ecosystem: launcher.NPM, Name: "esbuild", Version: "0.28.2"}, "node")
	testenv.Check(t, esbuild.Err)
	const flags = "--bundle --platform=node --sourcemap --outfile=dist/index.js"
	const work = "for (const until = Date.now() + 150; Date.now() < until; );\n"
	for name, code := range map[string]string{"index.cjs": work + "exports.a = 1;", "index.mjs": work + "export const a = 1;"} {
		bundled := func(imports string) string {
			dir := project(t, "{}", map[string]string{
				"src/index.js":                    imports + source(t, "{}"),
				"node_modules/tardy/package.json": fmt.Sprintf(`{"name": "tardy", "main": %q}`, name), "node_modules/tardy/" + name: code,
			})
			e2e.Shell(t, fmt.Sprintf("cd %q && %s src/index.js %s && rm -r node_modules", dir, launcher.Join(esbuild.Argv), flags))
			return "node " + filepath.Join(dir, "dist", "index.js")
		}
		e2e.Run(t, 1, "compare", "--measure=startup", "--runs=9", bundled(""), bundled(`import "tardy";`)).Shows("tardy is newly loaded")
	}
}
