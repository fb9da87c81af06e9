package why

import (
	"context"
	"fmt"
	"net/http"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/bench/why/internal/behavior"
	"github.com/mcpfine/mcpfine/launcher/backend"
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

// callsToVerify returns the calls that must have the same effects with and without an edit. Where the sandbox allows it, every tool is
// called. The backend is then the job's recording, or else a stand-in that answers every request with an empty object.
func callsToVerify(job *bench.Job, box *sandbox.Sandbox) behavior.Calls {
	calls := behavior.Calls{Named: job.Calls}
	if !box.DiscardsWrites() {
		return calls
	}
	_, noGateway := box.WithGateway(nil)
	authority, err := job.Authority()
	if noGateway != nil || err != nil {
		return calls
	}
	calls.Backend = func() (*backend.Backend, func()) {
		if job.Replayer != nil {
			return job.Replayer.Another().Backend, func() {}
		}
		standIn := backend.New(authority, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "application/json")
			_, _ = w.Write([]byte("{}"))
		}))
		standIn.Refuse(true) // The server starts as it does in the timed launches, which have no backend.
		return standIn, func() { standIn.Refuse(false) }
	}
	return calls
}
