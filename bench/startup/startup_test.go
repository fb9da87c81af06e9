package startup

import (
	"runtime"
	"runtime/debug"
	"sync"
	"testing"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/testenv"
	"github.com/mcpfine/mcpfine/launcher"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func job(t *testing.T, faults ...string) *bench.Job {
	t.Helper()
	return &bench.Job{Target: &launcher.Target{Argv: testenv.Server(t, faults...)}, Result: &record.Target{}}
}

func TestConcurrentTimingsRestoreTheRuntimeSettings(t *testing.T) {
	const percent = 123
	defer debug.SetGCPercent(debug.SetGCPercent(percent))
	threads := runtime.GOMAXPROCS(0)
	jobs := []*bench.Job{job(t, "delay=5"), job(t, "delay=11"), job(t, "delay=17")}
	var callers sync.WaitGroup
	for _, j := range jobs {
		callers.Go(func() { Time(t.Context(), []*bench.Job{j}, bench.Rounds{StoppingRule: bench.StoppingRule{Most: 4}}) })
	}
	callers.Wait()
	if now := debug.SetGCPercent(percent); now != percent || runtime.GOMAXPROCS(0) != threads {
		t.Errorf("the GC percent is %d and GOMAXPROCS is %d", now, runtime.GOMAXPROCS(0))
	}
	for _, j := range jobs {
		if got := j.Result.Startup; len(got.SamplesMS) != 4 || got.MinMS < 5 {
			t.Errorf("%+v", got)
		}
	}
}
