package protocol

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/mcpfine/mcpfine/e2e"
	"github.com/mcpfine/mcpfine/internal/testenv"
)

func TestLoadOverEveryTransportAndProtocolVersion(t *testing.T) {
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

func TestAFixedRateKeepsItsCountAcrossRounds(t *testing.T) {
	testenv.Slow(t)
	for _, target := range e2e.Measured(t, 0, "load", "--duration", "1200ms", "--rate", "2.5", e2e.Server(t), e2e.Server(t)).Targets {
		if target.Load.Requests != 3 {
			t.Errorf("%+v", target.Load)
		}
	}
}

func TestAnUnreachableRateGetsAWarning(t *testing.T) {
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

func TestACrashMidwayKeepsTheResultsSoFar(t *testing.T) {
	for _, target := range e2e.Measured(t, 3, "load", "--duration", "1h", "--call", "count", e2e.Server(t, "die-at=12"),
		e2e.Listening(t, "die-at=12")).Targets {
		if target.Error == nil || target.Load.Requests-target.Load.Errors != 10 {
			t.Errorf("%+v %+v", target.Error, target.Load)
		}
	}
}

func TestLoadBeyondLoopbackIsRejectedBeforeAnythingIsSent(t *testing.T) {
	proxy := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Error("a request was sent to", r.Host) }))
	defer proxy.Close()
	t.Setenv("HTTPS_PROXY", proxy.URL)
	e2e.Run(t, 2, "load", "https://mcp.invalid/mcp").Shows("--allow-remote")
}

func TestEachToolHasItsOwnLatencyErrorsAndBudget(t *testing.T) {
	testenv.Slow(t)
	calls := []string{"--call", "count", "--call", `echo={"text":"a","fail":true}`, "--call", `add={"a":1,"b":2}`}
	for _, server := range []string{e2e.Server(t, "delay-of-count=150"), e2e.Listening(t, "delay-of-count=150")} {
		args := append([]string{"--duration", "1s", "--max-p99", "140ms", "--max-error-rate", "60%", server}, calls...)
		run := e2e.Measured(t, 1, "load", args...)
		load := run.Targets[0].Load
		slow, failing, quick := load.ByTool[0], load.ByTool[1], load.ByTool[2]
		if slow.Tool != "count" || slow.P50MS < 150 || quick.P50MS > 100 || quick.Errors > 0 || failing.Latency != nil ||
			failing.ErrorsByKind["isError"] != failing.Requests || slow.Requests+failing.Requests+quick.Requests != load.Requests {
			t.Errorf("%+v", load.ByTool)
		}
		verdicts := map[string]string{}
		for _, budget := range run.Gate.Budgets {
			verdicts[budget.Metric] = budget.Verdict
		}
		if verdicts["p99_ms:count"] != "fail" || verdicts["error_percent:echo"] != "fail" || verdicts["error_percent"] != "pass" {
			t.Errorf("%v", verdicts)
		}
	}
}

func TestASlowToolDoesNotHideAQuickOnesRegression(t *testing.T) {
	testenv.Slow(t)
	base, head := e2e.Server(t, "delay-of-count=120"), e2e.Server(t, "delay-of-count=120", "delay-of-add=8")
	e2e.Run(t, 1, "compare", "--measure", "load", "--duration", "500ms", "--call", "count", "--call", "count", "--call", "add", base, head).
		Shows("p50 latency of add went from")
}

func TestIdleWorkIsMeasuredAfterALoad(t *testing.T) {
	testenv.Slow(t)
	load := e2e.Measured(t, 0, "load", "--duration", "1s", "--rate", "2", e2e.Server(t, "spins")).Targets[0].Load
	if load.IdleCPUPercent == nil || *load.IdleCPUPercent < 2 {
		t.Errorf("%+v", load)
	}
}
