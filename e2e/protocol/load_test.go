package protocol

import (
	"testing"

	"github.com/mcpfine/mcpfine/e2e"
	"github.com/mcpfine/mcpfine/internal/testenv"
)

func TestLoadOverEveryTransportAndEra(t *testing.T) {
	testenv.Slow(t)
	run := e2e.Measured(t, 0, "load", "--duration", "200ms", "--concurrency", "4", "--call", `echo={"text":"hello world","zone":"north"}`,
		e2e.Server(t), e2e.Server(t, "modern-only"), e2e.Listening(t, "sessions", "events"), e2e.Listening(t, "modern-only"))
	for i, target := range run.Targets {
		l := target.Load
		if l.Requests < 4 || l.Errors > 0 || l.P50MS > l.P99MS || l.P99MS > l.MaxMS || *l.TokensPerResult != 2 || l.FirstMS == nil ||
			(l.ServerCPUMS != nil) != (i < 2) {
			t.Errorf("%s: %+v", target.Name, l)
		}
	}
}

func TestAStallShowsInP99AtAFixedRate(t *testing.T) {
	testenv.Slow(t)
	l := e2e.Measured(t, 1, "load", "--duration", "2s", "--rate", "200", "--max-p99", "500ms", "--call", "count",
		e2e.Server(t, "stall-at=50")).Targets[0].Load
	if l.Requests+l.Unsent != 400 || l.P99MS < 900 || l.P90MS < 700 {
		t.Errorf("%+v %+v", l, l.Latency)
	}
}

func TestAFixedRateKeepsItsCountAcrossTurns(t *testing.T) {
	testenv.Slow(t)
	for _, target := range e2e.Measured(t, 0, "load", "--duration", "1200ms", "--rate", "2.5", e2e.Server(t), e2e.Server(t)).Targets {
		if target.Load.Requests != 3 {
			t.Errorf("%+v", target.Load)
		}
	}
}

func TestARateThatCannotBeKeptIsSaid(t *testing.T) {
	testenv.Slow(t)
	e2e.Run(t, 0, "load", "--duration", "100ms", "--rate", "9000000", e2e.Server(t)).Shows("could not keep up")
}

func TestErrorsAreCountedAndNotTimed(t *testing.T) {
	l := e2e.Measured(t, 1, "load", "--duration", "500ms", "--rate", "40", "--max-error-rate", "0%", "--call", "count",
		e2e.Listening(t, "fail-every=2")).Targets[0].Load
	timed := int64(0)
	for _, count := range l.Counts {
		timed += count
	}
	if l.Requests != 20 || l.ErrorsByKind["isError"] != 10 || timed != 10 {
		t.Errorf("%+v", l)
	}
	if l := e2e.Measured(t, 3, "load", "--duration", "50ms", "--call", "absent", e2e.Server(t)).Targets[0].Load; l.Latency != nil ||
		l.ErrorsByKind["error -32602"] != l.Requests {
		t.Errorf("%+v", l)
	}
}

func TestADeathMidwayKeepsWhatWasMeasured(t *testing.T) {
	for _, target := range e2e.Measured(t, 3, "load", "--duration", "1h", "--call", "count", e2e.Server(t, "die-at=12"),
		e2e.Listening(t, "die-at=12")).Targets {
		if target.Error == nil || target.Load.Requests-target.Load.Errors != 10 {
			t.Errorf("%+v %+v", target.Error, target.Load)
		}
	}
}

func TestLoadBeyondLoopbackIsRefusedBeforeAnythingIsSent(t *testing.T) {
	e2e.Run(t, 2, "load", "https://mcp.invalid/mcp").Shows("--allow-remote")
}
