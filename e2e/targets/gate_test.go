package targets

import (
	"context"
	"errors"
	"math/rand/v2"
	"os/exec"
	"testing"
	"time"

	"github.com/mcpfine/mcpfine/internal/testenv"
	"github.com/mcpfine/mcpfine/launcher"
)

// spinOnAndOff alternates between keeping a core busy and sleeping, for 0.1 to 1.5 seconds at a time.
func spinOnAndOff(ctx context.Context) {
	random := rand.New(rand.NewPCG(1, 1))
	spell := func() time.Duration { return time.Duration(100+random.IntN(1400)) * time.Millisecond }
	for ctx.Err() == nil {
		end := time.Now().Add(spell())
		for time.Now().Before(end) {
		}
		time.Sleep(spell())
	}
}

// BenchmarkFalseAlarms compares a server with itself on a noisy machine.
func BenchmarkFalseAlarms(b *testing.B) {
	testenv.Binary(b, "cmd/mcpfine") // built before the noise starts
	server := awkward(b, "clean")
	go spinOnAndOff(b.Context())
	alarms := 0.0
	for range 30 {
		if failsTheGate(b, server, server) {
			alarms++
		}
	}
	report(b, alarms, "alarms-in-30", 0, 1)
}

// BenchmarkLoadGate compares a server whose calls take 5 ms with itself, with one whose calls take 15 ms, with one that fails every
// third call, and with one that stalls on every 50th call.
func BenchmarkLoadGate(b *testing.B) {
	server := func(faults ...string) string { return launcher.Join(testenv.Server(b, faults...)) }
	failures := func(trials int, head ...string) (failed float64) {
		for range trials {
			if failsTheGate(b, "--measure=load", "--call=count", "--duration=2s", server("call-delay=5"), server(head...)) {
				failed++
			}
		}
		return failed
	}
	report(b, failures(20, "call-delay=5"), "alarms-in-20", 0, 0)
	report(b, failures(3, "call-delay=15"), "slower-caught-in-3", 3, 3)
	report(b, failures(3, "call-delay=5", "fail-every=3"), "errors-caught-in-3", 3, 3)
	report(b, failures(3, "call-delay=5", "slow-every=50"), "stalls-caught-in-3", 3, 3)
}

func failsTheGate(b *testing.B, args ...string) bool {
	b.Helper()
	err := exec.Command(testenv.Binary(b, "cmd/mcpfine"), append([]string{"compare"}, args...)...).Run()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == 1 {
		return true
	}
	testenv.Check(b, err)
	return false
}
