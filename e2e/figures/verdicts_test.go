package figures

import (
	"os"
	"testing"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/e2e"
	"github.com/mcpfine/mcpfine/internal/testenv"
	"github.com/mcpfine/mcpfine/run/review"
)

func TestACallThatReturnsAnErrorFailsWithItsText(t *testing.T) {
	server(t, `{ call: () => ({ isError: true, content: [{ type: "text", text: "no such cluster" }] }) }`, nil)
	for _, command := range []string{"check", "session"} {
		e2e.Run(t, 1, command, "--call=work", "node s.cjs").Shows("no such cluster")
		e2e.Run(t, 0, command, "--call=work", `--expect={"isError": true}`, "node s.cjs")
	}
}

func TestACrashOnACallWithoutArgumentsFailsTheCheck(t *testing.T) {
	server(t, `{ call: (args) => ({ content: [{ type: "text", text: String(args.short) }] }) }`, nil)
	e2e.Run(t, 1, "check", "--call=work", "node s.cjs").Shows("call-without-arguments")
}

func TestACrashWhenACallIsCanceledIsAFinding(t *testing.T) {
	testenv.Slow(t)
	server(t, `{ call: () => new Promise((done) => setTimeout(done, 160, { content: [] })),
		on: ({ method }) => method === "notifications/cancelled" && process.exit(1) }`, nil)
	e2e.Run(t, 1, "soak", "--call=work", "--duration=1s", "node s.cjs").Shows("crashes-on-cancel")
}

func TestALoadTestCountsRepliesWithoutAUsableResultAsErrors(t *testing.T) {
	for _, result := range []string{"null", "{}", `"ok"`} {
		server(t, `{ call: () => (globalThis.n = (globalThis.n ?? 0) + 1) % 2 ? { content: [] } : (`+result+`) }`, nil)
		e2e.Run(t, 1, "load", "--call=work", "--duration=200ms", "--max-error-rate=10%", "node s.cjs").Shows("no usable result")
	}
}

func TestAReviewOfAServerWithoutToolsDoesNotPass(t *testing.T) {
	server(t, `{ tools: [] }`, nil)
	run := e2e.Measured(t, 3, "review", "--runs=1", "node s.cjs")
	testenv.Equal(t, run.Targets[0].Actions[0].ID, "no-tools")
}

func TestAFilterThatLeavesNothingDoesNotPassInTheOnlyShard(t *testing.T) {
	server(t, "", nil)
	e2e.Run(t, 3, "tokens", "--only=nomatch", "--max-tokens=1", "--shard=1/1", "node s.cjs").Shows("the filter excludes every tool")
}

func TestAPatchOfAnEmptyShardIsAnError(t *testing.T) {
	server(t, "", nil)
	e2e.Run(t, 2, "tokens", "--shard=2/2", "--patch=x.diff", "node s.cjs").Shows("this shard has no targets")
}

func TestAURLWithoutATypeIsSkippedAsClaudeCodeSkipsIt(t *testing.T) {
	server(t, "", files{".mcp.json": `{"mcpServers": {"a": {"command": "node", "args": ["s.cjs"]},
		"b": {"url": "http://127.0.0.1:1/mcp"}}}`})
	e2e.Run(t, 0, "tokens", "--config=.mcp.json").Shows("Claude Code ignores entries that have a URL but no type")
}

func TestAParameterReachesACallThroughAVariable(t *testing.T) {
	server(t, `{ call: ({ q }) => ({ content: [{ type: "text", text: q === process.env.Q ? "same" : q }] }) }`, nil)
	e2e.Run(t, 0, "tokens", "-L", "N=1,2", "--env=Q={N}", `--call=work={"q":"${Q}"}`, "--expect=same", "node s.cjs")
}

func TestACommandNeedsNoHomeFolder(t *testing.T) {
	server(t, "", nil)
	testenv.Binary(t, "cmd/mcpfine") // go build needs one
	for _, name := range []string{"HOME", "XDG_CACHE_HOME", "MCPFINE_CACHE"} {
		t.Setenv(name, "")
		testenv.Check(t, os.Unsetenv(name))
	}
	e2e.Run(t, 0, "review", "--runs=1", "node s.cjs")
}

const failsInParallel = `{ call: async () => {
	if (globalThis.busy) process.exit(1);
	globalThis.busy = true; await new Promise((done) => setTimeout(done, 2)); globalThis.busy = false;
	return { content: [] };
} }`

func TestAServerThatFailsOnlyWithParallelCallsFailsALoadTest(t *testing.T) {
	server(t, failsInParallel, nil)
	load := []string{"load", "--call=work", "--duration=300ms", "node s.cjs"}
	e2e.Run(t, 1, load...).Shows("parallel calls fail", "the server exited")
	e2e.Run(t, 0, append(load, "--concurrency=1")...)
	e2e.Run(t, 1, append(load, "--concurrency=16", "--no-network")...).Shows("parallel calls fail").Lacks("without a network, which")
}

func TestAFailureThatTheSDKCausesIsNotTheAuthorsFirstAction(t *testing.T) {
	testenv.Slow(t)
	python := testenv.Python(t, "fastmcp==3.4.18")
	e2e.Project(t, files{"s.py": "from fastmcp import FastMCP\ns = FastMCP('s')\n@s.tool\ndef add(a: int) -> int:\n    return " +
		"a\ns.run()\n"})
	t.Setenv("FASTMCP_CHECK_FOR_UPDATES", "off")
	checks := e2e.Measured(t, 1, "check", "--checks=unknown-method", python+" s.py").Targets[0].Checks
	testenv.Equal(t, checks[0].CausedBy, "fastmcp 3.4.18")
	run := &record.Run{Targets: []*record.Target{{Checks: append(checks, record.Check{ID: "own", Outcome: record.Fail,
		Level: record.Should})}}}
	review.Advise(run)
	testenv.Equal(t, []string{run.Targets[0].Actions[0].ID, run.Targets[0].Actions[1].ID}, []string{"failed-should", "failed-by-sdk"})
}

func TestASoakLeavesTheUsersHeapFlagsAlone(t *testing.T) {
	server(t, `process.env.JAVA_TOOL_OPTIONS ? process.exit(1) : {}`, files{"java": "#!/bin/sh\nexec node s.cjs\n"})
	e2e.Run(t, 0, "soak", "--call=work", "--duration=300ms", "sh java -Xms1g")
}

func TestAQuotaIsNotBlamedOnParallelCalls(t *testing.T) {
	server(t, `{ call: async () => {
		const isError = (globalThis.n = (globalThis.n ?? 0) + 1) > 7;
		await new Promise((done) => setTimeout(done, 150));
		return { content: [{ type: "text", text: "no credit left" }], isError };
	} }`, nil)
	e2e.Run(t, 0, "load", "--call=work", "--duration=300ms", "node s.cjs")
}

func TestCallsThatAlsoFailOneAtATimeAreNotBlamedOnConcurrency(t *testing.T) {
	server(t, `{ call: () => ({ content: [{ type: "text", text: "quota" }],
		isError: (globalThis.n = (globalThis.n ?? 0) + 1) > 7 }) }`, nil)
	e2e.Run(t, 1, "load", "--call=work", "--duration=300ms", "--concurrency=16", "node s.cjs").
		Lacks("parallel calls fail", "calls are made in parallel")
}
