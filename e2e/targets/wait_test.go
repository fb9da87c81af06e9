package targets

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/mcpfine/mcpfine/internal/stat"
	"github.com/mcpfine/mcpfine/internal/testenv"
)

// wait is a command whose duration is measured in launches of the server. SERVER and TOOL are replaced.
type wait struct {
	name, command string
	// goal applies to server-filesystem. The other servers have no goal.
	goal  float64
	turns int
}

var waits = []wait{
	{"review", "review SERVER", 20, 3},
	{"check", "check SERVER", 6, 5},
	{"compare", "compare SERVER SERVER", 40, 5},
	{"compare-tools", "compare --measure tools SERVER SERVER", 12, 5},
	{"compare-call", "compare --call TOOL SERVER SERVER", 110, 1},
	{"soak", "soak --call TOOL SERVER", 65, 1},
	{"tokens-goal", "tokens --goal 50% SERVER", unbounded, 3},
	{"smoke", "smoke SERVER", unbounded, 1},
}

func filesystemServer(b *testing.B) string {
	return "node " + tool(b, "node_modules/@modelcontextprotocol/server-filesystem/dist/index.js") + " " + b.TempDir()
}

// manyTools is a Python server that computes for the given seconds at startup, and lists the given number of tools.
const manyTools = `import json, sys, time
while time.process_time() < float(sys.argv[1]): pass
schema = {"type": "object", "properties": {f"field{i}": {"type": "string", "description": f"Field {i} of the row."} for i in range(6)}}
tools = [{"name": f"get_table{i}", "description": f"Returns table {i}.", "inputSchema": schema} for i in range(int(sys.argv[2]))]
results = {"initialize": {"protocolVersion": "2025-11-25", "capabilities": {"tools": {}}, "serverInfo": {"name": "s", "version": "1"}},
    "tools/list": {"tools": tools}, "tools/call": {"content": []}, "ping": {}}
for line in sys.stdin:
    try: message = json.loads(line)
    except ValueError: continue
    reply = {"result": results[message["method"]]} if message["method"] in results else {"error": {"code": -32601, "message": "No."}}
    if "id" in message: print(json.dumps({"jsonrpc": "2.0", "id": message["id"], **reply}), flush=True)
`

// timeCommand returns a function that times a command. Exit status 1 is a verdict, and not a failure of the command.
func timeCommand(b *testing.B, argv ...string) func() float64 {
	return func() float64 {
		command, start := exec.Command(argv[0], argv[1:]...), time.Now()
		text, _ := command.CombinedOutput()
		if command.ProcessState.ExitCode() == 2 || command.ProcessState.ExitCode() < 0 {
			b.Fatalf("%q: %s", argv, text)
		}
		return time.Since(start).Seconds()
	}
}

func timeWait(b *testing.B, command, server, call string) func() float64 {
	argv := []string{testenv.Binary(b, "cmd/mcpfine")}
	for word := range strings.FieldsSeq(command) {
		argv = append(argv, strings.NewReplacer("SERVER", server, "TOOL", call).Replace(word))
	}
	return timeCommand(b, argv...)
}

func timeWaits(b *testing.B, server, call string, hasGoals bool) {
	launch := mcpfine(b, "bench", "--runs=9", server).Targets[0].Startup.MedianMS / 1000
	for _, w := range waits {
		b.Run(w.name, func(b *testing.B) {
			if !hasGoals {
				w.goal, w.turns = unbounded, 1
			}
			var seconds []float64
			for range w.turns {
				seconds = append(seconds, timeWait(b, w.command, server, call)())
			}
			b.ReportMetric(stat.Median(seconds), "s")
			report(b, stat.Median(seconds)/launch, "launches", 0, w.goal)
		})
	}
}

func BenchmarkWaits(b *testing.B) {
	python := func(seconds float64, tools int) string {
		interpreter := strings.TrimSpace(output(b, "python3", "-c", "import sys; print(sys.executable)"))
		return fmt.Sprint(interpreter, " ", testenv.Write(b, b.TempDir(), "server.py", manyTools), " ", seconds, " ", tools)
	}
	b.Run("filesystem", func(b *testing.B) { timeWaits(b, filesystemServer(b), "list_allowed_directories", true) })
	b.Run("go", func(b *testing.B) {
		timeWaits(b, testenv.Binary(b, "servers/go/cmd/incident"), `search_incidents={"query":"disk"}`, false)
	})
	b.Run("slow-python", func(b *testing.B) { timeWaits(b, python(2, 96), "get_table0", false) })
	b.Run("1000-tools", func(b *testing.B) { timeWaits(b, python(0, 1000), "get_table0", false) })
}

func BenchmarkCheckAgainstMCPScore(b *testing.B) {
	server := filesystemServer(b)
	peer := append(append(testenv.Offline(), tool(b, "venv/bin/mcpscore"), "--stdio"), strings.Fields(server)...)
	_, _, ratio := alternate(7, timeWait(b, "check SERVER", server, ""), timeCommand(b, peer...))
	report(b, ratio, "x-mcpscore", 0, 0.5)
}

func BenchmarkCompareAgainstMCPServerDiff(b *testing.B) {
	testenv.Need(b, "mcp-server-diff")
	server := filesystemServer(b)
	peer := append(testenv.Offline(), "mcp-server-diff", "--base", server, "--target", server)
	_, _, ratio := alternate(7, timeWait(b, "compare --measure tools SERVER SERVER", server, ""), timeCommand(b, peer...))
	report(b, ratio, "x-mcp-server-diff", 0, 1)
}
