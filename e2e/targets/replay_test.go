package targets

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/shirou/gopsutil/v4/process"

	"github.com/mcpfine/mcpfine/e2e"
	"github.com/mcpfine/mcpfine/internal/testenv"
)

// ticketsWithAPI starts an API whose /me takes 300 ms, and returns the command of a Node server that calls it.
func ticketsWithAPI(b *testing.B) string {
	e2e.NeedPrivateNetwork(b)
	testenv.Need(b, "node")
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/me" {
			time.Sleep(300 * time.Millisecond)
		}
		fmt.Fprint(w, `[{"id": "T-1"}]`)
	}))
	b.Cleanup(api.Close)
	b.Setenv("TICKETS_URL", api.URL)
	return "node " + filepath.Join(testenv.Root, "e2e/calls/testdata/tickets.mjs")
}

// BenchmarkPlantedTimeInACall checks that why --call finds a 300 ms request and a 100 ms function, each within 15%.
func BenchmarkPlantedTimeInACall(b *testing.B) {
	servers := map[string]string{"node": ticketsWithAPI(b), "python": python(b) + " " + testenv.Shared(b, "backend_server.py")}
	for runtime, server := range servers {
		var request, function float64
		for _, part := range mcpfine(b, "why", "--no-remedies", "--runs=1", "--call=report", server).Targets[0].Why.Calls[0].Parts {
			if strings.HasSuffix(part.Name, "/me") {
				request = part.MS
			} else if strings.HasPrefix(part.Name, "rank") {
				function = part.MS
			}
		}
		report(b, request, runtime+"-request-ms", 255, 345)
		report(b, function, runtime+"-function-ms", 85, 115)
	}
}

// BenchmarkReplay checks that replay adds under 1 ms to a request, compared with a backend on loopback that answers at once. It also
// checks that mcpfine's memory stays flat from the first fifth of 100,000 calls to the end.
func BenchmarkReplay(b *testing.B) {
	server, har := ticketsWithAPI(b), filepath.Join(b.TempDir(), "a.har")
	mcpfine(b, "session", "--runs=1", "--call=optional", "--record", har, server)
	load := func(flags ...string) func() float64 {
		return func() float64 {
			return mcpfine(b, "load", append(flags, "--duration=2s", "--call=optional", server)...).Targets[0].Load.P50MS
		}
	}
	replayed, direct, _ := alternate(3, load("--replay", har), load())
	report(b, replayed-direct, "ms-added-to-a-request", -1, 1)

	const calls, rate = 100_000, 2000
	command := exec.Command(testenv.Binary(b, "cmd/mcpfine"), "load", fmt.Sprint("--rate=", rate),
		fmt.Sprint("--duration=", calls/rate+2, "s"),
		"--call=optional", "--replay", har, server)
	testenv.Check(b, command.Start())
	memoryAfter := func(seconds time.Duration) float64 {
		time.Sleep(seconds * time.Second)
		memory, err := (&process.Process{Pid: int32(command.Process.Pid)}).MemoryInfo()
		testenv.Check(b, err)
		return float64(memory.RSS)
	}
	early := memoryAfter(calls / rate / 5)
	late := memoryAfter(calls / rate * 4 / 5)
	testenv.Check(b, command.Wait())
	report(b, late/early, "memory-late-over-early", 0, 1.2)
}
