package workcopy

import (
	"context"
	"fmt"

	"github.com/mcpfine/mcpfine/bench/why/internal/behavior"
)

// Baseline makes an unedited copy, and records its behavior in the sandbox. If original is not nil, the copy must behave the same.
func (p *Project) Baseline(ctx context.Context, original *behavior.Baseline, era string, calls behavior.Calls) (*Copy, *behavior.Baseline,
	error) {
	var baseline *behavior.Baseline
	c, err := p.Copy(ctx, nil)
	if err == nil && original != nil {
		err = original.Check(ctx, c.Server())
	}
	if err == nil {
		baseline, err = behavior.Record(ctx, c.Server(), era, calls)
	}
	if err != nil && p.Sandbox.ProtectsFiles() {
		return nil, nil, fmt.Errorf("an unedited copy of the project does not work in the sandbox: %w", err)
	}
	if err != nil {
		return nil, nil, fmt.Errorf("an unedited copy of the project does not work: %w", err)
	}
	return c, baseline, nil
}
