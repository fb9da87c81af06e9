package replay

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/internal/hook"
	"github.com/mcpfine/mcpfine/bench/script"
	"github.com/mcpfine/mcpfine/internal/client/wire"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/internal/textfile"
	"github.com/mcpfine/mcpfine/launcher/backend"
	"github.com/mcpfine/mcpfine/launcher/connection"
)

// checkDestination returns an error unless a recording can be written to a path without destroying anything but an earlier recording.
func checkDestination(path string) error {
	if info, err := os.Stat(path); err == nil && info.Size() > 0 {
		if _, err := backend.ReadRecording(path); err != nil {
			return fmt.Errorf("--record would overwrite %s, which is not a valid HAR file; choose another name, or delete it", path)
		}
	}
	if err := textfile.CheckWritable(path); err != nil {
		return fmt.Errorf("--record: %w", err)
	}
	return nil
}

// recordCalls starts the server once with its real backend, makes each call, and saves the traffic. It keeps an earlier recording if
// anything goes wrong.
func recordCalls(ctx context.Context, job *bench.Job, s *bench.Step) error {
	if len(s.Jobs) > 1 {
		return errors.New("--record works on one server; give one target and one launcher")
	}
	var recorder *backend.Recorder
	target, err := job.WithLiveBackend(ctx, func(authority *backend.Authority) *backend.Backend {
		recorder = backend.NewRecorder(authority, job.BackendRoots())
		return recorder.Backend
	})
	if err != nil {
		return err
	}
	err = hook.Listed(ctx, target, func(conn *connection.Connection, _ *wire.Listing) error { return makeCalls(ctx, conn, job) })
	if unreachable := recorder.Unreachable(); unreachable != nil {
		return fmt.Errorf("nothing was saved, because the backend could not be reached: %w", unreachable)
	}
	if err != nil {
		return err
	}
	text, count, err := recorder.HAR(job.Target.AllSecrets())
	switch {
	case err != nil:
		return err
	case count == 0:
		return errors.New("nothing was saved, because the calls sent no HTTP requests")
	}
	if err := textfile.Write(s.Record, text); err != nil {
		return err
	}
	s.Progress(fmt.Sprintf("Recorded %s in %s. Credentials are masked, but the bodies contain real data, so read the file before you "+
		"commit it.", show.Plural(count, "request"), s.Record), 0, 0)
	return nil
}

// makeCalls makes each call once, or as often as it is repeated.
func makeCalls(ctx context.Context, conn *connection.Connection, job *bench.Job) error {
	runner, calls := script.On(ctx, conn.Client), slices.Clone(job.Calls)
	for _, call := range job.Load.Calls {
		if !slices.ContainsFunc(calls, func(made script.Call) bool {
			return made.Tool == call.Tool && string(made.Arguments) == string(call.Arguments)
		}) {
			calls = append(calls, call)
		}
	}
	for _, call := range calls {
		exchanges, err := runner.Run(call)
		if err != nil {
			return conn.Fail(&wire.StepError{Step: "the call of " + call.Tool, Err: err})
		}
		if text, failed := script.UnexpectedError(call, exchanges); failed {
			return fmt.Errorf("nothing was saved, because %s returned an error: %s", call.Tool, strings.TrimSpace(text))
		}
	}
	time.Sleep(100 * time.Millisecond) // for a request that a tool sends after its reply
	return nil
}
