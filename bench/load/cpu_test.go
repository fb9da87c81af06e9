package load

import (
	"testing"
	"time"

	"github.com/mcpfine/mcpfine/internal/client/proc"
)

func TestIdleTimeIsNotTheRequests(t *testing.T) {
	account := func(used time.Duration, idleShare float64) *float64 {
		a := cpuAccount{idleShare: &idleShare}
		a.addTurn(&proc.Usage{CPU: time.Hour}, &proc.Usage{CPU: time.Hour + used})
		ms, _ := a.settle(2 * time.Second)
		return ms
	}
	if ms := account(1500*time.Millisecond, 0.25); ms == nil || *ms != 1000 {
		t.Errorf("of 1.5 s with 0.5 s idle: %v", ms)
	}
	for _, used := range []time.Duration{490 * time.Millisecond, 510 * time.Millisecond} {
		if ms := account(used, 0.25); ms != nil {
			t.Errorf("%v is nearly all idle work, and gave %v ms", used, *ms)
		}
	}
}
