package load

import (
	"testing"
	"time"

	"github.com/mcpfine/mcpfine/internal/client/proc"
)

func TestIdleCPUIsNotAttributedToRequests(t *testing.T) {
	account := func(used time.Duration, idleShare float64) *float64 {
		a := cpuAccount{idleShare: &idleShare}
		a.addTurn(&proc.Usage{CPU: time.Hour}, &proc.Usage{CPU: time.Hour + used})
		ms, _ := a.subtractIdle(2 * time.Second)
		return ms
	}
	if ms := account(1500*time.Millisecond, 0.25); ms == nil || *ms != 1000 {
		t.Errorf("1.5 s of CPU time with 0.5 s idle: got %v, want 1000 ms", ms)
	}
	for _, used := range []time.Duration{490 * time.Millisecond, 510 * time.Millisecond} {
		if ms := account(used, 0.25); ms != nil {
			t.Errorf("%v is nearly all idle CPU time: got %v ms, want nil", used, *ms)
		}
	}
}
