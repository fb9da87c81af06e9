package why

import (
	"context"
	"fmt"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/launcher/sandbox"
)

// sandboxForTrials returns the sandbox in which a job's edits are tested, and labels the record with it. With --no-sandbox, edited
// copies run the same way as the server itself.
func sandboxForTrials(ctx context.Context, s *bench.Step, job *bench.Job) (*sandbox.Sandbox, error) {
	label := func(value string) {
		job.Result.Labels = bench.Layered(job.Result.Labels, map[string]string{record.LabelSandbox: value})
	}
	switch {
	case job.Target.Sandbox.ProtectsFiles():
		return job.Target.Sandbox, nil
	case s.NoSandbox:
		label("off")
		return job.Target.Sandbox, nil
	}
	box, err := sandbox.New(ctx)
	if err != nil {
		return nil, fmt.Errorf("mcpfine only runs edited code in a sandbox, but %w. To test edits with access to your real files and "+
			"network, add --no-sandbox", err)
	}
	label(box.Method() + " (trials)")
	return box, nil
}
