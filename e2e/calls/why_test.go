package calls

import (
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/e2e"
	"github.com/mcpfine/mcpfine/internal/testenv"
	"github.com/mcpfine/mcpfine/launcher"
)

func profile(t *testing.T, args ...string) []record.CallProfile {
	t.Helper()
	target := e2e.Measured(t, 0, "why", append([]string{"--no-remedies", "--runs", "1", "--warmup", "0"}, args...)...).Targets[0]
	if len(target.Why.Calls) == 0 {
		t.Fatal(target.Warnings)
	}
	for _, call := range target.Why.Calls {
		left := call.MedianMS
		for _, part := range call.Parts {
			left -= part.MS
		}
		if math.Abs(left) > 1e-6 {
			t.Errorf("the parts of %s miss its median by %g ms", call.Tool, left)
		}
	}
	return target.Why.Calls
}

func causesOf(call record.CallProfile) (ids []string) {
	for _, cause := range call.Causes {
		ids = append(ids, cause.ID)
	}
	return slices.Sorted(slices.Values(ids))
}

// hasPart checks that a part is named. Its time depends on the machine, and is checked by a benchmark.
func hasPart(t *testing.T, call record.CallProfile, kind, name string) {
	t.Helper()
	if !slices.ContainsFunc(call.Parts, func(p record.CallPart) bool { return p.Kind == kind && strings.Contains(p.Name, name) }) {
		t.Errorf("%s has no %s named %s: %v", call.Tool, kind, name, call.Parts)
	}
}

func TestRequestsFunctionsAndSubprocessesAreNamed(t *testing.T) {
	service := startAPI(t, 100*time.Millisecond, true)
	calls := profile(t, "--call", "report", "--call", "details", "--call", "shell", "--call", "shell_sync", tickets())
	hasPart(t, calls[0], record.PartRequest, "/me")
	hasPart(t, calls[0], record.PartOwn, "rankTickets (tickets.mjs:16)")
	hasPart(t, calls[2], record.PartChild, "sleep")
	if !slices.Contains(causesOf(calls[0]), record.CauseRepeatedRequest) {
		t.Error(calls[0].Causes)
	}
	testenv.Equal(t, causesOf(calls[1]), []string{record.CauseNewConnection, record.CauseRequestPerRow})
	testenv.Equal(t, causesOf(calls[3]), []string{record.CauseSubprocess})
	testenv.Equal(t, service.requests.Load(), 10*(2+6)) // the manual promises ten calls
}

func TestAPythonCallIsProfiled(t *testing.T) {
	testenv.Need(t, "python3")
	server := launcher.Join([]string{"python3", testenv.Shared(t, "backend_server.py")})
	startAPI(t, 100*time.Millisecond, false)
	call := profile(t, "--call", "report", server)[0]
	hasPart(t, call, record.PartRequest, "/me")
	hasPart(t, call, record.PartOwn, "rank_tickets (backend_server.py:")
}

func TestARuntimeWithoutAProfilerGetsCPUAndWaiting(t *testing.T) {
	hasPart(t, profile(t, "--call", "count", e2e.Server(t))[0], record.PartCPU, "CPU")
	e2e.Run(t, 0, "why", "--no-remedies", "--runs", "1", "--call", "count", e2e.Server(t)).Shows("CPU time is not split by function")
}

func TestAFailedCallIsNotProfiled(t *testing.T) {
	startAPI(t, 0, false).Close()
	e2e.Run(t, 0, "why", "--no-remedies", "--runs", "1", "--call", "report", tickets()).
		Shows("the calls were not profiled", "returned an error").Lacks("Where the time of a call goes")
}

func TestARebuiltStatelessServerIsDiagnosed(t *testing.T) {
	e2e.NeedPrivateNetwork(t)
	testenv.Installs(t)
	testenv.Need(t, "npm")
	e2e.Project(t, map[string]string{
		"server.mjs":   testenv.Read(t, testenv.Root, "e2e/calls/testdata/stateless.mjs"),
		"package.json": "{}",
		"suite.yaml":   `targets: [{command: node server.mjs, url: "http://127.0.0.1:{port}/mcp"}]`,
	})
	e2e.Shell(t, "npm install --silent --no-audit @modelcontextprotocol/server@2.6.0 @modelcontextprotocol/node@2.1.2 zod@4.6.7")
	call := profile(t, "--call", "tool_1", "suite.yaml")[0]
	testenv.Equal(t, causesOf(call), []string{record.CauseRebuilt})
	if !strings.Contains(call.Causes[0].Message, "buildServer (server.mjs:") {
		t.Error(call.Causes)
	}
}
