package why

import (
	"context"
	"fmt"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/launcher/sandbox"
)

// sandboxForTrials returns the sandbox in which a job's edits are tried, and notes it in the record. Under --no-sandbox, the trials
// run like the server itself.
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
		return nil, fmt.Errorf("edited code runs only in the sandbox, and %w. To try edits with your real files and network, "+
			"add --no-sandbox", err)
	}
	label(box.Method() + " (trials)")
	return box, nil
}
