package targets

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/mcpfine/mcpfine/internal/client/wire"
	"github.com/mcpfine/mcpfine/internal/testenv"
	"github.com/mcpfine/mcpfine/launcher"
	"github.com/mcpfine/mcpfine/launcher/connection"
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

// loadedServer is an HTTP server, with the tools/list request that mcpfine and the other load generators send on 16 connections.
type loadedServer struct {
	url, era, body string
	header         http.Header
}

func serve(b *testing.B, era string, argv ...string) loadedServer {
	connector := connection.NewConnector(&launcher.Target{Argv: argv, URL: "http://127.0.0.1:{port}/mcp"})
	testenv.Check(b, connector.Serve(b.Context()))
	b.Cleanup(connector.Stop)
	s, err := connector.Open(b.Context(), era)
	testenv.Check(b, err)
	defer s.Close()
	request := s.NewRequest("tools/list", nil)
	return loadedServer{connector.URL, era, string(request.Body()), wire.Endpoint{}.Headers(request)}
}

func bareServer(b *testing.B) loadedServer { return serve(b, wire.Legacy, built(b, "bare")) }

func (s loadedServer) against(b *testing.B, peer string, rate func() float64, least float64) {
	ours, theirs, ratio := alternate(11, perSecond(b, "--era", s.era, s.url), rate)
	b.ReportMetric(ours, "mcpfine/s")
	b.ReportMetric(theirs, peer+"/s")
	report(b, ratio, "x-"+peer, least, unbounded)
}

func (s loadedServer) againstWrk(b *testing.B) {
	testenv.Need(b, "wrk")
	script := fmt.Sprintf("wrk.method = 'POST'\nwrk.body = %q\n", s.body)
	for name, values := range s.header {
		script += fmt.Sprintf("wrk.headers[%q] = %q\n", name, values[0])
	}
	s.against(b, "wrk", func() float64 {
		text := output(b, "wrk", "-t1", "-c16", "-d2s", "-s", testenv.Write(b, b.TempDir(), "post.lua", script), s.url)
		if regexp.MustCompile("Non-2xx|Socket errors").MatchString(text) {
			b.Fatal(text)
		}
		rate, _ := strconv.ParseFloat(regexp.MustCompile(`Requests/sec: +(\S+)`).FindStringSubmatch(text)[1], 64)
		return rate
	}, 0.95)
}

func BenchmarkLoadAgainstWrk(b *testing.B) { bareServer(b).againstWrk(b) }

func BenchmarkLoadOfAnSDKAgainstWrk(b *testing.B) {
	serve(b, wire.Modern, testenv.Binary(b, "servers/go/cmd/incident-variants"), "http").againstWrk(b)
}

func BenchmarkLoadAgainstBombardier(b *testing.B) {
	argv := []string{tool(b, "bin/bombardier"), "-c16", "-d2s", "--fasthttp", "--print=result", "--format=json", "--method=POST"}
	s := bareServer(b)
	for name, values := range s.header {
		argv = append(argv, "--header="+name+": "+values[0])
	}
	s.against(b, "bombardier", func() float64 {
		var printed struct {
			Result struct{ Req2xx, TimeTakenSeconds float64 }
		}
		testenv.Check(b, json.Unmarshal([]byte(output(b, append(argv, "--body="+s.body, s.url)...)), &printed))
		if printed.Result.Req2xx == 0 {
			b.Fatal("none of bombardier's requests succeeded")
		}
		return printed.Result.Req2xx / printed.Result.TimeTakenSeconds
	}, 1)
}

// bareLoop keeps requests in flight for one second without parsing the replies. It returns the replies per second.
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

func againstBareLoop(b *testing.B) {
	server := trivialServer(b)
	ours, theirs, ratio := alternate(9, perSecond(b, server), func() float64 { return bareLoop(b, 16, server) })
	b.ReportMetric(ours, "mcpfine/s")
	b.ReportMetric(theirs, "bare/s")
	report(b, ratio, "x-bare", 0.4, unbounded)
}

func BenchmarkLoadAgainstBareLoop(b *testing.B) { againstBareLoop(b) }

// A pipe is several times as fast when the system happens to run both of its ends on one core, since nothing waits for a core to
// wake up. mcpfine's own overhead is most visible in that case, so this benchmark pins everything to one core.
func BenchmarkLoadAgainstBareLoopOnOneCore(b *testing.B) {
	testenv.Need(b, "taskset")
	self := strconv.Itoa(os.Getpid())
	_, cores, _ := strings.Cut(strings.TrimSpace(output(b, "taskset", "--cpu-list", "--pid", self)), ": ")
	first := strings.FieldsFunc(cores, func(r rune) bool { return r == ',' || r == '-' })[0]
	testenv.Binary(b, "cmd/mcpfine")
	output(b, "taskset", "--all-tasks", "--cpu-list", "--pid", first, self)
	defer output(b, "taskset", "--all-tasks", "--cpu-list", "--pid", cores, self)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	againstBareLoop(b)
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
