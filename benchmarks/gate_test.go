package benchmarks

import (
	"errors"
	"math/rand/v2"
	"os/exec"
	"testing"
	"time"

	"github.com/mcpfine/mcpfine/internal/testenv"
)

// BenchmarkFalseAlarms compares a server with itself while this process loads a core on and off,
// in spells of 0.1 to 1.5 seconds.
func BenchmarkFalseAlarms(b *testing.B) {
	binary, server, ctx := testenv.Binary(b, "cmd/mcpfine"), awkward(b, "clean"), b.Context()
	go func() {
		random := rand.New(rand.NewPCG(1, 1))
		spell := func() time.Duration { return time.Duration(100+random.IntN(1400)) * time.Millisecond }
		for ; ctx.Err() == nil; time.Sleep(spell()) {
			for end := time.Now().Add(spell()); time.Now().Before(end); {
			}
		}
	}()
	alarms := 0.0
	for range 30 {
		err := exec.Command(binary, "compare", server, server).Run()
		if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == 1 {
			alarms++
		} else {
			testenv.Check(b, err)
		}
	}
	report(b, alarms, "alarms-in-30", 0, 1)
}
