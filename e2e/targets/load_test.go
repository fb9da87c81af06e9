package targets

import (
	"bytes"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"
	"time"

	"github.com/mcpfine/mcpfine/internal/client/wire"
	"github.com/mcpfine/mcpfine/internal/testenv"
	"github.com/mcpfine/mcpfine/launcher"
	"github.com/mcpfine/mcpfine/launcher/session"
)

func perSecond(b *testing.B, args ...string) func() float64 {
	return func() float64 {
		load := mcpfine(b, "load", append([]string{"--duration", "2s", "--concurrency", "16"}, args...)...).Targets[0].Load
		if load.Errors > 0 {
			b.Fatalf("%+v", load)
		}
		return load.PerSecond
	}
}

// Both send the same modern tools/list to the Go incident server, on 16 connections.
func BenchmarkLoadAgainstWrk(b *testing.B) {
	testenv.Need(b, "wrk")
	connector := session.NewConnector(&launcher.Target{
		Argv: []string{testenv.Binary(b, "servers/go/cmd/incident-variants"), "http"},
		URL:  "http://127.0.0.1:{port}/mcp",
	})
	testenv.Check(b, connector.Serve(b.Context()))
	defer connector.Stop()
	request := wire.NewHTTP(wire.Endpoint{}, wire.Options{Era: wire.Modern}).NewRequest("tools/list", nil)
	script := fmt.Sprintf("wrk.method = 'POST'\nwrk.body = %q\n", request.Body())
	for name, values := range (wire.Endpoint{}).Headers(request) {
		script += fmt.Sprintf("wrk.headers[%q] = %q\n", name, values[0])
	}
	byWrk := func() float64 {
		text := output(b, "wrk", "-t1", "-c16", "-d2s", "-s", testenv.Write(b, b.TempDir(), "post.lua", script), connector.URL)
		if regexp.MustCompile("Non-2xx|Socket errors").MatchString(text) {
			b.Fatal(text)
		}
		rate, _ := strconv.ParseFloat(regexp.MustCompile(`Requests/sec: +(\S+)`).FindStringSubmatch(text)[1], 64)
		return rate
	}
	ours, theirs, ratio := alternate(7, perSecond(b, "--era", "modern", connector.URL), byWrk)
	b.ReportMetric(ours, "mcpfine/s")
	b.ReportMetric(theirs, "wrk/s")
	report(b, ratio, "x-wrk", 0.95, unbounded)
}

// bareLoop keeps requests in flight for a while and parses nothing. It returns replies a second.
func bareLoop(b *testing.B, inFlight int, argv ...string) float64 {
	b.Helper()
	request := []byte(`{"jsonrpc":"2.0","id":1,"method":"tools/list"}` + "\n")
	requests := bytes.Repeat(request, inFlight)
	buffer := make([]byte, 1<<16)
	command := exec.Command(argv[0], argv[1:]...)
	stdin, _ := command.StdinPipe()
	stdout, _ := command.StdoutPipe()
	testenv.Check(b, command.Start())
	defer func() {
		_ = stdin.Close()
		_ = command.Wait()
	}()
	_, _ = stdin.Write(request)
	_, _ = stdout.Read(buffer)
	total := 0
	start := time.Now()
	for replies := inFlight; time.Since(start) < time.Second; total += replies {
		_, _ = stdin.Write(requests[:replies*len(request)])
		n, err := stdout.Read(buffer)
		testenv.Check(b, err)
		replies = bytes.Count(buffer[:n], []byte("\n"))
	}
	return float64(total) / time.Since(start).Seconds()
}

func BenchmarkLoadAgainstBareLoop(b *testing.B) {
	server := trivialServer(b)
	ours, theirs, ratio := alternate(5, perSecond(b, server), func() float64 { return bareLoop(b, 16, server) })
	b.ReportMetric(ours, "mcpfine/s")
	b.ReportMetric(theirs, "bare/s")
	report(b, ratio, "x-bare", 0.1, unbounded)
}

func BenchmarkLoadMemory(b *testing.B) {
	server := trivialServer(b)
	peak := func(duration string) float64 {
		_, megabytes := cost(b, testenv.Binary(b, "cmd/mcpfine"), "load", "--concurrency", "16", "--duration", duration, server)
		b.ReportMetric(megabytes, "MB-in-"+duration)
		return megabytes
	}
	report(b, peak("50s")/peak("5s"), "x-memory", 0, 1.2)
}

func BenchmarkTapRoundTrip(b *testing.B) {
	server := trivialServer(b)
	throughTap := []string{testenv.Binary(b, "cmd/mcpfine"), "tap", "--log", filepath.Join(b.TempDir(), "log"), "--", server}
	tappedMS := func() float64 { return 1000 / bareLoop(b, 1, throughTap...) }
	directMS := func() float64 { return 1000 / bareLoop(b, 1, server) }
	tapped, direct, ratio := alternate(5, tappedMS, directMS)
	b.ReportMetric(ratio, "x-direct")
	report(b, tapped-direct, "ms-added", 0, 0.2)
}
