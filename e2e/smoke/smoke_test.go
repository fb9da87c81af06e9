package smoke

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/e2e"
	"github.com/mcpfine/mcpfine/internal/testenv"
	"github.com/mcpfine/mcpfine/launcher"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const key = "a-long+key/0123456789"

// shop returns the command of the Node test server with some of its tools, and changes to an empty folder.
func shop(t *testing.T, tools ...string) string {
	t.Helper()
	e2e.NeedPrivateNetwork(t)
	testenv.Need(t, "node")
	t.Chdir(t.TempDir())
	return launcher.Join(append([]string{"node", filepath.Join(testenv.Root, "e2e/smoke/testdata/server.mjs")}, tools...))
}

func found(findings []record.SmokeFinding) (list []string) {
	for _, f := range findings {
		list = append(list, f.Tool+" "+f.ID)
	}
	return slices.Sorted(slices.Values(list))
}

func notTested(smoke *record.Smoke) map[string]string {
	reasons := map[string]string{}
	for _, tool := range smoke.Tools {
		if tool.NotTested != "" {
			reasons[tool.Tool] = tool.NotTested
		}
	}
	return reasons
}

func leavesNoFile(t *testing.T) {
	t.Helper()
	if files, _ := os.ReadDir("."); len(files) > 0 {
		t.Errorf("the run left %v", files)
	}
}

func TestANodeServerGetsExactlyItsFindings(t *testing.T) {
	smoke := e2e.Measured(t, 1, "smoke", "--timeout", "8s", "--env", "SHOP_KEY="+key, shop(t)).Targets[0].Smoke
	testenv.Equal(t, found(smoke.Findings), []string{
		"breaks_schema output-schema", "crashes crash", "crashes_later crash", "crashes_on_overlap crash",
		"crashes_without_arguments crash",
		"deletes read-only-writes", "hangs no-timeout", "ignores_retry_after retry-storm", "leaks_key error-leaks",
		"leaks_stack error-leaks",
		"leaks_url error-leaks", "reconnects_forever retry-storm", "storms retry-storm", "swallows error-as-success",
		"swallows_like_the_tutorial error-as-success", "swallows_vaguely error-as-success", "wraps_the_failure error-as-success",
	})
	testenv.Equal(t, found(smoke.Warnings), []string{
		"check_health hidden-failure", "mentions_optional hidden-failure", "optional hidden-failure",
	})
	const local = "it returned a result without sending a request"
	reasons := notTested(smoke)
	delete(reasons, "crashes_later") // Its reason depends on whether the crash interrupts its next call.
	testenv.Equal(t, reasons, map[string]string{
		"breaks_schema": local, "crashes_without_arguments": local, "uses_its_own_port": local, "writes_a_file": local,
		"uses_a_database": "it connected to db.shop.test:5432 with a protocol other than HTTP, which mcpfine refused",
	})
	if text := fmt.Sprint(smoke.Findings); strings.Contains(text, key) || !strings.Contains(text, "*** was rejected") {
		t.Errorf("the key is not masked in %s", text)
	}
	leavesNoFile(t)
}

func TestAPythonServerThatHandlesOneCallAtATimeGetsExactlyItsFindings(t *testing.T) {
	testenv.Slow(t)
	testenv.Need(t, "python3")
	server := launcher.Join([]string{"python3", testenv.Shared(t, "backend_server.py")})
	shop(t)
	smoke := e2e.Measured(t, 1, "smoke", "--timeout", "15s", "--env", "TICKETS_KEY="+key, server).Targets[0].Smoke
	testenv.Equal(t, found(smoke.Findings), []string{
		"count_tickets output-schema", "export_tickets crash", "list_tickets error-as-success", "old_tickets read-only-writes",
		"search_tickets no-timeout", "sync_tickets retry-storm", "whoami error-leaks",
	})
	leavesNoFile(t)
}

func TestToolsThatShareAProblemAreShownTogether(t *testing.T) {
	result := e2e.Run(t, 1, "smoke", "--env", "BEHAVIOR=swallows", "--env", "CHECKS_KEY=1", shop(t, "one", "two", "three"))
	result.Shows("Failed: 3 of 3 tools returned HTTP 500 as a success", "the model reads (", "isError: true",
		"api.shop.test:8443 at startup, and during the calls of 3 tools")
}

func TestAFindingCanBeAllowedForAllToolsOrForOne(t *testing.T) {
	server := shop(t, "swallows", "swallows_vaguely")
	e2e.Run(t, 0, "smoke", "--allow", "error-as-success", server).Shows("apart from 2 allowed findings")
	e2e.Run(t, 1, "smoke", "--allow", "error-as-success:swallows", server).Shows("Failed: swallows_vaguely returned")
}

func TestARunInWhichNoToolReachedTheBackendDoesNotPass(t *testing.T) {
	e2e.Run(t, 3, "smoke", shop(t, "writes_a_file")).Shows("Not measured: no tool reached an HTTP backend")
}

func TestTheUsersArgumentsAreUsed(t *testing.T) {
	server := shop(t, "needs_an_option", "swallows")
	smoke := e2e.Measured(t, 0, "smoke", "--exclude", "swallows", "--call", `needs_an_option={"query":"mine"}`, server).Targets[0].Smoke
	testenv.Equal(t, len(smoke.Tools), 1)
	testenv.Equal(t, strings.Contains(string(smoke.Tools[0].Arguments), "mine"), true)
	testenv.Equal(t, smoke.Tools[0].Requests[0].URL, "https://api.shop.test:8443/search")
	e2e.Run(t, 3, "smoke", "--call", "misspelled", server).Shows("no tool named misspelled")
}

func TestOnlyNewFindingsFailAComparison(t *testing.T) {
	compare := func(status int, base, head string) e2e.Result {
		return e2e.Run(t, status, "compare", "--measure", "smoke", base, head)
	}
	compare(0, shop(t, "swallows"), shop(t, "swallows", "correct")).Shows("also in base")
	compare(1, shop(t, "correct"), "BEHAVIOR=swallows "+shop(t, "correct")).Shows("Failed: correct returned HTTP 500 as a success")
	compare(3, shop(t, "correct"), "BEHAVIOR=writes_a_file "+shop(t, "correct")).Shows("reached the backend in base, but not in head")
}

func TestSmokeRefusesWhatItCannotConfine(t *testing.T) {
	e2e.Run(t, 2, "smoke", "http://127.0.0.1:9/mcp").Shows("only runs a server in the sandbox, and cannot test a URL")
	e2e.Run(t, 2, "smoke", "docker run -i server").Shows("cannot confine a container")
	server := shop(t, "writes_a_file")
	for _, blocked := range []string{"namespaces", "everything"} {
		line := launcher.Join([]string{testenv.Binary(t, "internal/testrestrict"), blocked, testenv.Binary(t, "cmd/mcpfine"), "smoke",
			server})
		e2e.Result{T: t, Stdout: e2e.Shell(t, line+" 2>&1 || echo status $?")}.Shows("only runs a server in the sandbox", "status 3")
	}
	leavesNoFile(t)
}
